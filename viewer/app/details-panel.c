/* The facts of the selection or the measured range, the call stack, and the source of a frame.
 * With nothing selected it shows the first call that went wrong, or the largest cause. */
#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"
#include "libtrace/model/source-file.h"
#include "libtrace/summary/mishaps.h"
#include "viewer/app/job.h"
#include "viewer/timeline/facts.h"

enum { MOST_FRAMES = 64, LINES_BEFORE = 4, LINES_AFTER = 30 };

typedef struct {
    ClgLanes *lanes;
    ClgSpan range;
} RangeRequest;

struct _ClgDetailsPanel {
    AdwBin parent;
    ClgDocument *document;
    ClgItem item; /* what is shown */
    ClgSpan range;
    GCancellable *range_job;
    ClgTrace *trace; /* of `stack` */
    ClgIndex stack;

    GtkLabel *title;
    GtkGrid *facts;
    GtkWidget *code;
    GtkListBox *frames;
    GtkLabel *source_name;
    GtkTextBuffer *source;
};

G_DEFINE_FINAL_TYPE(ClgDetailsPanel, clg_details_panel, ADW_TYPE_BIN)

static void append_source_line(ClgDetailsPanel *self, uint32_t number, const char *line,
                               bool blamed)
{
    g_autoptr(GString) expanded = g_string_new(line);
    g_string_truncate(expanded, 400);
    g_string_replace(expanded, "\t", "    ", 0);
    g_autofree char *printable = clg_describe_printable(g_strchomp(expanded->str));
    g_autofree char *prefix = g_strdup_printf("%4u  ", number);
    g_autofree char *text = g_strconcat(printable, "\n", NULL);
    GtkTextIter end;
    gtk_text_buffer_get_end_iter(self->source, &end);
    gtk_text_buffer_insert_with_tags_by_name(self->source, &end, prefix, -1,
                                             blamed ? "blamed" : "number", NULL);
    gtk_text_buffer_insert_with_tags_by_name(self->source, &end, text, -1, blamed ? "blamed" : NULL,
                                             NULL);
}

static void on_frame_selected(ClgDetailsPanel *self, GtkListBoxRow *row)
{
    if (row == NULL)
        return;
    const ClgModel *model = self->trace->model;
    const ClgFrame *frame =
        &model
             ->frames[model->stacks[self->stack].first + (ClgIndex)gtk_list_box_row_get_index(row)];
    g_autofree char *place = clg_describe_frame(frame);
    g_auto(GStrv) lines =
        frame->file != NULL && frame->line > 0 ? clg_source_read(frame->file) : NULL;
    uint32_t n_lines = lines != NULL ? g_strv_length(lines) : 0;
    const char *remark = frame->file == NULL ? " has no line numbers; build it with -g"
                         : lines == NULL     ? " cannot be read here"
                         : clg_source_is_newer(model, frame->file) ? ", changed since the recording"
                                                                   : "";
    clg_label_printf(self->source_name, "%s%s", place, remark);
    gtk_text_buffer_set_text(self->source, "", 0);
    for (uint32_t number = MAX(frame->line, LINES_BEFORE + 1) - LINES_BEFORE;
         number <= n_lines && number <= frame->line + LINES_AFTER; number++)
        append_source_line(self, number, lines[number - 1], number == frame->line);
}

static GtkWidget *new_frame_row(const ClgFrame *frame)
{
    g_autofree char *place = clg_describe_frame(frame);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    const char *texts[] = {frame->function, place};
    for (size_t i = frame->function == NULL; i < G_N_ELEMENTS(texts); i++) {
        GtkWidget *label = clg_label_new(texts[i], i > 0 ? "dim-label" : NULL);
        g_object_set(label, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
        gtk_box_append(GTK_BOX(box), label);
    }
    return box;
}

static void show_stack(ClgDetailsPanel *self, ClgTrace *trace, ClgIndex index)
{
    const ClgStack *stack = index != CLG_NONE ? &trace->model->stacks[index] : NULL;
    gtk_widget_set_visible(self->code, stack != NULL && stack->count > 0);
    if (stack == NULL || (trace == self->trace && index == self->stack))
        return;
    clg_widget_remove_children(self->frames);
    g_clear_pointer(&self->trace, clg_trace_unref);
    self->trace = clg_trace_ref(trace);
    self->stack = index;
    for (uint32_t i = 0; i < MIN(stack->count, MOST_FRAMES); i++)
        gtk_list_box_append(self->frames, new_frame_row(&trace->model->frames[stack->first + i]));
    uint32_t own = stack->own_frame - stack->first;
    gtk_list_box_select_row(self->frames, gtk_list_box_get_row_at_index(
                                              self->frames, own < MOST_FRAMES ? (int)own : 0));
}

/* Takes the facts. */
static void show_facts(ClgDetailsPanel *self, ClgTrace *trace, ClgFacts *taken)
{
    g_autoptr(ClgFacts) facts = taken;
    clg_label_printf(self->title, "%s", facts->title);
    clg_widget_remove_children(self->facts);
    for (uint32_t i = 0; i < facts->list->len; i++) {
        GtkWidget *key = clg_label_new(clg_facts_get(facts, i)->key, "dim-label");
        GtkWidget *value = clg_label_new(clg_facts_get(facts, i)->value, NULL);
        g_object_set(key, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 15,
                     "max-width-chars", 30, NULL);
        g_object_set(value, "selectable", TRUE, "focusable", FALSE, "hexpand", TRUE, NULL);
        gtk_grid_attach(self->facts, key, 0, (int)i, 1, 1);
        gtk_grid_attach(self->facts, value, 1, (int)i, 1, 1);
    }
    show_stack(self, trace, facts->stack);
}

static void *measure_range(void *data, G_GNUC_UNUSED GCancellable *cancellable,
                           G_GNUC_UNUSED GError **error)
{
    const RangeRequest *request = data;
    return clg_facts_of_range(request->lanes, request->range);
}

static void free_range_request(void *request)
{
    clg_lanes_unref(((RangeRequest *)request)->lanes);
    g_free(request);
}

static void on_changed(ClgDetailsPanel *self);

static void show_range(void *owner, void *facts, G_GNUC_UNUSED const GError *error)
{
    show_facts(owner, NULL, facts);
    on_changed(owner);
}

static void show_item(ClgDetailsPanel *self, const ClgTimeline *timeline)
{
    ClgItem item = self->item;
    const ClgLanes *lanes = timeline->runs[item.run].lanes;
    const ClgAnalysis *analysis = lanes->trace->analysis;
    g_autoptr(GArray) mishaps =
        item.kind == CLG_ITEM_NONE ? clg_list_mishaps(lanes->trace->summary, 1) : NULL;
    if (mishaps != NULL && mishaps->len > 0)
        item = clg_timeline_find_call(timeline, CLG_RUN_FIRST,
                                      g_array_index(mishaps, ClgMishap, 0).call);
    if (item.kind == CLG_ITEM_NONE && clg_analysis_count_ranked(analysis) > 0)
        item = (ClgItem){.kind = CLG_ITEM_LOSS,
                         .index = (ClgIndex)(analysis->ranking[0] - analysis->findings)};
    if (item.kind != CLG_ITEM_NONE) {
        show_facts(self, lanes->trace, clg_facts_of_item(lanes, &item));
        return;
    }
    gtk_label_set_text(self->title, "Nothing selected");
    clg_widget_remove_children(self->facts);
    gtk_grid_attach(self->facts,
                    clg_label_new("Click a command, a call or a gap. Drag to measure a range. "
                                  "W and S zoom, A and D pan, and ? lists all keys.",
                                  "dim-label"),
                    0, 0, 1, 1);
    gtk_widget_set_visible(self->code, FALSE);
}

static bool same_span(ClgSpan a, ClgSpan b)
{
    return a.begin_ns == b.begin_ns && a.end_ns == b.end_ns;
}

/* While a drag goes on, one range is measured at a time, and the latest one next. */
static void on_changed(ClgDetailsPanel *self)
{
    static const ClgJobKind kind = {measure_range, show_range, free_range_request,
                                    (GDestroyNotify)clg_facts_free};
    const ClgTimeline *timeline = clg_document_timeline(self->document);
    const ClgItem *item = &timeline->selection;
    ClgLanes *lanes = clg_document_lanes(self->document);
    bool same_range = same_span(self->range, timeline->range);
    if (lanes == NULL)
        return;
    if (clg_span_length(timeline->range) > 0) {
        if (same_range || self->range_job != NULL)
            return;
        self->range = timeline->range;
        RangeRequest request = {clg_lanes_ref(lanes), self->range};
        clg_job_start(&self->range_job, &kind, self, g_memdup2(&request, sizeof request));
    } else if (!same_range || item->kind != self->item.kind || item->run != self->item.run ||
               item->row != self->item.row || item->index != self->item.index ||
               !same_span(item->span, self->item.span)) {
        clg_job_cancel(&self->range_job);
        self->range = timeline->range;
        self->item = *item;
        show_item(self, timeline);
    }
}

static void on_opened(ClgDetailsPanel *self)
{
    clg_job_cancel(&self->range_job);
    clg_widget_remove_children(self->frames);
    g_clear_pointer(&self->trace, clg_trace_unref);
    self->item = (ClgItem){0};
    show_item(self, clg_document_timeline(self->document));
}

void clg_details_panel_bind(ClgDetailsPanel *self, ClgDocument *document)
{
    self->document = g_object_ref(document);
    clg_document_listen(document, "opened", on_opened, self);
    clg_document_listen(document, "changed", on_changed, self);
}

static void clg_details_panel_finalize(GObject *object)
{
    g_clear_pointer(&CLG_DETAILS_PANEL(object)->trace, clg_trace_unref);
    g_clear_object(&CLG_DETAILS_PANEL(object)->document);
    G_OBJECT_CLASS(clg_details_panel_parent_class)->finalize(object);
}

static void clg_details_panel_class_init(ClgDetailsPanelClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = clg_details_panel_finalize;
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("details-panel.ui"));
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, title);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, facts);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, code);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, frames);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, source_name);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, source);
    gtk_widget_class_bind_template_callback(widget, on_frame_selected);
}

static void clg_details_panel_init(ClgDetailsPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_text_buffer_create_tag(self->source, "number", "foreground", "#8b9099", NULL);
    gtk_text_buffer_create_tag(self->source, "blamed", "paragraph-background",
                               "rgba(246, 211, 45, 0.3)", NULL);
}
