#include "viewer/app/job.h"

#include "libtrace/model/phrase.h"

typedef struct {
    const ClgJobKind *kind;
    GCancellable **slot;
    GObject *owner; /* held here and not by the task, which may be freed on the other thread */
    void *input;
    ClgPhrasePool *phrases; /* those that `work` makes last until `done` has returned */
} Job;

static void work(GTask *task, G_GNUC_UNUSED void *source, void *data, GCancellable *cancellable)
{
    const Job *job = data;
    G_GNUC_UNUSED g_auto(ClgPhraseScope) scope = clg_phrase_pool_enter(job->phrases);
    GError *error = NULL;
    void *result = job->kind->work(job->input, cancellable, &error);
    if (result != NULL)
        g_task_return_pointer(task, result, job->kind->free_result);
    else if (error != NULL)
        g_task_return_error(task, error);
    else
        g_task_return_pointer(task, NULL, NULL);
}

static void finish(G_GNUC_UNUSED GObject *source, GAsyncResult *task, void *data)
{
    g_autofree Job *job = data;
    if (!g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(task)))) {
        g_autoptr(GError) error = NULL;
        void *result = g_task_propagate_pointer(G_TASK(task), &error);
        g_clear_object(job->slot);
        job->kind->done(job->owner, result, error);
    }
    job->kind->free_input(job->input);
    clg_phrase_pool_free(job->phrases);
    g_object_unref(job->owner);
}

void clg_job_start(GCancellable **slot, const ClgJobKind *kind, void *owner, void *input)
{
    clg_job_cancel(slot);
    *slot = g_cancellable_new();
    Job *job = g_new(Job, 1);
    *job = (Job){kind, slot, g_object_ref(owner), input, clg_phrase_pool_new()};
    g_autoptr(GTask) task = g_task_new(NULL, *slot, finish, job);
    g_task_set_task_data(task, job, NULL);
    g_task_run_in_thread(task, work);
}

void clg_job_cancel(GCancellable **slot)
{
    g_cancellable_cancel(*slot);
    g_clear_object(slot);
}

static bool goes_on(G_GNUC_UNUSED const char *stage, G_GNUC_UNUSED double fraction,
                    void *cancellable)
{
    return !g_cancellable_is_cancelled(cancellable);
}

ClgProgress clg_job_progress(GCancellable *cancellable)
{
    return (ClgProgress){goes_on, cancellable};
}
