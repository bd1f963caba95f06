#include "libtrace/files/replace-spool.h"

#include "libtrace/files/save.h"
#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/error.h"
#include "libtrace/spool/spool.h"
#include "libtrace/store/staging.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { MOST_CALLS_LEFT_IN_CACHE = 4000000 };

/* A process that waits at its exit keeps its file, and so its blocks, unless they are cut off. */
static void free_spool_blocks(const char *folder)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    for (char **path = paths; *path != NULL; path++) {
        int fd = open(*path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (fd < 0)
            continue;
        fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, CLG_SPOOL_GRANULE,
                  lseek(fd, 0, SEEK_END));
        close(fd);
    }
}

/* The spool has been read, and stays only in case of a crash. The analysis of a long run has better
 * use for the memory that caches it. This waits for the disk, so it is no task for a core. */
static void *evict_spool(void *folder)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    for (char **path = paths; *path != NULL; path++) {
        int fd = clg_open_regular(*path);
        posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
        close(fd);
    }
    return NULL;
}

static bool copy_into_place(const char *from, const char *to)
{
    enum { STEP = 1 << 30 };
    int target = clg_staging_begin(to);
    if (target < 0)
        return false;
    int source = open(from, O_RDONLY | O_CLOEXEC);
    ssize_t copied = source >= 0 ? 1 : -1;
    while (copied > 0)
        copied = sendfile(target, source, NULL, STEP);
    if (source >= 0)
        close(source);
    if (copied == 0)
        return clg_staging_commit(to, target, true) == 0;
    clg_staging_abandon(to, target);
    return false;
}

static ClgSummary *save_by_detour(const char *trace, const ClgModel *model,
                                  const ClgProgress *progress, GError **error)
{
    g_autofree char *detour = NULL;
    int fd = g_file_open_tmp("clgantt-XXXXXX.db", &detour, NULL);
    if (fd < 0)
        return NULL;
    close(fd);
    g_autoptr(ClgSummary) summary = clg_save_trace(detour, model, progress, NULL);
    if (summary == NULL) {
        unlink(detour);
        return NULL;
    }
    g_autofree char *folder = clg_spool_folder_of(trace);
    free_spool_blocks(folder);
    clg_spool_remove(folder);
    unlink(trace);
    g_clear_error(error);
    if (copy_into_place(detour, trace)) {
        unlink(detour);
        return g_steal_pointer(&summary);
    }
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "there is no room for %s; the trace is in %s",
                trace, detour);
    return NULL;
}

ClgSummary *clg_spool_replace_with_trace(const char *trace, const ClgModel *model,
                                         const ClgProgress *progress, GError **error)
{
    g_autofree char *folder = clg_spool_folder_of(trace);
    g_autoptr(GError) problem = NULL;
    GThread *evicting = model->n_calls > MOST_CALLS_LEFT_IN_CACHE
                            ? g_thread_try_new("evict", evict_spool, folder, NULL)
                            : NULL;
    ClgSummary *summary = clg_save_trace(trace, model, progress, &problem);
    if (evicting != NULL)
        g_thread_join(evicting);
    g_autofree char *other_host = clg_spool_other_host(folder);
    if (other_host == NULL && summary != NULL)
        clg_spool_remove(folder);
    else if (other_host == NULL && g_error_matches(problem, CLG_ERROR, CLG_ERROR_DISK_FULL))
        summary = save_by_detour(trace, model, progress, &problem);
    if (summary == NULL) {
        bool kept = g_file_test(folder, G_FILE_TEST_IS_DIR);
        g_set_error(error, problem->domain, problem->code, "%s%s", problem->message,
                    kept ? "; its spool is kept, and the next clgantt command will try again" : "");
    }
    return summary;
}
