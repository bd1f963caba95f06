#include "libtrace/spool/kept-modules.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK_SIZE = 256 * 1024 };

typedef struct {
    char path[PATH_MAX];
    char unfinished_path[PATH_MAX + 8];
    char block[BLOCK_SIZE];
} Copying;

ClgFileView clg_file_view(void)
{
    struct stat mounts = {0};
    struct stat root = {0};
    stat("/proc/self/ns/mnt", &mounts);
    stat("/", &root);
    return (ClgFileView){mounts.st_ino, root.st_dev, root.st_ino};
}

void clg_kept_module_path(char path[PATH_MAX], const char *folder, ClgModuleName name)
{
    uint64_t seed = name.build_id != NULL ? XXH64(name.build_id, name.build_id_size, 0) : 0;
    uint64_t hash = XXH64(name.path, strlen(name.path), seed);
    snprintf(path, PATH_MAX, "%s/%016llx" CLG_KEPT_MODULE_SUFFIX, folder, (unsigned long long)hash);
}

/* Writing past the limit on a file's size would raise SIGXFSZ. */
static bool copy_bytes(int from, int to, char *block)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_FSIZE, &limit);
    ssize_t size;
    for (rlim_t room = limit.rlim_cur; (size = read(from, block, BLOCK_SIZE)) > 0;) {
        if ((rlim_t)size > room || write(to, block, (size_t)size) != size)
            return false;
        room -= (rlim_t)size;
    }
    return size == 0;
}

static void copy_once(Copying *copying, int from)
{
    struct stat existing;
    if (stat(copying->path, &existing) == 0)
        return;
    int to = open(copying->unfinished_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (to < 0)
        return;
    bool is_whole = copy_bytes(from, to, copying->block);
    if (close(to) != 0 || !is_whole || rename(copying->unfinished_path, copying->path) != 0)
        unlink(copying->unfinished_path);
}

void clg_keep_module(const char *folder, ClgModuleName name, const char *source)
{
    int from = open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (from < 0)
        return;
    Copying *copying = malloc(sizeof *copying);
    if (copying != NULL) {
        clg_kept_module_path(copying->path, folder, name);
        snprintf(copying->unfinished_path, sizeof copying->unfinished_path, "%s.part",
                 copying->path);
        copy_once(copying, from);
    }
    free(copying);
    close(from);
}
