#include "libtrace/ingest/spool-folder.h"

#include "libtrace/ingest/spool-scan.h"
#include "libtrace/model/error.h"
#include "libtrace/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

char *clg_spool_folder_of(const char *trace)
{
    return g_strconcat(trace, CLG_SPOOL_SUFFIX, NULL);
}

char **clg_spool_list(const char *folder)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, CLG_SPOOL_SUFFIX))
            g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

int clg_spool_lock(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, CLG_SPOOL_LOCK_NAME, NULL);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(fd);
        errno = EWOULDBLOCK;
        return -1;
    }
    return fd;
}

bool clg_spool_file_in_use(const char *path)
{
    int fd = clg_open_regular(path);
    if (fd < 0)
        return false;
    bool in_use = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    return in_use;
}

bool clg_spool_in_use(const char *folder)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    for (char **path = paths; *path != NULL; path++) {
        if (clg_spool_file_in_use(*path))
            return true;
    }
    return false;
}

/* The folder is renamed first, so that a kill cannot leave a part of the spool to be taken for the
 * whole. Only files that a spool can hold are removed. */
void clg_spool_remove(const char *folder)
{
    g_autofree char *doomed = g_strdup_printf("%s.%d.removed", folder, (int)getpid());
    if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK)) {
        unlink(folder);
        return;
    }
    if (rename(folder, doomed) == 0)
        folder = doomed;
    g_auto(GStrv) paths = clg_spool_list(folder);
    for (char **path = paths; *path != NULL; path++) {
        g_autofree char *samples = clg_samples_path(*path);
        unlink(*path);
        unlink(samples);
    }
    g_autofree char *lock = g_build_filename(folder, CLG_SPOOL_LOCK_NAME, NULL);
    unlink(lock);
    rmdir(folder);
}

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

static ClgAnalysis *save_by_detour(const char *trace, const ClgModel *model,
                                   const ClgProgress *progress, GError **error)
{
    g_autofree char *detour = NULL;
    int fd = g_file_open_tmp("clgantt-XXXXXX.db", &detour, NULL);
    if (fd < 0)
        return NULL;
    close(fd);
    g_autoptr(ClgAnalysis) analysis = clg_store_save(detour, model, progress, NULL);
    if (analysis == NULL) {
        unlink(detour);
        return NULL;
    }
    g_autofree char *folder = clg_spool_folder_of(trace);
    free_spool_blocks(folder);
    clg_spool_remove(folder);
    unlink(trace);
    g_autoptr(GFile) from = g_file_new_for_path(detour);
    g_autoptr(GFile) to = g_file_new_for_path(trace);
    g_clear_error(error);
    if (g_file_move(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL))
        return g_steal_pointer(&analysis);
    unlink(trace);
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "there is no room for %s; the trace is in %s",
                trace, detour);
    return NULL;
}

ClgAnalysis *clg_spool_replace_with_trace(const char *trace, const ClgModel *model,
                                          const ClgProgress *progress, GError **error)
{
    g_autofree char *folder = clg_spool_folder_of(trace);
    g_autoptr(GError) problem = NULL;
    ClgAnalysis *analysis = clg_store_save(trace, model, progress, &problem);
    if (analysis != NULL)
        clg_spool_remove(folder);
    else if (g_error_matches(problem, CLG_ERROR, CLG_ERROR_DISK_FULL))
        analysis = save_by_detour(trace, model, progress, &problem);
    if (analysis == NULL) {
        bool kept = g_file_test(folder, G_FILE_TEST_IS_DIR);
        g_set_error(error, problem->domain, problem->code, "%s%s", problem->message,
                    kept ? "; its spool is kept, and the next clgantt command will try again" : "");
    }
    return analysis;
}
