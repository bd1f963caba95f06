#include "libtrace/store/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

char *clg_staging_path(const char *path)
{
    return g_strconcat(path, ".clgantt-tmp", NULL);
}

/* The name may have gone to another file before the lock was ours. A file system without locks
 * grants every claim. */
static bool claim(int descriptor, const char *staged)
{
    struct stat held;
    struct stat named;
    return (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
           fstat(descriptor, &held) == 0 && lstat(staged, &named) == 0 &&
           held.st_ino == named.st_ino;
}

void clg_staging_remove_leftover(const char *path)
{
    g_autofree char *staged = clg_staging_path(path);
    int descriptor = open(staged, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return;
    if (claim(descriptor, staged))
        unlink(staged);
    close(descriptor);
}

int clg_staging_begin(const char *path)
{
    clg_staging_remove_leftover(path);
    g_autofree char *staged = clg_staging_path(path);
    int descriptor = open(staged, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 || claim(descriptor, staged))
        return descriptor;
    close(descriptor);
    errno = EEXIST;
    return -1;
}

/* EINVAL is the answer of a file system that has nothing to flush. */
static int flush(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
}

/* A folder that may be written but not read cannot be flushed. */
static int flush_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    int problem = flush(descriptor);
    close(descriptor);
    return problem;
}

/* SQLite would apply them to the new file. */
static int remove_journals(const char *path)
{
    static const char *const suffixes[] = {"-wal", "-shm", "-journal"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *journal = g_strconcat(path, suffixes[i], NULL);
        if (g_file_test(journal, G_FILE_TEST_IS_REGULAR) && unlink(journal) != 0 && errno != ENOENT)
            return errno;
    }
    return 0;
}

int clg_staging_commit(const char *path, int descriptor, bool durable)
{
    g_autofree char *staged = clg_staging_path(path);
    /* A network file system reports a full disk only here. */
    int problem = durable ? flush(descriptor) : 0;
    if (problem == 0)
        problem = remove_journals(path);
    if (problem == 0 && rename(staged, path) != 0)
        problem = errno;
    if (problem != 0) {
        clg_staging_abandon(path, descriptor);
        return problem;
    }
    close(descriptor);
    return durable ? flush_folder(path) : 0;
}

void clg_staging_abandon(const char *path, int descriptor)
{
    g_autofree char *staged = clg_staging_path(path);
    unlink(staged);
    close(descriptor);
}
