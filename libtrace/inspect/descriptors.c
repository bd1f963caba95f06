#include "libtrace/inspect/descriptors.h"

#include <sys/resource.h>

static rlim_t quarter;

void clg_descriptors_raise_limit(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    getrlimit(RLIMIT_NOFILE, &files);
    quarter = files.rlim_cur / 4;
}

bool clg_descriptor_may_stay(int fd)
{
    return (rlim_t)fd < quarter;
}

bool clg_descriptor_leaves_room(int fd)
{
    return (rlim_t)fd < 3 * quarter;
}

bool clg_descriptor_leaves_any_room(int fd)
{
    return (rlim_t)fd < 3 * quarter + quarter / 2;
}
