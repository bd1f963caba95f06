#include "libtrace/record/recording/spool-file.h"

#include "libtrace/record/base/proc-file.h"
#include "libtrace/spool/output-name.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

_Static_assert(sizeof(ClgSpoolHeader) <= CLG_SPOOL_GRANULE, "the header takes one granule");

/* Returns the offset of the new bytes, or -1. Their blocks are reserved, since a write to a mapped
 * hole on a full disk would be a SIGBUS; growing past the file size limit would be a SIGXFSZ.
 * Writing the zeros brings their pages in at once, at a quarter of the cost of a fault for each. */
static off_t append_zeros(int fd, size_t size)
{
    static char zeros[CLG_MAX_CHUNK_SIZE];
    struct stat status;
    if (fstat(fd, &status) != 0)
        return -1;
    off_t offset = (status.st_size + CLG_SPOOL_GRANULE - 1) & -(off_t)CLG_SPOOL_GRANULE;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + size > limit.rlim_cur) {
        errno = EFBIG;
        return -1;
    }
    if (TEMP_FAILURE_RETRY(fallocate(fd, FALLOC_FL_KEEP_SIZE, offset, (off_t)size)) != 0 &&
        errno != EOPNOTSUPP)
        return -1;
    for (size_t left = (size_t)(offset - status.st_size) + size; left > 0;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, zeros, left));
        if (written <= 0)
            return -1;
        left -= (size_t)written;
    }
    return offset;
}

/* NULL for an offset of -1. */
static void *map_and_close(int fd, off_t offset, size_t size)
{
    void *memory =
        offset >= 0 ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset) : MAP_FAILED;
    int saved_errno = errno;
    close(fd);
    if (memory != MAP_FAILED)
        madvise(memory, size, MADV_DONTFORK);
    errno = saved_errno;
    return memory != MAP_FAILED ? memory : NULL;
}

static void describe_process(ClgSpoolHeader *header, int64_t begin_ns)
{
    enum { BOOT_ID_LENGTH = 36 };
    header->version = CLG_SPOOL_VERSION;
    header->pid = getpid();
    header->pid_namespace = clg_pid_namespace();
    header->parent_pid = getppid();
    header->rank = clg_rank_from_environment();
    header->exit_status = -1;
    header->begin_ns = begin_ns;
    header->realtime_minus_monotonic_ns = clg_clock_ns(CLOCK_REALTIME) - clg_now_ns();
    gethostname(header->host, sizeof header->host - 1);
    clg_read_proc_file("/proc/sys/kernel/random/boot_id", header->boot_id, BOOT_ID_LENGTH);
    header->command_line_size = (uint32_t)clg_read_proc_file(
        "/proc/self/cmdline", header->command_line, sizeof header->command_line);
}

bool clg_spool_file_create(ClgSpoolFile *file, const char *folder, int64_t begin_ns)
{
    int fd = -1;
    /* An exec keeps the pid, and pids are reused. */
    for (int image = 0; fd < 0; image++) {
        if (snprintf(file->path, sizeof file->path, "%s/%d-%d" CLG_SPOOL_SUFFIX, folder,
                     (int)getpid(), image) >= (int)sizeof file->path) {
            errno = ENAMETOOLONG;
            return false;
        }
        fd = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0 && errno != EEXIST)
            return false;
    }
    /* The mapping keeps the lock after the descriptor is closed, until exit or exec. */
    TEMP_FAILURE_RETRY(flock(fd, LOCK_EX));
    file->header = map_and_close(fd, append_zeros(fd, CLG_SPOOL_GRANULE), CLG_SPOOL_GRANULE);
    if (file->header == NULL)
        return false;
    describe_process(file->header, begin_ns);
    return true;
}

void *clg_spool_file_map(ClgSpoolFile *file, int64_t *offset, size_t size)
{
    int fd = open(file->path, O_RDWR | O_APPEND | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    if (*offset == 0) {
        pthread_mutex_lock(&file->growth_lock);
        *offset = append_zeros(fd, size);
        pthread_mutex_unlock(&file->growth_lock);
    }
    return map_and_close(fd, *offset, size);
}
