#include "libtrace/record/recording/runtime-threads.h"

#include "libtrace/record/recording/calls.h"
#include "libtrace/record/recording/definitions.h"
#include "libtrace/spool/task-id.h"

#include <dirent.h>
#include <stdlib.h>

/* Listing threads takes microseconds, and drivers start theirs in the first few calls. */
enum { WATCHED_CALLS = 16, MAX_THREADS = 4096 };

CLG_PER_PROCESS static _Atomic unsigned calls_seen[CLG_N_FUNCTIONS];

static ClgThreadList list_threads(void)
{
    clg_call_expect_slow_work();
    ClgThreadList list = {0};
    DIR *folder = opendir("/proc/self/task");
    if (folder == NULL)
        return list;
    list.tids = malloc(MAX_THREADS * sizeof *list.tids);
    const struct dirent *entry;
    while (list.tids != NULL && list.count < MAX_THREADS && (entry = readdir(folder)) != NULL) {
        if (entry->d_name[0] != '.')
            list.tids[list.count++] = (pid_t)strtol(entry->d_name, NULL, 10);
    }
    closedir(folder);
    return list;
}

ClgThreadList clg_runtime_threads_before(ClgFunction function)
{
    bool watched = clg_is_recording() && !clg_call_is_from_signal_handler() &&
                   calls_seen[function]++ < WATCHED_CALLS;
    return watched ? list_threads() : (ClgThreadList){0};
}

static int compare_tids(const void *first, const void *second)
{
    return *(const pid_t *)first - *(const pid_t *)second;
}

static void note_runtime_thread(pid_t tid)
{
    ClgRecordHead record = {0};
    if (tid == 0 ||
        clg_define(CLG_RECORD_RUNTIME_THREAD, (ClgSpoolId)tid, &record, sizeof record) == 0)
        return;
    ClgSpoolHeader *header = clg_session.header;
    header->runtime_threads[header->n_runtime_threads++ % CLG_MAX_RUNTIME_THREADS] = tid;
}

void clg_runtime_threads_after(ClgThreadList *before)
{
    if (before->tids == NULL)
        return;
    CLG_WITHOUT_CANCELLATION;
    ClgThreadList after = list_threads();
    qsort(before->tids, before->count, sizeof(pid_t), compare_tids);
    for (size_t i = 0; i < after.count; i++) {
        if (!bsearch(&after.tids[i], before->tids, before->count, sizeof(pid_t), compare_tids))
            note_runtime_thread(clg_task_id(after.tids[i]).own);
    }
    free(after.tids);
    free(before->tids);
}
