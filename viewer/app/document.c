#include "viewer/app/document.h"

#include "viewer/app/job.h"

#include <malloc.h>
#include <stdatomic.h>

typedef struct {
    char *paths[2];
    ClgTrace *open_trace; /* whose inks a lone second trace follows */
    GCancellable *cancellable;
    _Atomic(const char *) stage;
    _Atomic double fraction;
} Opening;

typedef struct {
    ClgLanes *lanes[2];
} Opened;

typedef struct {
    ClgLanes *lanes;
    const ClgFinding *finding;
    ClgFilter *filter;
} Request;

struct _ClgDocument {
    GObject parent;
    ClgTimeline *timeline;
    GCancellable *open_job;
    Opening *opening; /* valid while open_job is set */
    GCancellable *replay_job;
    const ClgFinding *what_if;
    GCancellable *mark_job;
    int step_when_marked;
};

G_DEFINE_FINAL_TYPE(ClgDocument, clg_document, G_TYPE_OBJECT)

ClgTimeline *clg_document_timeline(ClgDocument *self)
{
    return self->timeline;
}

ClgLanes *clg_document_lanes(ClgDocument *self)
{
    return self->timeline->runs[CLG_RUN_FIRST].lanes;
}

void clg_document_changed(ClgDocument *self)
{
    g_signal_emit_by_name(self, "changed");
}

static void free_opening(void *data)
{
    Opening *opening = data;
    g_free(opening->paths[0]);
    g_free(opening->paths[1]);
    g_clear_pointer(&opening->open_trace, clg_trace_unref);
    g_free(opening);
}

static void free_opened(void *data)
{
    Opened *opened = data;
    g_clear_pointer(&opened->lanes[0], clg_lanes_unref);
    g_clear_pointer(&opened->lanes[1], clg_lanes_unref);
    g_free(opened);
}

static bool note_progress(const char *stage, double fraction, void *data)
{
    Opening *opening = data;
    opening->stage = g_intern_string(stage);
    opening->fraction = fraction;
    return !g_cancellable_is_cancelled(opening->cancellable);
}

/* While opening, large blocks go back to the system when freed, or the analysis would leave tens
 * of megabytes behind. Afterwards they stay, or every frame would fault its pixels in anew. */
static void keep_freed_memory(bool keep)
{
    enum { MIB = 1 << 20 };
    mallopt(M_MMAP_THRESHOLD, keep ? 32 * MIB : MIB);
    mallopt(M_TRIM_THRESHOLD, keep ? 64 * MIB : MIB);
}

static void *open_traces(void *data, GCancellable *cancellable, GError **error)
{
    Opening *opening = data;
    opening->cancellable = cancellable;
    ClgProgress progress = {note_progress, opening};
    Opened *opened = g_new0(Opened, 1);
    const ClgTrace *like = opening->open_trace;
    for (int i = 0; i < 2; i++) {
        if (opening->paths[i] == NULL)
            continue;
        g_autoptr(ClgTrace) trace = clg_trace_load(opening->paths[i], like, &progress, error);
        if (trace == NULL) {
            free_opened(opened);
            return NULL;
        }
        note_progress("Laying out", 1, opening);
        opened->lanes[i] = clg_lanes_new(trace, NULL);
        like = trace;
    }
    return opened;
}

static void show_opened(void *owner, void *result, const GError *error)
{
    ClgDocument *self = owner;
    Opened *opened = result;
    keep_freed_memory(true);
    if (opened == NULL) {
        g_signal_emit_by_name(self, "failed", error->message);
        clg_document_changed(self);
        return;
    }
    if (opened->lanes[0] != NULL) {
        clg_job_cancel(&self->replay_job);
        clg_job_cancel(&self->mark_job);
        self->what_if = NULL;
        clg_timeline_set_run(self->timeline, CLG_RUN_FIRST, opened->lanes[0]);
        g_signal_emit_by_name(self, "opened");
    }
    if (opened->lanes[1] != NULL)
        clg_timeline_set_run(self->timeline, CLG_RUN_SECOND, opened->lanes[1]);
    free_opened(opened);
    clg_document_changed(self);
}

void clg_document_open(ClgDocument *self, const char *first_path, const char *second_path)
{
    static const ClgJobKind kind = {open_traces, show_opened, free_opening, free_opened};
    keep_freed_memory(false);
    self->opening = g_new0(Opening, 1);
    self->opening->paths[0] = g_strdup(first_path);
    self->opening->paths[1] = g_strdup(second_path);
    self->opening->stage = "Opening";
    if (first_path == NULL)
        self->opening->open_trace = clg_trace_ref(clg_document_lanes(self)->trace);
    clg_job_start(&self->open_job, &kind, self, self->opening);
    clg_document_changed(self);
}

void clg_document_cancel_opening(ClgDocument *self)
{
    keep_freed_memory(true);
    clg_job_cancel(&self->open_job);
    clg_document_changed(self);
}

bool clg_document_get_progress(ClgDocument *self, const char **stage, double *fraction)
{
    if (self->open_job == NULL)
        return false;
    *stage = self->opening->stage;
    *fraction = self->opening->fraction;
    return true;
}

static Request *new_request(ClgDocument *self, const ClgFinding *finding, ClgFilter *filter)
{
    Request *request = g_new(Request, 1);
    *request = (Request){clg_lanes_ref(clg_document_lanes(self)), finding, filter};
    return request;
}

static void free_request(void *data)
{
    Request *request = data;
    clg_lanes_unref(request->lanes);
    clg_filter_free(request->filter);
    g_free(request);
}

static void *replay(void *data, G_GNUC_UNUSED GCancellable *cancellable,
                    G_GNUC_UNUSED GError **error)
{
    const Request *request = data;
    return clg_lanes_new(request->lanes->trace, request->finding);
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

static void *mark(void *data, G_GNUC_UNUSED GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
    const Request *request = data;
    return clg_marks_new(request->lanes, request->filter);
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
        return;
    }
    clg_job_cancel(&self->mark_job);
    show_marks(self, NULL, NULL);
}

void clg_document_step(ClgDocument *self, int direction)
{
    const ClgAnalysis *analysis = clg_document_lanes(self)->trace->analysis;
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
    self->timeline->range = (ClgSpan){0};
    clg_timeline_focus_finding(self->timeline, NULL);
    clg_document_set_filter(self, NULL);
}

static void clg_document_finalize(GObject *object)
{
    clg_timeline_free(CLG_DOCUMENT(object)->timeline);
    G_OBJECT_CLASS(clg_document_parent_class)->finalize(object);
}

static void clg_document_class_init(ClgDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = clg_document_finalize;
    GType type = G_TYPE_FROM_CLASS(class);
    g_signal_new("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("opened", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("failed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_STRING);
}

static void clg_document_init(ClgDocument *self)
{
    self->timeline = clg_timeline_new();
}
