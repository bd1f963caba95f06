#include "viewer/app/document-private.h"

typedef struct {
    ClgLanes *lanes;
    ClgTrace *trace; /* that has the finding */
    const ClgFinding *finding;
    ClgFilter *filter;
} Request;

G_DEFINE_FINAL_TYPE(ClgDocument, clg_document, G_TYPE_OBJECT)

ClgTimeline *clg_document_timeline(ClgDocument *self)
{
    return self->timeline;
}

ClgLanes *clg_document_lanes(ClgDocument *self)
{
    return self->timeline->runs[CLG_RUN_FIRST].lanes;
}

/* The marks outlast the selection, so that they can be stepped through. */
static void mark_selected_buffer(ClgDocument *self)
{
    const ClgItem *item = &self->timeline->selection;
    const ClgLanes *lanes = clg_document_lanes(self);
    ClgIndex memory = item->kind == CLG_ITEM_BUFFER && item->run == CLG_RUN_FIRST
                          ? clg_item_memory(lanes, item)
                          : CLG_NONE;
    if (memory != CLG_NONE && memory != self->selected_memory) {
        ClgFilter *filter = clg_filter_new(lanes->trace);
        filter->memories[memory] = true;
        clg_document_set_filter(self, filter);
    }
    self->selected_memory = memory;
}

void clg_document_show(ClgDocument *self, ClgLanes *lanes)
{
    clg_job_cancel(&self->replay_job);
    clg_job_cancel(&self->mark_job);
    clg_document_forget_part(self);
    self->what_if = NULL;
    clg_timeline_set_run(self->timeline, CLG_RUN_FIRST, lanes);
    if (lanes == NULL)
        return;
    g_signal_emit_by_name(self, "opened");
    g_signal_emit_by_name(self, "part");
}

void clg_document_changed(ClgDocument *self)
{
    mark_selected_buffer(self);
    clg_document_narrow_to_selection(self);
    clg_document_hold_if_in_use(self);
    g_signal_emit_by_name(self, "changed");
}

static Request *new_request(ClgDocument *self, const ClgFinding *finding, ClgFilter *filter)
{
    Request *request = g_new(Request, 1);
    *request =
        (Request){clg_lanes_ref(clg_document_lanes(self)),
                  clg_trace_ref(clg_timeline_trace_of(self->timeline, finding)), finding, filter};
    return request;
}

static void free_request(void *data)
{
    Request *request = data;
    clg_lanes_unref(request->lanes);
    clg_trace_unref(request->trace);
    clg_filter_free(request->filter);
    g_free(request);
}

static void *replay(void *data, G_GNUC_UNUSED GCancellable *cancellable,
                    G_GNUC_UNUSED GError **error)
{
    const Request *request = data;
    return clg_lanes_new(request->trace, request->finding);
}

static void show_replay(void *owner, void *result, G_GNUC_UNUSED const GError *error)
{
    ClgDocument *self = owner;
    g_autoptr(ClgLanes) lanes = result;
    clg_timeline_set_run(self->timeline, CLG_RUN_WHAT_IF, lanes);
    clg_timeline_reveal_run(self->timeline, CLG_RUN_WHAT_IF);
    clg_document_changed(self);
}

void clg_document_set_what_if(ClgDocument *self, const ClgFinding *finding)
{
    static const ClgJobKind kind = {replay, show_replay, free_request,
                                    (GDestroyNotify)clg_lanes_unref};
    if (finding == self->what_if)
        return;
    self->what_if = finding;
    clg_job_cancel(&self->replay_job);
    clg_timeline_set_run(self->timeline, CLG_RUN_WHAT_IF, NULL);
    if (finding != NULL)
        clg_job_start(&self->replay_job, &kind, self, new_request(self, finding, NULL));
    clg_document_changed(self);
}

const ClgFinding *clg_document_get_what_if(ClgDocument *self)
{
    return self->what_if;
}

static void *mark(void *data, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
    const Request *request = data;
    ClgProgress progress = clg_job_progress(cancellable);
    return clg_marks_new(request->lanes, request->filter, &progress);
}

static void show_marks(void *owner, void *marks, G_GNUC_UNUSED const GError *error)
{
    ClgDocument *self = owner;
    clg_timeline_set_marks(self->timeline, marks);
    if (self->step_when_marked != 0)
        clg_timeline_step_mark(self->timeline, self->step_when_marked);
    clg_document_changed(self);
}

void clg_document_set_filter(ClgDocument *self, ClgFilter *filter)
{
    static const ClgJobKind kind = {mark, show_marks, free_request, (GDestroyNotify)clg_marks_free};
    self->step_when_marked = 0;
    if (filter != NULL) {
        clg_job_start(&self->mark_job, &kind, self, new_request(self, NULL, filter));
        clg_document_hold_if_in_use(self);
        return;
    }
    clg_job_cancel(&self->mark_job);
    show_marks(self, NULL, NULL);
}

void clg_document_step(ClgDocument *self, int direction)
{
    const ClgAnalysis *analysis = clg_timeline_part(self->timeline)->part->analysis;
    if (self->mark_job != NULL)
        self->step_when_marked = direction;
    else if (self->timeline->marks != NULL)
        clg_timeline_step_mark(self->timeline, direction);
    else if (self->timeline->finding != NULL)
        clg_timeline_step_instance(self->timeline, direction);
    else if (clg_analysis_count_ranked(analysis) > 0)
        clg_timeline_focus_finding(self->timeline, analysis->ranking[0]);
    clg_document_changed(self);
}

void clg_document_clear(ClgDocument *self)
{
    self->timeline->selection = (ClgItem){0};
    clg_document_widen(self);
    clg_timeline_focus_finding(self->timeline, NULL);
    clg_document_set_filter(self, NULL);
}

static void clg_document_finalize(GObject *object)
{
    ClgDocument *self = CLG_DOCUMENT(object);
    clg_document_forget_part(self);
    clg_document_forget_job(self);
    clg_timeline_free(self->timeline);
    G_OBJECT_CLASS(clg_document_parent_class)->finalize(object);
}

static void clg_document_class_init(ClgDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = clg_document_finalize;
    GType type = G_TYPE_FROM_CLASS(class);
    g_signal_new("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("opened", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("part", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("polled", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("failed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_STRING);
}

static void clg_document_init(ClgDocument *self)
{
    self->timeline = clg_timeline_new();
    self->selected_memory = CLG_NONE;
}
