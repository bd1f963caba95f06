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
    ClgSummary *summary = clg_summary_new_for_saving(analyser->model, &progress);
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

static void *make_overview(void *summary)
{
    return clg_overview_new(summary);
}

static void *make_call_tree(void *summary)
{
    return (void *)clg_summary_call_tree(summary);
}

static void save_with_digest(ClgSaving *saving, ClgSummary *summary)
{
    GThread *viewing = g_thread_new("overview", make_overview, summary);
    GThread *calling = g_thread_new("call tree", make_call_tree, summary);
    clg_store_save_summary(saving, summary);
    g_thread_join(calling);
    g_autoptr(ClgOverview) overview = g_thread_join(viewing);
    clg_store_save_digest(saving, overview);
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
    if (summary != NULL && model->n_calls > CLG_MOST_CALLS_WITHOUT_DIGEST && model->n_cuts == 0)
        save_with_digest(saving, summary);
    else if (summary != NULL)
        clg_store_save_summary(saving, summary);
    return clg_store_finish_saving(saving, error) ? g_steal_pointer(&summary) : NULL;
}
