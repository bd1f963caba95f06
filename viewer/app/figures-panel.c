/* The sidebar under the causes: short rows on the time, the kernels and the steps, each of which
 * leads to its place in the window; and then the warnings. */
#include "viewer/app/widgets.h"

#include "libtrace/analysis/findings/dominant.h"
#include "libtrace/model/describe.h"
#include "libtrace/summary/host-words.h"
#include "libtrace/summary/parts.h"
#include "viewer/app/job.h"
#include "viewer/timeline/theme.h"

enum {
    MOST_KERNELS = 4,
    MOST_IDLE_CODE = 3,
    MOST_WARNINGS = 4,
    SMALL_PART = 50,
    IDLE_PART = 20,
    GAP_PART = 100
};

/* Its texts are phrases of the job. A row with no action is a heading. */
typedef struct {
    const char *name;
    const char *figure;
    const char *share; /* or NULL */
    const char *tooltip;
    const char *action;
    const char *target;      /* or NULL */
    const ClgColour *colour; /* or NULL */
    bool can_be_examined;
} Row;

struct _ClgFiguresPanel {
    GtkBox parent;
    ClgDocument *document;
    GCancellable *job;
    GtkListBox *list;
    GtkBox *warnings;
};

G_DEFINE_FINAL_TYPE(ClgFiguresPanel, clg_figures_panel, GTK_TYPE_BOX)

/* These read well on both themes. */
static const ClgColour part_colours[CLG_N_PARTS] = {
    [CLG_PART_STARTUP] = 0xffa9adb4,      [CLG_PART_COMPILATION] = 0xffb09c85,
    [CLG_PART_KERNELS] = 0xff3a78d0,      [CLG_PART_TRANSFERS] = 0xff3fb5b0,
    [CLG_PART_LATENCY] = 0xffe5565f,      [CLG_PART_HOST_WORK] = 0xffe3ab3a,
    [CLG_PART_TEARDOWN] = 0xff74787f,     [CLG_PART_STOPPED] = 0xff8f7fd1,
    [CLG_PART_NOT_RECORDED] = 0xffcfd2d8, [CLG_PART_TIMING] = 0xffb5a48b,
};

static void add(GArray *rows, Row row)
{
    g_array_append_val(rows, row);
}

static void add_part(GArray *rows, const ClgSummary *summary, ClgPart part)
{
    const ClgAnalysis *analysis = summary->analysis;
    ClgTime ns = analysis->part_ns[part];
    const char *panel = part == CLG_PART_KERNELS                                   ? "kernels"
                        : part == CLG_PART_TRANSFERS                               ? "transfers"
                        : part == CLG_PART_LATENCY || part == CLG_PART_COMPILATION ? "calls"
                                                                                   : "flame";
    add(rows, (Row){clg_part_words(part),
                    clg_phrase_marked_time(clg_summary_estimates_in_part(summary, part), ns),
                    clg_phrase_share(ns, clg_running_time(analysis)), summary->part_details[part],
                    "win.show-panel", panel, .colour = &part_colours[part]});
}

/* The largest first. */
static void add_time(GArray *rows, const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    add(rows, (Row){.name = "Time"});
    for (unsigned left = (1U << CLG_N_PARTS) - 1; left != 0;) {
        ClgPart most = (ClgPart)g_bit_nth_lsf(left, -1);
        for (ClgPart part = most; part < CLG_N_PARTS; part++)
            most = (left & 1U << part) && analysis->part_ns[part] > analysis->part_ns[most] ? part
                                                                                            : most;
        left &= ~(1U << most);
        if (clg_part_is_running_time(analysis, most) &&
            analysis->part_ns[most] > clg_running_time(analysis) / SMALL_PART)
            add_part(rows, summary, most);
    }
}

static void add_kernels(GArray *rows, const ClgAnalysis *analysis)
{
    g_autoptr(GArray) kernels = clg_list_dominant_kernels(analysis);
    for (guint i = 0; i < MIN(kernels->len, MOST_KERNELS); i++) {
        const ClgDominantKernel *kernel = &g_array_index(kernels, ClgDominantKernel, i);
        const char *name =
            clg_phrase_take(clg_describe_printable(analysis->model->shapes[kernel->shape].name));
        if (i == 0)
            add(rows, (Row){.name = kernel->total_ns > analysis->part_ns[CLG_PART_KERNELS] * 11 / 10
                                        ? "Kernels, summed as they overlap"
                                        : "Kernels"});
        add(rows, (Row){name, clg_phrase_time(kernel->total_ns), NULL, name, "win.find", name,
                        .can_be_examined = true});
    }
}

/* Those of the whole run, which the lane of steps shows. */
static void add_steps(GArray *rows, ClgTrace *trace)
{
    const ClgSummary *summary = trace->summary;
    const ClgLoop *loop = clg_main_loop(clg_summary_loops(summary));
    if (loop == NULL || !clg_loop_shows(loop, clg_trace_active_span(clg_trace_whole(trace))))
        return;
    add(rows, (Row){.name = clg_phrase("Loop of %s", clg_phrase_counted(loop->n_steps, "step"))});
    add(rows,
        (Row){"typical step", clg_phrase_time(loop->median_ns), NULL,
              clg_phrase_step(summary->model, &loop->typical_step), .action = "win.typical-step"});
    if (clg_slow_steps_matter(loop))
        add(rows, (Row){"slowest step", clg_phrase_time(clg_span_length(loop->slowest_span)), NULL,
                        clg_phrase_slow_steps(summary->model, loop), .action = "win.slowest-step"});
}

static void add_idleness(GArray *rows, const ClgTrace *trace)
{
    const ClgAnalysis *analysis = trace->part->analysis;
    const ClgGap *gap = clg_find_largest_gap(trace->analysis, clg_trace_part_span(trace));
    guint heading = rows->len;
    add(rows, (Row){.name = "While the device idles"});
    for (ClgIndex i = 0; i < analysis->n_idle_code && rows->len <= heading + MOST_IDLE_CODE; i++) {
        const ClgIdleCode *code = &analysis->idle_code[i];
        if (code->frame == CLG_NONE || !clg_idle_code_matters(analysis, code, IDLE_PART))
            continue;
        g_autofree char *function = clg_describe_function(&analysis->model->frames[code->frame]);
        const char *name = clg_phrase_take(clg_describe_printable(function));
        add(rows,
            (Row){name, clg_phrase_time(code->idle_ns), NULL,
                  clg_phrase("%s: %s", clg_phrase_idle_code(analysis->model, code),
                             code->is_pacing ? "pacing itself" : clg_doing_words(code->doing)),
                  "win.find", .target = name});
    }
    if (gap != NULL && gap->end_ns - gap->begin_ns > clg_working_time(analysis->part_ns) / GAP_PART)
        add(rows, (Row){"largest gap", clg_phrase_time(gap->end_ns - gap->begin_ns), NULL,
                        clg_phrase_gap(trace->analysis, gap), .action = "win.largest-gap-of-part"});
    if (rows->len == heading + 1)
        g_array_set_size(rows, heading);
}

static void *list_rows(void *trace, G_GNUC_UNUSED GCancellable *cancellable,
                       G_GNUC_UNUSED GError **error)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    const ClgSummary *part = ((ClgTrace *)trace)->part;
    add_time(rows, part);
    add_kernels(rows, part->analysis);
    add_steps(rows, trace);
    add_idleness(rows, trace);
    return rows;
}

static void draw_swatch(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cairo, int width, int height,
                        void *colour)
{
    clg_colour_set_source(cairo, *(const ClgColour *)colour);
    cairo_arc(cairo, width / 2.0, height / 2.0, width / 2.0, 0, 2 * G_PI);
    cairo_fill(cairo);
}

static GtkWidget *new_examine_button(const char *kernel)
{
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", "Examine", "tooltip-text",
                                     "What its lines do, and its best local size", NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", kernel);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.examine");
    return button;
}

static GtkWidget *new_row(const Row *row)
{
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8));
    GtkWidget *widget = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable",
                                     row->action != NULL, "focusable", row->action != NULL, NULL);
    if (row->colour != NULL) {
        GtkWidget *swatch = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", 9,
                                         "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
        gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(swatch), draw_swatch, (void *)row->colour,
                                       NULL);
        gtk_box_append(box, swatch);
    }
    GtkWidget *name = clg_cell_new(row->name, 0, row->action == NULL ? "section" : NULL);
    g_object_set(name, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_box_append(box, name);
    if (row->action == NULL)
        return widget;
    g_autofree char *tooltip = row->tooltip != NULL ? clg_describe_printable(row->tooltip) : NULL;
    gtk_widget_set_tooltip_text(name, tooltip);
    gtk_box_append(box, clg_cell_new(row->figure, 1, NULL));
    if (row->share != NULL) {
        GtkWidget *share = clg_cell_new(row->share, 1, "dim-label");
        gtk_label_set_width_chars(GTK_LABEL(share), 4);
        gtk_box_append(box, share);
    }
    if (row->can_be_examined)
        gtk_box_append(box, new_examine_button(row->target));
    if (row->target != NULL)
        gtk_actionable_set_action_target(GTK_ACTIONABLE(widget), "s", row->target);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(widget), row->action);
    return widget;
}

static void show_rows(void *owner, void *result, G_GNUC_UNUSED const GError *error)
{
    ClgFiguresPanel *self = owner;
    g_autoptr(GArray) rows = result;
    clg_widget_remove_children(self->list);
    for (guint i = 0; i < rows->len; i++)
        gtk_list_box_append(self->list, new_row(&g_array_index(rows, Row, i)));
}

static void show_part(ClgFiguresPanel *self)
{
    static const ClgJobKind kind = {list_rows, show_rows, (GDestroyNotify)clg_trace_unref,
                                    (GDestroyNotify)g_array_unref};
    ClgTrace *trace = clg_timeline_part(clg_document_timeline(self->document));
    char **warnings = trace->part->analysis->trust.warnings;
    clg_widget_remove_children(self->warnings);
    for (uint32_t i = 0; i < MOST_WARNINGS && warnings[i] != NULL; i++)
        gtk_box_append(self->warnings,
                       clg_label_new(clg_phrase_without_flags(warnings[i]), "warning"));
    clg_job_start(&self->job, &kind, self, clg_trace_ref(trace));
}

void clg_figures_panel_bind(ClgFiguresPanel *self, ClgDocument *document)
{
    self->document = document;
    clg_document_listen(document, "part", show_part, self);
}

static void clg_figures_panel_class_init(G_GNUC_UNUSED ClgFiguresPanelClass *class)
{
}

static void clg_figures_panel_init(ClgFiguresPanel *self)
{
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 10, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "small");
    self->list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    gtk_widget_set_css_classes(GTK_WIDGET(self->list),
                               (const char *[]){"figures", "numeric", NULL});
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Figures", -1);
    self->warnings = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 6));
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->list));
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->warnings));
}
