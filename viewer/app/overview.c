/* The top of the sidebar: the verdict, what went wrong, the split of wall time, and warnings.
 * Empty boxes stay visible: GTK 4.8 would not let a hidden one learn that its new labels wrap. */
#include "viewer/app/widgets.h"

#include "libtrace/model/phrase.h"
#include "libtrace/summary/host-words.h"
#include "libtrace/summary/mishaps.h"
#include "viewer/timeline/theme.h"

#include <math.h>

enum { MOST_WARNINGS = 4, MOST_MISHAPS = 3, MOST_LOSSES = 4, BUILD_LOG_LINES = 4 };

struct _ClgOverview {
    AdwBin parent;
    ClgDocument *document;
    GtkWidget *part;
    GtkLabel *part_name;
    GtkLabel *verdict;
    GtkBox *mishaps;
    GtkLabel *extent;
    GtkDrawingArea *bar;
    GtkGrid *parts;
    GtkBox *warnings;
};

G_DEFINE_FINAL_TYPE(ClgOverview, clg_overview, ADW_TYPE_BIN)

/* These read well on both themes. */
static const ClgColour part_colours[CLG_N_PARTS] = {
    [CLG_PART_STARTUP] = 0xffa9adb4,      [CLG_PART_COMPILATION] = 0xffb09c85,
    [CLG_PART_KERNELS] = 0xff3a78d0,      [CLG_PART_TRANSFERS] = 0xff3fb5b0,
    [CLG_PART_LATENCY] = 0xffe5565f,      [CLG_PART_HOST_WORK] = 0xffe3ab3a,
    [CLG_PART_TEARDOWN] = 0xff74787f,     [CLG_PART_STOPPED] = 0xff8f7fd1,
    [CLG_PART_NOT_RECORDED] = 0xffcfd2d8, [CLG_PART_TIMING] = 0xffb5a48b,
};

static void draw_bar(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cairo, int width, int height,
                     void *data)
{
    ClgDocument *document = CLG_OVERVIEW(data)->document;
    if (clg_document_lanes(document) == NULL)
        return;
    const ClgAnalysis *analysis =
        clg_timeline_part(clg_document_timeline(document))->part->analysis;
    ClgTime reached = 0;
    double left = 0;
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        reached += analysis->part_ns[part];
        double right = round(width * (double)reached / (double)MAX(1, analysis->wall_ns));
        clg_colour_set_source(cairo, part_colours[part]);
        cairo_rectangle(cairo, left, 0, right - left, height);
        cairo_fill(cairo);
        left = right;
    }
}

static void draw_swatch(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cairo, int width,
                        G_GNUC_UNUSED int height, void *colour)
{
    clg_colour_set_source(cairo, *(const ClgColour *)colour);
    cairo_arc(cairo, width / 2.0, 8, width / 2.0, 0, 2 * G_PI);
    cairo_fill(cairo);
}

static void attach_figure(ClgOverview *self, const char *text, int column, int row)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 1.0, "yalign", 0.0, NULL);
    gtk_grid_attach(self->parts, label, column, row, 1, 1);
}

static void show_parts(ClgOverview *self, const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    clg_widget_remove_children(self->parts);
    for (int part = 0; part < CLG_N_PARTS; part++) {
        double percent = 100 * (double)analysis->part_ns[part] / (double)MAX(1, analysis->wall_ns);
        if (percent < 0.5)
            continue;
        GtkWidget *swatch = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", 9,
                                         "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
        gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(swatch), draw_swatch,
                                       (void *)&part_colours[part], NULL);
        gtk_grid_attach(self->parts, swatch, 0, part, 1, 1);
        GtkWidget *words = clg_label_new(clg_part_words((ClgPart)part), NULL);
        gtk_widget_set_hexpand(words, TRUE);
        gtk_grid_attach(self->parts, words, 1, part, 1, 1);
        uint32_t n_estimated = clg_summary_estimates_in_part(summary, (ClgPart)part);
        attach_figure(self, clg_phrase_marked_time(n_estimated, analysis->part_ns[part]), 2, part);
        attach_figure(self, clg_phrase_share(analysis->part_ns[part], analysis->wall_ns), 3, part);
    }
    gtk_widget_queue_draw(GTK_WIDGET(self->bar));
}

static void show_warnings(ClgOverview *self, const ClgAnalysis *analysis)
{
    clg_widget_remove_children(self->warnings);
    for (uint32_t i = 0; i < MOST_WARNINGS && analysis->trust.warnings[i] != NULL; i++)
        gtk_box_append(self->warnings, clg_label_new(analysis->trust.warnings[i], "warning"));
}

static void show_mishaps(ClgOverview *self, const ClgSummary *summary)
{
    clg_widget_remove_children(self->mishaps);
    g_autoptr(GArray) mishaps = clg_list_mishaps(summary, MOST_MISHAPS);
    for (guint i = 0; i < mishaps->len; i++) {
        const ClgMishap *mishap = &g_array_index(mishaps, ClgMishap, i);
        gtk_box_append(self->mishaps,
                       clg_label_new(clg_phrase("%s: %s", mishap->label, mishap->text), "error"));
        g_auto(GStrv) log = clg_mishap_log_lines(mishap, BUILD_LOG_LINES);
        for (char **line = log; *line != NULL; line++)
            gtk_box_append(self->mishaps, clg_label_new(*line, "monospace"));
    }
    g_autoptr(GArray) probes = clg_list_probes(summary, 1);
    for (guint i = 0; i < probes->len; i++) {
        const ClgMishap *probe = &g_array_index(probes, ClgMishap, i);
        gtk_box_append(self->mishaps,
                       clg_label_new(clg_phrase("%s: %s", probe->label, probe->text), "dim-label"));
    }
}

/* A rule may need more repeats than a short part holds, while the timeline shows its loss there. */
static void show_losses_of_whole(ClgOverview *self, const ClgTrace *part)
{
    const ClgLanes *lanes = clg_document_lanes(self->document);
    const ClgAnalysis *own = part->part->analysis;
    for (uint32_t i = 0; i < MIN(clg_analysis_count_ranked(part->analysis), MOST_LOSSES); i++) {
        const ClgFinding *finding = part->analysis->ranking[i];
        ClgTime lost_ns = clg_lanes_lost_time(lanes, finding, clg_trace_part_span(part));
        for (uint32_t other = 0; other < clg_analysis_count_ranked(own); other++)
            lost_ns *= strcmp(own->ranking[other]->rule, finding->rule) != 0;
        if (lost_ns == 0)
            continue;
        g_autofree char *place = clg_trace_describe_finding_place(part, finding);
        gtk_box_append(self->mishaps,
                       clg_label_new(clg_phrase("The whole run's %s at %s loses %s here.",
                                                finding->rule, place, clg_phrase_time(lost_ns)),
                                     "warning"));
    }
}

static const char *phrase_extent(const ClgSummary *summary)
{
    const char *commands = clg_phrase_counted(summary->model->n_commands, "command");
    const char *recorded = clg_phrase_extent(summary->analysis);
    if (summary->model->n_cuts > 0)
        return clg_phrase("%s in %s", commands, clg_phrase_window(summary->model));
    if (recorded != NULL)
        return clg_phrase("%s in %s", commands, recorded);
    return clg_phrase("The run took %s, with %s.", clg_phrase_time(summary->analysis->wall_ns),
                      commands);
}

static void show_part(ClgOverview *self)
{
    const ClgTrace *trace = clg_timeline_part(clg_document_timeline(self->document));
    const ClgSummary *summary = trace->part;
    const char *name = clg_document_get_part_name(self->document);
    uint32_t n_estimated = summary->estimates.count;
    gtk_widget_set_visible(self->part, name != NULL);
    clg_label_printf(self->part_name, "%s", name != NULL ? name : "");
    gtk_label_set_text(self->verdict, summary->verdict.headline);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->verdict), summary->verdict.text);
    clg_label_printf(self->extent, "%s%s", phrase_extent(summary),
                     n_estimated > 0 ? clg_phrase(" The times of %s are estimated (~).",
                                                  clg_phrase_count(n_estimated))
                                     : "");
    show_mishaps(self, summary);
    if (name != NULL)
        show_losses_of_whole(self, trace);
    show_parts(self, summary);
    show_warnings(self, summary->analysis);
}

void clg_overview_bind(ClgOverview *self, ClgDocument *document)
{
    self->document = document;
    gtk_drawing_area_set_draw_func(self->bar, draw_bar, self, NULL);
    clg_document_listen(document, "part", show_part, self);
}

static void clg_overview_class_init(ClgOverviewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("overview.ui"));
    gtk_widget_class_bind_template_child(widget, ClgOverview, part);
    gtk_widget_class_bind_template_child(widget, ClgOverview, part_name);
    gtk_widget_class_bind_template_child(widget, ClgOverview, verdict);
    gtk_widget_class_bind_template_child(widget, ClgOverview, mishaps);
    gtk_widget_class_bind_template_child(widget, ClgOverview, extent);
    gtk_widget_class_bind_template_child(widget, ClgOverview, bar);
    gtk_widget_class_bind_template_child(widget, ClgOverview, parts);
    gtk_widget_class_bind_template_child(widget, ClgOverview, warnings);
}

static void clg_overview_init(ClgOverview *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
