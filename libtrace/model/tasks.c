#include "libtrace/model/tasks.h"

#include <pthread.h>

enum { MOST_HELPERS = 3 };

struct ClgTask {
    GThreadFunc work;
    void *data;     /* the result, once it is done */
    GThread *owner; /* that offered it, or the task within which it was offered */
    bool is_short;
    enum { OFFERED, BEGUN, DONE } stage;
};

/* A helper ends when it finds nothing to do, so that none is left to take a signal of `record`.
 * The lock is not GLib's, which ThreadSanitizer cannot see. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    GQueue offered;
    guint n_helpers;
} crew = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, G_QUEUE_INIT, 0};

static _Thread_local const ClgTask *task_in_hand;

static GThread *current_owner(void)
{
    return task_in_hand != NULL ? task_in_hand->owner : g_thread_self();
}

/* The lock is held, but not during the work. */
static void perform(ClgTask *task)
{
    g_queue_remove(&crew.offered, task);
    task->stage = BEGUN;
    pthread_mutex_unlock(&crew.lock);
    const ClgTask *outer = task_in_hand;
    task_in_hand = task;
    void *result = task->work(task->data);
    task_in_hand = outer;
    pthread_mutex_lock(&crew.lock);
    task->data = result;
    task->stage = DONE;
    pthread_cond_broadcast(&crew.has_news);
}

static void *help(G_GNUC_UNUSED void *data)
{
    pthread_mutex_lock(&crew.lock);
    while (crew.offered.head != NULL)
        perform(crew.offered.head->data);
    crew.n_helpers--;
    pthread_mutex_unlock(&crew.lock);
    return NULL;
}

static ClgTask *offer(GThreadFunc work, void *data, bool is_short)
{
    ClgTask *task = g_new(ClgTask, 1);
    *task = (ClgTask){work, data, current_owner(), is_short, OFFERED};
    pthread_mutex_lock(&crew.lock);
    GList *ahead = crew.offered.tail;
    while (!is_short && ahead != NULL && ((ClgTask *)ahead->data)->is_short)
        ahead = ahead->prev;
    g_queue_insert_after(&crew.offered, ahead, task);
    pthread_cond_broadcast(&crew.has_news);
    GThread *helper = crew.n_helpers < MIN(g_get_num_processors() - 1, MOST_HELPERS)
                          ? g_thread_try_new("helper", help, NULL, NULL)
                          : NULL;
    crew.n_helpers += helper != NULL;
    pthread_mutex_unlock(&crew.lock);
    g_clear_pointer(&helper, g_thread_unref);
    return task;
}

ClgTask *clg_task_offer(GThreadFunc work, void *data)
{
    return offer(work, data, false);
}

static ClgTask *find_own_offer(void)
{
    for (const GList *each = crew.offered.head; each != NULL; each = each->next) {
        if (((ClgTask *)each->data)->owner == current_owner())
            return each->data;
    }
    return NULL;
}

void *clg_task_await(ClgTask *task)
{
    pthread_mutex_lock(&crew.lock);
    while (task->stage != DONE) {
        ClgTask *next = task->stage == OFFERED ? task : find_own_offer();
        if (next != NULL)
            perform(next);
        else
            pthread_cond_wait(&crew.has_news, &crew.lock);
    }
    pthread_mutex_unlock(&crew.lock);
    return task->data;
}

void clg_task_free(ClgTask *task)
{
    clg_task_await(task);
    g_free(task);
}

GPtrArray *clg_tasks_offer(const GThreadFunc *works, void *data, bool is_short)
{
    GPtrArray *tasks = g_ptr_array_new_with_free_func((GDestroyNotify)clg_task_free);
    while (*works != NULL)
        g_ptr_array_add(tasks, offer(*works++, data, is_short));
    return tasks;
}

typedef struct {
    void (*work)(ClgShare share);
    ClgShare share;
} Job;

static void *do_share(void *data)
{
    const Job *job = data;
    job->work(job->share);
    return NULL;
}

/* This thread begins with the last share, and the helpers with the first. */
void clg_work_in_shares_of(uint32_t count, uint32_t fewest, void (*work)(ClgShare share),
                           void *data)
{
    uint32_t n_shares = CLAMP(count / fewest, 1, CLG_MOST_SHARES);
    Job jobs[CLG_MOST_SHARES];
    ClgTask *tasks[CLG_MOST_SHARES];
    for (uint32_t i = 0; i < n_shares; i++) {
        jobs[i] = (Job){work,
                        {i, (uint32_t)((uint64_t)count * i / n_shares),
                         (uint32_t)((uint64_t)count * (i + 1) / n_shares), data}};
        tasks[i] = i + 1 < n_shares ? clg_task_offer(do_share, &jobs[i]) : NULL;
    }
    do_share(&jobs[n_shares - 1]);
    for (uint32_t i = n_shares - 1; i-- > 0;)
        clg_task_free(tasks[i]);
}
