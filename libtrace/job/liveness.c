#include "libtrace/job/liveness.h"

#include "libtrace/job/spool-folder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where a process runs. The strings are terminated. */
typedef struct {
    char host[72];
    char boot_id[40];
    char machine_id[40]; /* or empty */
    int64_t pid;
    int64_t since_s; /* by the wall clock */
} Whereabouts;

static void read_line(const char *path, char *line, size_t size)
{
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL))
        g_strlcpy(line, g_strchomp(text), size);
}

static const Whereabouts *here(void)
{
    static Whereabouts self;
    static gsize is_known;
    if (g_once_init_enter(&is_known)) {
        gethostname(self.host, sizeof self.host - 1);
        read_line("/proc/sys/kernel/random/boot_id", self.boot_id, sizeof self.boot_id);
        read_line("/etc/machine-id", self.machine_id, sizeof self.machine_id);
        g_once_init_leave(&is_known, 1);
    }
    return &self;
}

static bool is_here(const Whereabouts *place)
{
    return strcmp(place->host, here()->host) == 0 && strcmp(place->boot_id, here()->boot_id) == 0;
}

/* Names and machine ids are copied along with a system's image, so the job must also have begun
 * before this boot did. */
static bool was_here_before_reboot(const Whereabouts *place)
{
    int64_t booted_s = (clg_clock_ns(CLOCK_REALTIME) - clg_clock_ns(CLOCK_BOOTTIME)) / 1000000000;
    return strcmp(place->host, here()->host) == 0 && place->machine_id[0] != '\0' &&
           strcmp(place->machine_id, here()->machine_id) == 0 && place->since_s < booted_s;
}

static char *lock_path_of(const char *folder)
{
    return g_build_filename(folder, CLG_SPOOL_LOCK_NAME, NULL);
}

/* Returns false if the lock has not been signed. */
static bool find_holder(const char *folder, Whereabouts *holder)
{
    g_autofree char *path = lock_path_of(folder);
    int fd = clg_open_regular(path);
    bool is_signed = read(fd, holder, sizeof *holder) == sizeof *holder;
    close(fd);
    holder->host[sizeof holder->host - 1] = '\0';
    holder->boot_id[sizeof holder->boot_id - 1] = '\0';
    holder->machine_id[sizeof holder->machine_id - 1] = '\0';
    return is_signed;
}

static Whereabouts whereabouts_of(const ClgSpoolHeader *header)
{
    Whereabouts place = {.pid = header->pid};
    memcpy(place.host, header->host, sizeof place.host - 1);
    memcpy(place.boot_id, header->boot_id, sizeof place.boot_id - 1);
    return place;
}

typedef enum { LOCK_FREE, LOCK_HELD, LOCK_UNSUPPORTED } LockState;

static LockState test_lock(const char *path)
{
    int fd = clg_open_regular(path);
    if (fd < 0)
        return LOCK_FREE;
    LockState state = flock(fd, LOCK_SH | LOCK_NB) == 0 ? LOCK_FREE
                      : errno == EWOULDBLOCK            ? LOCK_HELD
                                                        : LOCK_UNSUPPORTED;
    close(fd);
    return state;
}

/* Where the file system has no locks, the pid is all there is to go by. */
static bool runs_here(const Whereabouts *place, LockState lock)
{
    return lock == LOCK_UNSUPPORTED && is_here(place) && place->pid > 0 &&
           (kill((pid_t)place->pid, 0) == 0 || errno == EPERM);
}

/* A process in a container of its own, or from before a reboot, is judged by the spool's holder. */
static bool lock_tells(const char *path, const Whereabouts *process)
{
    g_autofree char *folder = g_path_get_dirname(path);
    Whereabouts holder;
    return is_here(process) ||
           (find_holder(folder, &holder) && strcmp(holder.boot_id, process->boot_id) == 0 &&
            (is_here(&holder) || was_here_before_reboot(&holder)));
}

static ClgLiveness find_liveness(const char *path, Whereabouts *place)
{
    LockState lock = test_lock(path);
    if (lock == LOCK_HELD)
        return CLG_RUNNING;
    const ClgSpoolHeader *header = clg_spool_map_header(path, false);
    if (header == NULL)
        return CLG_ENDED;
    *place = whereabouts_of(header);
    bool has_left = header->departures > 0;
    clg_spool_unmap_header(header);
    if (!has_left && runs_here(place, lock))
        return CLG_RUNNING;
    return has_left || lock_tells(path, place) ? CLG_ENDED : CLG_ELSEWHERE;
}

ClgLiveness clg_process_liveness(const char *path)
{
    return find_liveness(path, &(Whereabouts){0});
}

bool clg_spool_in_use(const char *folder)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    for (char **path = paths; *path != NULL; path++) {
        if (clg_process_liveness(*path) == CLG_RUNNING)
            return true;
    }
    return false;
}

bool clg_spool_is_held(const char *folder)
{
    g_autofree char *path = lock_path_of(folder);
    LockState lock = test_lock(path);
    Whereabouts holder;
    return lock == LOCK_HELD || (find_holder(folder, &holder) && runs_here(&holder, lock));
}

bool clg_spool_stays_busy(const char *folder)
{
    for (int step = 0; step < CLG_PATIENCE_STEPS; step++) {
        if (!clg_spool_is_held(folder) && !clg_spool_in_use(folder))
            return false;
        g_usleep(CLG_PATIENCE_STEP_US);
    }
    return true;
}

/* Whoever sees the holder's lock held shares its locks, and can wait for it. */
char *clg_spool_other_host(const char *folder)
{
    Whereabouts place;
    if (find_holder(folder, &place) && !is_here(&place) && !was_here_before_reboot(&place) &&
        !clg_spool_is_held(folder))
        return g_strdup(place.host);
    g_auto(GStrv) paths = clg_spool_list(folder);
    for (char **path = paths; *path != NULL; path++) {
        if (find_liveness(*path, &place) == CLG_ELSEWHERE)
            return g_strdup(place.host);
    }
    return NULL;
}

char *clg_spool_host_of_other_kernel(const char *folder)
{
    Whereabouts holder;
    bool is_other = find_holder(folder, &holder) && strcmp(holder.boot_id, here()->boot_id) != 0 &&
                    !was_here_before_reboot(&holder);
    return is_other ? g_strdup(holder.host) : NULL;
}

bool clg_shares_our_kernel(const ClgSpoolHeader *header)
{
    return strcmp(whereabouts_of(header).boot_id, here()->boot_id) == 0;
}

bool clg_pid_is_ours(const ClgSpoolHeader *header)
{
    return clg_shares_our_kernel(header) &&
           (header->pid_namespace == 0 || header->pid_namespace == clg_pid_namespace());
}

int clg_spool_lock(const char *folder)
{
    g_autofree char *path = lock_path_of(folder);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 &&
        (errno == EWOULDBLOCK || clg_spool_is_held(folder))) {
        close(fd);
        errno = EWOULDBLOCK;
        return -1;
    }
    return fd;
}

/* A network file system shows it to other hosts only once it has been flushed. */
void clg_spool_sign_lock(int lock)
{
    Whereabouts self = *here();
    self.pid = getpid();
    self.since_s = clg_clock_ns(CLOCK_REALTIME) / 1000000000;
    if (pwrite(lock, &self, sizeof self, 0) == sizeof self)
        close(dup(lock));
}
