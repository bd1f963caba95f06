/* Opening traces, with progress. */
#include "viewer/app/document-private.h"

#include "libtrace/files/open.h"
#include "libtrace/model/error.h"

#include <malloc.h>
#include <stdatomic.h>

struct Opening {
    char *paths[2];
    ClgTrace *open_trace; /* whose inks a lone second trace follows */
    GCancellable *cancellable;
    bool is_live; /* the lone trace is being recorded, and has nothing to show yet */
    _Atomic(const char *) stage;
    _Atomic double fraction;
};

typedef struct {
    ClgLanes *lanes[2];
} Opened;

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
            if (opening->paths[1] == NULL &&
                g_error_matches(*error, CLG_ERROR, CLG_ERROR_UNFINISHED))
                clg_settle_trace(opening->paths[0], NULL, &opening->is_live, NULL);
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
    if (self->opening->is_live && opened == NULL) {
        clg_document_follow(self, self->opening->paths[0], NULL);
        return;
    }
    if (opened == NULL) {
        g_signal_emit_by_name(self, "failed", error->message);
        clg_document_changed(self);
        return;
    }
    if (opened->lanes[0] != NULL) {
        const ClgTrace *trace = opened->lanes[0]->trace;
        if (!trace->is_live && self->job.earlier_path != NULL && !self->job.has_ended &&
            strcmp(trace->path, self->job.path) == 0) {
            self->job.has_ended = true; /* since the last look */
            free_opened(opened);
            clg_document_load_job(self);
            return;
        }
        if (trace->is_live)
            clg_document_watch_job(self, trace->path);
        else
            clg_document_forget_job(self);
        clg_document_show(self, opened->lanes[0]);
    }
    if (opened->lanes[1] != NULL)
        clg_timeline_set_run(self->timeline, CLG_RUN_SECOND, opened->lanes[1]);
    free_opened(opened);
    clg_document_changed(self);
}

void clg_document_load(ClgDocument *self, const char *first_path, const char *second_path)
{
    static const ClgJobKind kind = {open_traces, show_opened, free_opening, free_opened};
    keep_freed_memory(false);
    self->job.is_followed = false;
    self->opening = g_new0(Opening, 1);
    self->opening->paths[0] = g_strdup(first_path);
    self->opening->paths[1] = g_strdup(second_path);
    self->opening->stage = "Opening";
    if (first_path == NULL)
        self->opening->open_trace = clg_trace_ref(clg_document_lanes(self)->trace);
    clg_job_start(&self->open_job, &kind, self, self->opening);
    clg_document_changed(self);
}

void clg_document_open(ClgDocument *self, const char *first_path, const char *second_path)
{
    if (first_path != NULL && second_path == NULL && clg_trace_is_live(first_path))
        clg_document_follow(self, first_path, NULL);
    else
        clg_document_load(self, first_path, second_path);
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
