/* Following a job that is being recorded. */
#include "viewer/app/document-private.h"

#include "libtrace/files/open.h"
#include "libtrace/model/error.h"
#include "libtrace/spool/spool.h"

enum {
    CALLS_WANTED = 30000, /* about 50 ms of reading and analysis */
    LEAST_PERIOD_MS = 400,
    REST_FOR_EACH_COST = 14, /* which keeps following under a tenth of a core */
};

#define SHORTEST_TAIL_NS (100 * CLG_MILLISECOND)
#define FIRST_TAIL_NS CLG_SECOND
#define LONGEST_TAIL_NS (30 * CLG_SECOND)

typedef struct {
    char *path;
    bool has_begun;
    ClgTime last_ns;  /* 0 asks only whether it has ended */
    ClgTrace *before; /* whose inks to keep, or NULL */
} Request;

typedef struct {
    bool is_live;
    ClgLanes *lanes; /* or NULL */
    ClgTime cost_ns;
} Reading;

static void free_request(void *data)
{
    Request *request = data;
    g_free(request->path);
    g_clear_pointer(&request->before, clg_trace_unref);
    g_free(request);
}

static void free_reading(void *reading)
{
    g_clear_pointer(&((Reading *)reading)->lanes, clg_lanes_unref);
    g_free(reading);
}

/* A job that has been quiet for long shows what it did before. A reading that fails, as when the
 * spool is just going, is left to the next. */
static ClgLanes *read_tail(const Request *request, const ClgProgress *progress)
{
    ClgModel *model = clg_read_live_trace(request->path, request->last_ns, progress, NULL);
    if (model == NULL && request->before == NULL && request->last_ns == LONGEST_TAIL_NS)
        model = clg_read_live_trace(request->path, 0, progress, NULL);
    if (model != NULL && model->n_calls == 0)
        g_clear_pointer(&model, clg_model_unref);
    g_autoptr(ClgTrace) trace =
        model != NULL ? clg_trace_new(request->path, model, request->before, progress) : NULL;
    if (trace == NULL)
        return NULL;
    trace->is_live = trace->is_from_spool = true;
    return clg_lanes_new(trace, NULL);
}

static void *read_job(void *data, GCancellable *cancellable, GError **error)
{
    const Request *request = data;
    ClgProgress progress = clg_job_progress(cancellable);
    ClgTime begin_ns = clg_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    Reading reading = {.is_live = true};
    if (request->has_begun && !clg_trace_is_live(request->path) &&
        !clg_settle_trace(request->path, &progress, &reading.is_live, error))
        return NULL;
    if (reading.is_live && request->last_ns > 0)
        reading.lanes = read_tail(request, &progress);
    reading.cost_ns = clg_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - begin_ns;
    return clg_duplicate(&reading, sizeof reading);
}

static ClgTime next_tail(ClgTime last_ns, const ClgLanes *lanes)
{
    const ClgModel *model = lanes != NULL ? lanes->trace->model : NULL;
    double wanted = model != NULL
                        ? (double)MIN(last_ns, model->end_ns) * CALLS_WANTED / model->n_calls
                        : (double)LONGEST_TAIL_NS;
    return (ClgTime)CLAMP(wanted, SHORTEST_TAIL_NS, (double)MIN(8 * last_ns, LONGEST_TAIL_NS));
}

static void show_tail(ClgDocument *self, ClgLanes *lanes)
{
    double scroll = self->timeline->scroll;
    self->job.last_ns = next_tail(self->job.last_ns, lanes);
    if (lanes == NULL)
        return;
    clg_document_show(self, lanes);
    clg_timeline_scroll_to(self->timeline, scroll);
    clg_timeline_set_view(self->timeline,
                          (ClgSpan){lanes->active.begin_ns, lanes->trace->model->end_ns});
    self->job.view = self->timeline->view;
    clg_document_changed(self);
}

static void start_reading(void *data);

static void show_reading(void *owner, void *result, const GError *error)
{
    ClgDocument *self = owner;
    Reading *reading = result;
    if (reading == NULL) {
        clg_document_forget_job(self);
        g_signal_emit_by_name(self, "failed", error->message);
        clg_document_changed(self);
        return;
    }
    if (reading->is_live) {
        ClgTime rest_ms = reading->cost_ns * REST_FOR_EACH_COST / CLG_MILLISECOND;
        self->job.timer =
            g_timeout_add_once((unsigned)MAX(rest_ms, LEAST_PERIOD_MS), start_reading, self);
        if (self->job.is_followed)
            show_tail(self, reading->lanes);
        g_signal_emit_by_name(self, "polled");
    } else {
        self->job.has_ended = true;
        if (self->job.is_followed || self->job.earlier_path != NULL)
            clg_document_load_job(self);
        clg_document_changed(self);
    }
    free_reading(reading);
}

static void start_reading(void *data)
{
    static const ClgJobKind kind = {read_job, show_reading, free_request, free_reading};
    ClgDocument *self = data;
    const ClgLanes *lanes = clg_document_lanes(self);
    self->job.is_followed |= lanes == NULL && self->open_job == NULL; /* there is nothing to hold */
    self->job.has_begun |= g_file_test(self->job.path, G_FILE_TEST_EXISTS);
    Request request = {g_strdup(self->job.path), self->job.has_begun,
                       self->job.is_followed ? self->job.last_ns : 0,
                       lanes != NULL ? clg_trace_ref(lanes->trace) : NULL};
    self->job.timer = 0;
    clg_job_start(&self->job.reading, &kind, self, clg_duplicate(&request, sizeof request));
}

void clg_document_forget_job(ClgDocument *self)
{
    g_clear_handle_id(&self->job.timer, g_source_remove);
    clg_job_cancel(&self->job.reading);
    g_clear_pointer(&self->job.path, g_free);
    g_clear_pointer(&self->job.earlier_path, g_free);
    self->job.is_followed = self->job.has_begun = self->job.has_ended = false;
}

void clg_document_watch_job(ClgDocument *self, const char *path)
{
    if (g_strcmp0(path, self->job.path) == 0 && !self->job.has_ended)
        return;
    char *copy = g_strdup(path);
    clg_document_forget_job(self);
    self->job.path = copy;
    self->job.last_ns = FIRST_TAIL_NS;
    self->job.timer = g_timeout_add_once(LEAST_PERIOD_MS, start_reading, self);
}

void clg_document_follow(ClgDocument *self, const char *path, const char *earlier_path)
{
    char *earlier = g_strdup(earlier_path);
    clg_document_watch_job(self, path);
    g_free(self->job.earlier_path);
    self->job.earlier_path = earlier;
    clg_document_show(self, NULL);
    clg_document_cancel_opening(self);
    clg_document_set_following(self, true);
}

void clg_document_set_following(ClgDocument *self, bool follows)
{
    if (!clg_document_job_runs(self) || follows == self->job.is_followed)
        return;
    if (follows && clg_document_lanes(self) != NULL) {
        clg_document_set_what_if(self, NULL);
        clg_document_clear(self);
    }
    self->job.is_followed = follows;
    self->job.view = self->timeline->view;
    if (follows) {
        g_clear_handle_id(&self->job.timer, g_source_remove);
        start_reading(self);
    }
    clg_document_changed(self);
}

void clg_document_hold_if_in_use(ClgDocument *self)
{
    const ClgTimeline *timeline = self->timeline;
    if (!clg_spans_equal(timeline->view, self->job.view) ||
        timeline->selection.kind != CLG_ITEM_NONE || clg_span_length(timeline->measured) > 0 ||
        self->mark_job != NULL || self->what_if != NULL)
        self->job.is_followed = false;
}

void clg_document_load_job(ClgDocument *self)
{
    if (self->job.has_ended && self->job.earlier_path != NULL)
        clg_document_load(self, self->job.earlier_path, self->job.path);
    else if (self->job.path != NULL)
        clg_document_load(self, self->job.path, NULL);
}

bool clg_document_job_runs(ClgDocument *self)
{
    return self->job.path != NULL && !self->job.has_ended;
}

ClgJobState clg_document_get_job_state(ClgDocument *self)
{
    return self->job.path == NULL  ? CLG_JOB_NONE
           : self->job.has_ended   ? CLG_JOB_ENDED
           : self->job.is_followed ? CLG_JOB_FOLLOWED
                                   : CLG_JOB_HELD;
}

const char *clg_document_get_job_path(ClgDocument *self)
{
    return self->job.path;
}
