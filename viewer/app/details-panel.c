/* The facts of the selection or the measured span, the call stack, and the source of a frame.
 * With nothing selected it shows the first call that went wrong, or the largest cause. */
#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/mishaps.h"
#include "viewer/app/job.h"
#include "viewer/timeline/facts.h"

enum { MOST_FRAMES = 64, FACTS_WIDTH = 330, LONGEST_BESIDE = 44 };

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
    ClgIndex frame;
    bool is_unfolded;

    GtkLabel *title;
    GtkGrid *facts;
    GtkWidget *code;
    GtkLabel *stack_title;
    GtkListBox *frames;
    GtkScrolledWindow *frames_window;
    ClgSourceView *source;
};

G_DEFINE_FINAL_TYPE(ClgDetailsPanel, clg_details_panel, ADW_TYPE_BIN)

static void list_frames(ClgDetailsPanel *self);

/* A row stands for one frame, or for several that are folded. */
static ClgIndex frame_of_row(GtkListBoxRow *row)
{
    return GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(row), "frame"));
}

static void on_frame_selected(ClgDetailsPanel *self, GtkListBoxRow *row)
{
    if (row != NULL)
        clg_source_view_show(self->source, self->trace,
                             &self->trace->model->frames[frame_of_row(row)]);
}

static void on_frame_activated(ClgDetailsPanel *self, GtkListBoxRow *row)
{
    if (frame_of_row(row) != CLG_NONE)
        return;
    self->is_unfolded = true;
    list_frames(self);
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

static GtkWidget *new_frame_label(const ClgFrame *frame)
{
    ClgFrame unnamed = *frame;
    unnamed.function = NULL;
    g_autofree char *place = clg_describe_frame(&unnamed);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    const char *texts[] = {frame->full_name != NULL ? frame->full_name : frame->function, place};
    for (size_t i = frame->function == NULL; i < G_N_ELEMENTS(texts); i++) {
        GtkWidget *label = clg_cell_new(texts[i], 0, i > 0 ? "dim-label" : NULL);
        g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "tooltip-text",
                     gtk_label_get_text(GTK_LABEL(label)), NULL);
        gtk_box_append(GTK_BOX(box), label);
    }
    return box;
}

/* Frames that are less the program's own than the one on show are folded. */
static void list_frames(ClgDetailsPanel *self)
{
    const ClgModel *model = self->trace->model;
    const ClgStack *stack = &model->stacks[self->stack];
    ClgIndex past = stack->first + MIN(stack->count, MOST_FRAMES);
    clg_widget_remove_children(self->frames);
    for (ClgIndex frame = stack->first; frame < past;) {
        uint32_t n_folded = 0;
        while (!self->is_unfolded && frame + n_folded < past &&
               model->frames[frame + n_folded].owner > model->frames[self->frame].owner)
            n_folded++;
        GtkWidget *child =
            n_folded > 0
                ? clg_cell_new(clg_phrase("▸ %s", clg_phrase_counted(n_folded, "library frame")), 0,
                               "dim-label")
                : new_frame_label(&model->frames[frame]);
        GtkListBoxRow *row =
            g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", child, "selectable", n_folded == 0, NULL);
        g_object_set_data(G_OBJECT(row), "frame",
                          GUINT_TO_POINTER(n_folded > 0 ? CLG_NONE : frame));
        gtk_list_box_append(self->frames, GTK_WIDGET(row));
        if (frame == self->frame)
            gtk_list_box_select_row(self->frames, row);
        frame += MAX(1, n_folded);
    }
    reveal_frame_soon(self);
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
                           has_lines ? FACTS_WIDTH : FACTS_WIDTH * 2);
    gtk_label_set_text(self->stack_title,
                       has_lines ? "Call stack" : "Call stack, without debug information");
}

static void show_stack(ClgDetailsPanel *self, ClgTrace *trace, ClgIndex index, ClgIndex frame)
{
    const ClgStack *stack = index != CLG_NONE ? &trace->model->stacks[index] : NULL;
    gtk_widget_set_visible(self->code, stack != NULL && stack->count > 0);
    if (stack == NULL || stack->count == 0)
        return;
    frame = frame - stack->first < stack->count ? frame : stack->own_frame;
    frame = frame - stack->first < MIN(stack->count, MOST_FRAMES) ? frame : stack->first;
    if (trace == self->trace && index == self->stack && frame == self->frame)
        return;
    clg_widget_remove_children(self->frames);
    g_clear_pointer(&self->trace, clg_trace_unref);
    self->trace = clg_trace_ref(trace);
    self->stack = index;
    self->frame = frame;
    self->is_unfolded = false;
    offer_source(self, trace->model, stack);
    list_frames(self);
}

/* It has two rows, as a long value goes under its key. */
static void show_fact(ClgDetailsPanel *self, const ClgFact *fact, int row)
{
    bool is_beside = *fact->key != '\0' && strlen(fact->value) <= LONGEST_BESIDE;
    GtkWidget *value = clg_label_new(clg_phrase_without_flags(fact->value), NULL);
    g_object_set(value, "selectable", TRUE, "focusable", FALSE, "hexpand", TRUE, NULL);
    if (*fact->key != '\0') {
        GtkWidget *key = clg_cell_new(fact->key, 0, "dim-label");
        g_object_set(key, "yalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars",
                     MIN(14, (int)strlen(fact->key)), "max-width-chars", 20, NULL);
        gtk_grid_attach(self->facts, key, 0, row, is_beside ? 1 : 2, 1);
    }
    gtk_grid_attach(self->facts, value, is_beside, row + !is_beside, 2 - is_beside, 1);
}

/* Takes the facts. */
static void show_facts(ClgDetailsPanel *self, ClgTrace *trace, ClgFacts *taken)
{
    g_autoptr(ClgFacts) facts = taken;
    clg_label_printf(self->title, "%s", facts->title);
    clg_widget_remove_children(self->facts);
    for (uint32_t i = 0; i < facts->list->len; i++)
        show_fact(self, clg_facts_get(facts, i), 2 * (int)i);
    show_stack(self, trace, facts->stack, facts->frame);
    if (facts->kernel_line != NULL)
        clg_source_view_show_kernel(self->source, trace->model, facts->kernel_line);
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
    if (clg_count_causes(analysis) > 0) {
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
        clg_job_start(&self->job, &kind, self, clg_duplicate(&request, sizeof request));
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
    gtk_widget_class_bind_template_callback(widget, on_frame_activated);
}

static void clg_details_panel_init(ClgDetailsPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect(self, "map", G_CALLBACK(reveal_frame_soon), NULL);
}
