#include "libtrace/inspect/process-probe.h"

#include "libtrace/inspect/descriptors.h"
#include "libtrace/spool/spool.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, as proc(5) numbers them, and the kernel's PF_EXITING. */
enum { STATE_FIELD = 3, FLAGS_FIELD = 9, EXIT_CODE_FIELD = 52, EXITING_FLAG = 4 };

/* The kernel's struct pidfd_info, which the headers of most systems still lack. */
typedef struct {
    uint64_t mask;
    uint64_t cgroup;
    uint32_t ids[11];
    int32_t exit_code;
} PidfdInfo;

#define GET_PIDFD_INFO _IOWR(0xff, 11, PidfdInfo)
enum { INFO_HAS_EXIT_CODE = 1 << 3 };

/* The system call has this number on all processors, and no name in older headers. */
enum { PIDFD_OPEN = 434 };

typedef struct {
    char text[2048];
} StatLine;

ClgTaskId clg_find_process(uint64_t pid_namespace, pid_t pid)
{
    ClgTaskId self = clg_own_task_id();
    pid_namespace = pid_namespace != 0 ? pid_namespace : clg_pid_namespace();
    if (self.own != 0 && !self.is_nested && pid_namespace == clg_pid_namespace())
        return clg_thread_id_in(self, pid);
    g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_strdup_printf("/proc/%s/ns/pid", name);
        struct stat status;
        if (!g_ascii_isdigit(*name) || stat(path, &status) != 0 || status.st_ino != pid_namespace)
            continue;
        ClgTaskId found = clg_task_id((pid_t)g_ascii_strtoll(name, NULL, 10));
        if (found.own == pid)
            return found;
    }
    return (ClgTaskId){0};
}

ClgProcessProbe clg_probe_open(ClgTaskId process)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%d/task/%d/stat", (int)process.listed, (int)process.listed);
    ClgProcessProbe probe = {-1, -1, 0};
    if (process.ours != 0 && clock_getcpuclockid(process.ours, &probe.cpu_clock) == 0) {
        probe.stat_fd = open(path, O_RDONLY | O_CLOEXEC);
        probe.pid_fd = (int)syscall(PIDFD_OPEN, process.ours, 0);
    }
    if (probe.stat_fd >= 0 && !clg_descriptor_leaves_room(probe.stat_fd))
        clg_probe_close(&probe);
    return probe;
}

void clg_probe_close(ClgProcessProbe *probe)
{
    if (probe->stat_fd >= 0)
        close(probe->stat_fd);
    if (probe->pid_fd >= 0)
        close(probe->pid_fd);
    probe->stat_fd = probe->pid_fd = -1;
}

static StatLine read_stat(const ClgProcessProbe *probe)
{
    StatLine line;
    ssize_t length = pread(probe->stat_fd, line.text, sizeof line.text - 1, 0);
    line.text[MAX(length, 0)] = '\0';
    return line;
}

/* The second field is a name in parentheses, which may hold anything. Gives "" for no field. */
static const char *stat_field(const StatLine *line, int number)
{
    const char *at = strrchr(line->text, ')');
    for (int field = 2; at != NULL && field < number; field++)
        at = strchr(at + 1, ' ');
    return at != NULL ? at + 1 : "";
}

bool clg_probe_is_stopped(const ClgProcessProbe *probe)
{
    StatLine line = read_stat(probe);
    return g_ascii_toupper(*stat_field(&line, STATE_FIELD)) == 'T';
}

int64_t clg_probe_cpu_ns(const ClgProcessProbe *probe)
{
    struct timespec used;
    if (probe->stat_fd < 0 || clock_gettime(probe->cpu_clock, &used) != 0)
        return 0;
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

int clg_shell_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

/* /proc has the status until the parent collects it, and since Linux 6.15 a pidfd has it from then
 * on. A zero in /proc may also mean that we are not allowed to know. */
int clg_probe_exit_status(const ClgProcessProbe *probe)
{
    StatLine line = read_stat(probe);
    int code = (int)g_ascii_strtoll(stat_field(&line, EXIT_CODE_FIELD), NULL, 10);
    if (code != 0 && (g_ascii_strtoull(stat_field(&line, FLAGS_FIELD), NULL, 10) & EXITING_FLAG))
        return clg_shell_status(code);
    PidfdInfo info = {.mask = INFO_HAS_EXIT_CODE};
    if (ioctl(probe->pid_fd, GET_PIDFD_INFO, &info) == 0 && (info.mask & INFO_HAS_EXIT_CODE))
        return clg_shell_status(info.exit_code);
    return -1;
}
