/* Writes the model while it is analysed, and the results while their overview is made. */
#include "libtrace/files/save.h"

#include "libtrace/model/tasks.h"
#include "libtrace/store/store.h"

typedef struct {
    const char *path;
    const ClgModel *model;
    const ClgProgress *shown;
    ClgProgress of_writing;
    int is_given_up; /* atomic */
} Job;

static bool may_go_on(G_GNUC_UNUSED const char *stage, G_GNUC_UNUSED double fraction, void *data)
{
    Job *job = data;
    return !g_atomic_int_get(&job->is_given_up);
}

static bool show_progress(const char *stage, double fraction, void *data)
{
    Job *job = data;
    if (!clg_progress_update(job->shown, stage, fraction))
        g_atomic_int_set(&job->is_given_up, true);
    return may_go_on(stage, fraction, job);
}

static void *write_model(void *data)
{
    Job *job = data;
    ClgSaving *saving = clg_store_begin_saving(job->path, job->model, &job->of_writing);
    if (!clg_store_goes_on_saving(saving))
        g_atomic_int_set(&job->is_given_up, true);
    return saving;
}

static void *make_overview(void *summary)
{
    return clg_overview_new(summary);
}

static void save_with_digest(ClgSaving *saving, ClgSummary *summary)
{
    g_autoptr(ClgTask) overview = clg_task_offer(make_overview, summary);
    clg_store_save_summary(saving, summary);
    clg_store_save_digest(saving, summary, overview);
    clg_overview_free(clg_task_await(overview));
}

ClgSummary *clg_save_trace(const char *path, const ClgModel *model, const ClgProgress *progress,
                           GError **error)
{
    Job job = {path, model, progress, .of_writing = {may_go_on, &job}};
    g_autoptr(ClgTask) writing = clg_task_offer(write_model, &job);
    g_autoptr(ClgSummary) summary =
        clg_summary_new_complete(model, &(ClgProgress){show_progress, &job});
    ClgSaving *saving = clg_task_await(writing);
    show_progress("Saving", 0.9, &job);
    bool goes_on = clg_store_goes_on_saving(saving);
    if (goes_on && model->n_calls > CLG_MOST_CALLS_WITHOUT_DIGEST && model->n_cuts == 0)
        save_with_digest(saving, summary);
    else if (goes_on)
        clg_store_save_summary(saving, summary);
    return clg_store_finish_saving(saving, error) ? g_steal_pointer(&summary) : NULL;
}
