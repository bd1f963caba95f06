#include "libtrace/spool/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_control(const char *folder, int flags)
{
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    if (snprintf(path, sizeof path, "%s/" CLG_CONTROL_NAME, folder) >= (int)sizeof path)
        return -1;
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644);
}

static void *map_and_close(int fd, bool to_write)
{
    struct stat status;
    void *mapped = MAP_FAILED;
    errno = EINVAL;
    if (fstat(fd, &status) == 0 && status.st_size >= (off_t)sizeof(ClgControl))
        mapped = mmap(NULL, sizeof(ClgControl), PROT_READ | (to_write ? PROT_WRITE : 0), MAP_SHARED,
                      fd, 0);
    int saved_errno = errno;
    close(fd);
    errno = saved_errno;
    return mapped != MAP_FAILED ? mapped : NULL;
}

bool clg_control_create(const char *folder, ClgSchedule schedule, int64_t begin_ns)
{
    int64_t from_ns = schedule.paused ? CLG_NEVER : begin_ns + schedule.delay_ns;
    bool ends = schedule.duration_ns > 0;
    ClgControl control = {from_ns,
                          ends && !schedule.paused ? from_ns + schedule.duration_ns : CLG_NEVER,
                          ends ? schedule.duration_ns : CLG_NEVER, .last_ns = schedule.last_ns,
                          .view = clg_file_view()};
    struct rlimit limit;
    errno = EFBIG; /* the write would raise SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof control)
        return false;
    int fd = open_control(folder, O_WRONLY | O_CREAT | O_EXCL);
    if (fd < 0)
        return false;
    bool written = write(fd, &control, sizeof control) == sizeof control;
    int saved_errno = errno;
    close(fd);
    errno = saved_errno;
    return written;
}

ClgControl *clg_control_map(const char *folder, bool to_write)
{
    int fd = open_control(folder, to_write ? O_RDWR : O_RDONLY);
    return fd >= 0 ? map_and_close(fd, to_write) : NULL;
}

void clg_control_unmap(ClgControl *control)
{
    munmap(control, sizeof *control);
}
