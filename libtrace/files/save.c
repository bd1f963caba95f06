/* The caller's thread writes the model while another thread analyses it. */
#include "libtrace/files/save.h"

#include "libtrace/store/store.h"

enum { PROGRESS_SCALE = 1000, PROGRESS_PERIOD_US = 50000 };

typedef struct {
    const ClgModel *model;
    GAsyncQueue *finished;
    int progress; /* this and `cancelled` are atomic */
    int cancelled;
} Analyser;

static bool note_progress(G_GNUC_UNUSED const char *stage, double fraction, void *data)
{
    Analyser *analyser = data;
    g_atomic_int_set(&analyser->progress, (int)(fraction * PROGRESS_SCALE));
    return !g_atomic_int_get(&analyser->cancelled);
}

static void *analyse(void *data)
{
    Analyser *analyser = data;
    const ClgProgress progress = {note_progress, analyser};
    ClgSummary *summary = clg_summary_new(analyser->model, CLG_WHOLE_TRACE, &progress);
    g_async_queue_push(analyser->finished, analyser);
    return summary;
}

static void await_analysis(Analyser *analyser, ClgSaving *saving)
{
    do {
        double fraction = (double)g_atomic_int_get(&analyser->progress) / PROGRESS_SCALE;
        g_atomic_int_set(&analyser->cancelled,
                         !clg_store_report_saving(saving, "Analysing", fraction));
    } while (g_async_queue_timeout_pop(analyser->finished, PROGRESS_PERIOD_US) == NULL);
}

ClgSummary *clg_save_trace(const char *path, const ClgModel *model, const ClgProgress *progress,
                           GError **error)
{
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    Analyser analyser = {.model = model, .finished = finished};
    GThread *thread = g_thread_new("analysis", analyse, &analyser);
    ClgSaving *saving = clg_store_begin_saving(path, model, progress);
    await_analysis(&analyser, saving);
    g_autoptr(ClgSummary) summary = g_thread_join(thread);
    if (summary != NULL && model->n_calls > CLG_MOST_CALLS_WITHOUT_DIGEST && model->n_cuts == 0) {
        g_autoptr(ClgOverview) overview = clg_overview_new(summary);
        clg_store_save_digest(saving, overview);
    }
    return clg_store_finish_saving(saving, summary, error) ? g_steal_pointer(&summary) : NULL;
}
