/* The facts of the selection or the measured span, the call stack, and the source of a frame.
 * With nothing selected it shows the first call that went wrong, or the largest cause. */
#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"
#include "libtrace/summary/mishaps.h"
#include "viewer/app/job.h"
#include "viewer/timeline/facts.h"

enum { MOST_FRAMES = 64, FACTS_WIDTH = 440 };

typedef struct {
    ClgLanes *lanes;
    ClgItem item;
} Request;

struct _ClgDetailsPanel {
    AdwBin parent;
    ClgDocument *document;
    ClgItem item; /* what is shown */
    GCancellable *job;
    ClgTrace *trace; /* of `stack` */
    ClgIndex stack;

    GtkLabel *title;
    GtkGrid *facts;
    GtkWidget *code;
    GtkLabel *stack_title;
    GtkListBox *frames;
    GtkScrolledWindow *frames_window;
    ClgSourceView *source;
};

G_DEFINE_FINAL_TYPE(ClgDetailsPanel, clg_details_panel, ADW_TYPE_BIN)

static void on_frame_selected(ClgDetailsPanel *self, GtkListBoxRow *row)
{
    if (row == NULL)
        return;
    const ClgModel *model = self->trace->model;
    ClgIndex frame = model->stacks[self->stack].first + (ClgIndex)gtk_list_box_row_get_index(row);
    clg_source_view_show(self->source, self->trace, &model->frames[frame]);
}

/* New rows have their places only after a frame. */
static gboolean reveal_frame(GtkWidget *widget, G_GNUC_UNUSED GdkFrameClock *clock,
                             G_GNUC_UNUSED void *data)
{
    ClgDetailsPanel *self = CLG_DETAILS_PANEL(widget);
    GtkWidget *row = GTK_WIDGET(gtk_list_box_get_selected_row(self->frames));
    double top = 0;
    if (row != NULL && gtk_widget_get_mapped(row) && gtk_widget_get_height(row) == 0)
        return G_SOURCE_CONTINUE;
    if (row != NULL)
        gtk_widget_translate_coordinates(row, GTK_WIDGET(self->frames), 0, 0, NULL, &top);
    GtkAdjustment *scrolling = gtk_scrolled_window_get_vadjustment(self->frames_window);
    gtk_adjustment_set_value(scrolling, top - gtk_adjustment_get_page_size(scrolling) / 4);
    return G_SOURCE_REMOVE;
}

static void reveal_frame_soon(ClgDetailsPanel *self)
{
    gtk_widget_add_tick_callback(GTK_WIDGET(self), reveal_frame, NULL, NULL);
}

static GtkWidget *new_frame_row(const ClgFrame *frame)
{
    ClgFrame unnamed = *frame;
    unnamed.function = NULL;
    g_autofree char *place = clg_describe_frame(&unnamed);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    const char *texts[] = {frame->full_name != NULL ? frame->full_name : frame->function, place};
    for (size_t i = frame->function == NULL; i < G_N_ELEMENTS(texts); i++)
        gtk_box_append(GTK_BOX(box), clg_label_new(texts[i], i > 0 ? "dim-label" : NULL));
    return box;
}

/* A packaged program has no source to show, and its facts get the room. */
static void offer_source(ClgDetailsPanel *self, const ClgModel *model, const ClgStack *stack)
{
    bool has_lines = false;
    for (uint32_t i = 0; i < stack->count; i++)
        has_lines |= model->frames[stack->first + i].line > 0;
    if (has_lines == gtk_widget_get_visible(GTK_WIDGET(self->source)))
        return;
    gtk_widget_set_visible(GTK_WIDGET(self->source), has_lines);
    gtk_paned_set_position(GTK_PANED(adw_bin_get_child(ADW_BIN(self))),
                           has_lines ? FACTS_WIDTH : FACTS_WIDTH * 3 / 2);
    gtk_label_set_text(self->stack_title,
                       has_lines ? "Call stack" : "Call stack; build with -g for its lines");
}

static void show_stack(ClgDetailsPanel *self, ClgTrace *trace, ClgIndex index, ClgIndex frame)
{
    const ClgStack *stack = index != CLG_NONE ? &trace->model->stacks[index] : NULL;
    gtk_widget_set_visible(self->code, stack != NULL && stack->count > 0);
    if (stack == NULL)
        return;
    if (trace != self->trace || index != self->stack) {
        clg_widget_remove_children(self->frames);
        g_clear_pointer(&self->trace, clg_trace_unref);
        self->trace = clg_trace_ref(trace);
        self->stack = index;
        offer_source(self, trace->model, stack);
        for (uint32_t i = 0; i < MIN(stack->count, MOST_FRAMES); i++)
            gtk_list_box_append(self->frames,
                                new_frame_row(&trace->model->frames[stack->first + i]));
    }
    uint32_t chosen =
        (frame - stack->first < stack->count ? frame : stack->own_frame) - stack->first;
    gtk_list_box_select_row(
        self->frames,
        gtk_list_box_get_row_at_index(self->frames, chosen < MOST_FRAMES ? (int)chosen : 0));
    reveal_frame_soon(self);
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
    show_stack(self, trace, facts->stack, facts->frame);
}

static void *look_closely(void *data, G_GNUC_UNUSED GCancellable *cancellable,
                          G_GNUC_UNUSED GError **error)
{
    const Request *request = data;
    return request->item.kind == CLG_ITEM_NONE
               ? clg_facts_of_span(request->lanes, request->item.span)
               : clg_facts_in_depth(request->lanes, &request->item);
}

static void free_request(void *request)
{
    clg_lanes_unref(((Request *)request)->lanes);
    g_free(request);
}

/* A measured span is an item of no kind. */
static ClgItem wanted_item(const ClgTimeline *timeline)
{
    return clg_span_length(timeline->measured) > 0 ? (ClgItem){.span = timeline->measured}
                                                   : timeline->selection;
}

static bool takes_long(const ClgItem *item)
{
    return clg_item_has_depth(item) ||
           (item->kind == CLG_ITEM_NONE && clg_span_length(item->span) > 0);
}

static void on_changed(ClgDetailsPanel *self);

static void show_closely(void *owner, void *facts, G_GNUC_UNUSED const GError *error)
{
    ClgDetailsPanel *self = owner;
    const ClgLanes *lanes = clg_document_timeline(self->document)->runs[self->item.run].lanes;
    if (lanes != NULL)
        show_facts(self, lanes->trace, facts);
    else
        clg_facts_free(facts);
    on_changed(self);
}

static void show_default(ClgDetailsPanel *self, const ClgTimeline *timeline)
{
    const ClgLanes *lanes = timeline->runs[CLG_RUN_FIRST].lanes;
    const ClgTrace *trace = clg_timeline_part(timeline);
    const ClgAnalysis *analysis = trace->part->analysis;
    g_autoptr(GArray) mishaps = clg_list_mishaps(trace->part, 1);
    ClgItem item = {0};
    if (mishaps->len > 0)
        item = clg_timeline_find_call(
            timeline, CLG_RUN_FIRST,
            clg_trace_call(trace->part->model, g_array_index(mishaps, ClgMishap, 0).call));
    if (item.kind != CLG_ITEM_NONE) {
        show_facts(self, lanes->trace, clg_facts_of_item(lanes, &item));
        return;
    }
    if (clg_analysis_count_ranked(analysis) > 0) {
        ClgIndex largest = (ClgIndex)(analysis->ranking[0] - analysis->findings);
        show_facts(self, lanes->trace, clg_facts_of_finding(trace, largest, (ClgSpan){0}));
        return;
    }
    gtk_label_set_text(self->title, "Nothing selected");
    clg_widget_remove_children(self->facts);
    gtk_grid_attach(
        self->facts,
        clg_label_new("Click a step, a function, a command or a gap. Drag to measure a span. "
                      "W and S zoom, A and D pan, and ? lists all keys.",
                      "dim-label"),
        0, 0, 1, 1);
    gtk_widget_set_visible(self->code, FALSE);
}

/* While a drag or a held key goes on, one thing is worked on at a time, and the latest next. */
static void on_changed(ClgDetailsPanel *self)
{
    static const ClgJobKind kind = {look_closely, show_closely, free_request,
                                    (GDestroyNotify)clg_facts_free};
    const ClgTimeline *timeline = clg_document_timeline(self->document);
    ClgItem item = wanted_item(timeline);
    ClgLanes *lanes = timeline->runs[item.run].lanes;
    if (lanes == NULL || clg_items_equal(&item, &self->item) ||
        (takes_long(&item) && self->job != NULL))
        return;
    clg_job_cancel(&self->job);
    self->item = item;
    if (takes_long(&item)) {
        Request request = {clg_lanes_ref(lanes), item};
        clg_job_start(&self->job, &kind, self, g_memdup2(&request, sizeof request));
    } else if (item.kind != CLG_ITEM_NONE) {
        show_facts(self, lanes->trace, clg_facts_of_item(lanes, &item));
    } else {
        show_default(self, timeline);
    }
}

static void on_part(ClgDetailsPanel *self)
{
    const ClgTimeline *timeline = clg_document_timeline(self->document);
    ClgItem item = wanted_item(timeline);
    if (item.kind != CLG_ITEM_NONE || takes_long(&item))
        return;
    clg_job_cancel(&self->job);
    self->item = item;
    show_default(self, timeline);
}

bool clg_details_panel_locate_source(ClgDetailsPanel *self, const char *path)
{
    return clg_source_view_locate(self->source, path);
}

void clg_details_panel_bind(ClgDetailsPanel *self, ClgDocument *document)
{
    self->document = g_object_ref(document);
    clg_document_listen(document, "part", on_part, self);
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
    g_type_ensure(clg_source_view_get_type());
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("details-panel.ui"));
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, title);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, facts);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, code);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, stack_title);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, frames);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, frames_window);
    gtk_widget_class_bind_template_child(widget, ClgDetailsPanel, source);
    gtk_widget_class_bind_template_callback(widget, on_frame_selected);
}

static void clg_details_panel_init(ClgDetailsPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect(self, "map", G_CALLBACK(reveal_frame_soon), NULL);
}
