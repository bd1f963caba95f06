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

static void close_keeping_errno(int fd)
{
    int saved_errno = errno;
    close(fd);
    errno = saved_errno;
}

/* Blocks are reserved first: a write to a mapped hole on a full disk would be a SIGBUS, and growing
 * past the file size limit a SIGXFSZ. */
static void *reserve_and_map(int fd, off_t offset, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + size > limit.rlim_cur) {
        errno = EFBIG;
        return NULL;
    }
    do {
        errno = posix_fallocate(fd, offset, (off_t)size);
    } while (errno == EINTR);
    if (errno != 0)
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    return memory;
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
    file->header = reserve_and_map(fd, 0, CLG_SPOOL_GRANULE);
    close_keeping_errno(fd);
    if (file->header == NULL)
        return false;
    file->size = CLG_SPOOL_GRANULE;
    describe_process(file->header, begin_ns);
    return true;
}

void *clg_spool_file_map(ClgSpoolFile *file, int64_t *offset, size_t size)
{
    int fd = open(file->path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    if (*offset == 0)
        *offset = atomic_fetch_add(&file->size, (int64_t)size);
    void *chunk = reserve_and_map(fd, *offset, size);
    close_keeping_errno(fd);
    return chunk;
}
