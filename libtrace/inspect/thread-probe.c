#include "libtrace/inspect/thread-probe.h"

#include "libtrace/inspect/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LINE_SIZE = 256, N_ARGUMENTS = 6 };

static int open_file(const ClgThreadProbe *probe, const char *name)
{
    char path[64];
    g_snprintf(path, sizeof path, "/proc/%d/task/%d/%s", (int)probe->process.listed,
               (int)probe->thread.listed, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* `kept` holds the file's descriptor between calls, where one can be spared. */
static bool read_kept_file(const ClgThreadProbe *probe, const char *name, int *kept,
                           char line[LINE_SIZE])
{
    int fd = *kept >= 0 ? *kept : open_file(probe, name);
    if (fd < 0)
        return false;
    ssize_t size = pread(fd, line, LINE_SIZE - 1, 0);
    line[MAX(size, 0)] = '\0';
    if (clg_descriptor_may_stay(fd))
        *kept = fd;
    else
        close(fd);
    return size > 0;
}

static bool read_file(const ClgThreadProbe *probe, const char *name, char line[LINE_SIZE])
{
    int fd = -1;
    bool was_read = read_kept_file(probe, name, &fd, line);
    if (fd >= 0)
        close(fd);
    return was_read;
}

ClgThreadProbe clg_thread_probe_open(ClgTaskId process, pid_t listed)
{
    return (ClgThreadProbe){process, clg_thread_id_in(process, listed), .schedule_fd = -1,
                            .system_call_fd = -1};
}

void clg_thread_probe_close(ClgThreadProbe *probe)
{
    if (probe->schedule_fd >= 0)
        close(probe->schedule_fd);
    if (probe->system_call_fd >= 0)
        close(probe->system_call_fd);
    probe->schedule_fd = probe->system_call_fd = -1;
}

bool clg_thread_probe_name(const ClgThreadProbe *probe, char name[CLG_THREAD_NAME_SIZE])
{
    char line[LINE_SIZE];
    if (!read_file(probe, "comm", line))
        return false;
    g_strlcpy(name, g_strchomp(line), CLG_THREAD_NAME_SIZE);
    return true;
}

bool clg_thread_probe_schedule(ClgThreadProbe *probe, ClgThreadSchedule *schedule)
{
    char line[LINE_SIZE];
    char *rest = line;
    if (!read_kept_file(probe, "schedstat", &probe->schedule_fd, line))
        return false;
    schedule->cpu_ns = g_ascii_strtoll(rest, &rest, 10);
    schedule->runnable_ns = g_ascii_strtoll(rest, &rest, 10);
    schedule->n_turns = g_ascii_strtoll(rest, &rest, 10);
    return true;
}

/* Returns false for a call that does not tell. With no descriptors, select and poll only sleep. */
static bool judge_system_call(int64_t number, const uint64_t *arguments,
                              ClgThreadSighting *sighting)
{
    switch (number) {
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        sighting->on_timer = true;
        break;
#ifdef SYS_select
    case SYS_select:
#endif
    case SYS_pselect6:
        sighting->on_timer = arguments[0] == 0;
        break;
#ifdef SYS_poll
    case SYS_poll:
#endif
    case SYS_ppoll:
        sighting->on_timer = arguments[1] == 0;
        break;
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
    case SYS_ioctl:
        break;
    case SYS_futex:
        sighting->state = CLG_THREAD_SLEEPING;
        return true;
    default:
        return false;
    }
    sighting->state = sighting->on_timer ? CLG_THREAD_SLEEPING : CLG_THREAD_IO;
    return true;
}

/* Anyone may read the state, and the owner the kernel function in which the thread waits. */
static bool judge_state(const ClgThreadProbe *probe, ClgThreadSighting *sighting)
{
    char line[LINE_SIZE];
    const char *name_end = read_file(probe, "stat", line) ? strrchr(line, ')') : NULL;
    int state = name_end != NULL && name_end[1] != '\0' ? name_end[2] : 'X';
    if (state == 'X' || state == 'Z')
        return false;
    sighting->state = state == 'R'                   ? CLG_THREAD_RUNNING
                      : state == 'D'                 ? CLG_THREAD_IO
                      : state == 'T' || state == 't' ? CLG_THREAD_STOPPED
                                                     : CLG_THREAD_SLEEPING;
    if (sighting->state == CLG_THREAD_SLEEPING && read_file(probe, "wchan", line)) {
        sighting->on_timer = strstr(line, "nanosleep") != NULL;
        if (strstr(line, "pipe") || strstr(line, "poll") || strstr(line, "stream") ||
            strstr(line, "sk_wait") || strstr(line, "packets") || strstr(line, "wait_woken"))
            sighting->state = CLG_THREAD_IO;
    }
    return true;
}

/* The file holds "running", or the call's number, its arguments, sp and pc; outside a call the
 * number is -1, with no arguments. */
bool clg_thread_probe_look(ClgThreadProbe *probe, ClgThreadSighting *sighting)
{
    *sighting = (ClgThreadSighting){CLG_THREAD_RUNNING};
    char line[LINE_SIZE];
    errno = 0;
    if (probe->is_forbidden || !read_kept_file(probe, "syscall", &probe->system_call_fd, line)) {
        probe->is_forbidden |= errno == EPERM || errno == EACCES;
        return judge_state(probe, sighting);
    }
    if (line[0] == 'r')
        return true;
    char *rest = line;
    int64_t number = g_ascii_strtoll(rest, &rest, 10);
    uint64_t arguments[N_ARGUMENTS] = {0};
    for (int i = 0; number >= 0 && i < N_ARGUMENTS; i++)
        arguments[i] = g_ascii_strtoull(rest, &rest, 16);
    sighting->sp = g_ascii_strtoull(rest, &rest, 16);
    sighting->pc = g_ascii_strtoull(rest, &rest, 16);
    return judge_system_call(number, arguments, sighting) || judge_state(probe, sighting);
}
