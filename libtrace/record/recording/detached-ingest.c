#include "libtrace/record/recording/detached-ingest.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/record/base/proc-file.h"
#include "libtrace/record/base/process.h"
#include "libtrace/record/base/warning.h"
#include "libtrace/record/recording/settings.h"
#include "libtrace/spool/output-name.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HELPER_STACK_SIZE = 64 * 1024, WAIT_STEP_NS = 1000000, STALL_LIMIT_STEPS = 30000 };

CLG_PER_PROCESS static char lock_path[sizeof((ClgClaim *)NULL)->spool_folder + 8];

static bool try_claim(ClgClaim *claim)
{
    snprintf(claim->spool_folder, sizeof claim->spool_folder, "%s" CLG_SPOOL_SUFFIX, claim->trace);
    int fd = open(claim->trace, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    close(fd);
    if (mkdir(claim->spool_folder, 0777) == 0)
        return true;
    int saved_errno = errno;
    unlink(claim->trace);
    errno = saved_errno;
    return false;
}

/* Tries run.db, then run.PID.db, then run.PID.2.db and so on. */
static bool claim_free_name(ClgClaim *claim, const char *folder, const char *name)
{
    const char *dot = strrchr(name, '.');
    bool has_extension = dot != NULL && dot != name && dot[-1] != '/' && strchr(dot, '/') == NULL;
    int stem = has_extension ? (int)(dot - name) : (int)strlen(name);
    for (int attempt = 0;; attempt++) {
        char infix[32] = "";
        if (attempt == 1)
            snprintf(infix, sizeof infix, ".%d", (int)getpid());
        else if (attempt > 1)
            snprintf(infix, sizeof infix, ".%d.%d", (int)getpid(), attempt);
        bool absolute = name[0] == '/';
        if (snprintf(claim->trace, sizeof claim->trace, "%s%s%.*s%s%s", absolute ? "" : folder,
                     absolute ? "" : "/", stem, name, infix,
                     name + stem) >= (int)sizeof claim->trace) {
            errno = ENAMETOOLONG;
            return false;
        }
        if (try_claim(claim)) {
            if (attempt > 0)
                clg_warn("%s exists, so this process is recorded in %s", name, claim->trace);
            return true;
        }
        if (errno != EEXIST)
            return false;
    }
}

bool clg_claim_output(ClgClaim *claim, const char *folder, const char *pattern)
{
    char *name = clg_output_name_expand(pattern != NULL ? pattern : CLG_DEFAULT_OUTPUT, getpid());
    bool claimed = name != NULL && claim_free_name(claim, folder, name);
    if (!claimed) {
        int error = errno;
        claim->trace[0] = '\0';
        char reason[200];
        snprintf(reason, sizeof reason, "cannot write %s", name != NULL ? name : "the trace");
        clg_stop(reason, error);
    }
    free(name);
    return claimed;
}

void clg_claim_abandon(const ClgClaim *claim)
{
    char spool_file[sizeof claim->spool_folder + 32];
    if (claim->trace[0] == '\0')
        return;
    snprintf(spool_file, sizeof spool_file, "%s/%d-0" CLG_SPOOL_SUFFIX, claim->spool_folder,
             (int)getpid());
    unlink(spool_file);
    snprintf(spool_file, sizeof spool_file, "%s/" CLG_CONTROL_NAME, claim->spool_folder);
    unlink(spool_file);
    rmdir(claim->spool_folder);
    unlink(claim->trace);
}

/* The two helpers below share the program's memory until the exec, so they make only raw system
 * calls. */
typedef struct {
    char program[PATH_MAX + 64];
    const char *trace;
    const char *environment[3];
    int lock_fd;
    char *stack;
    int error;
} Launch;

CLG_UNCHECKED static int become_ingest(void *data)
{
    Launch *launch = data;
    syscall(SYS_setsid);
    if (launch->lock_fd != CLG_INGEST_LOCK_FD)
        syscall(SYS_dup3, launch->lock_fd, CLG_INGEST_LOCK_FD, 0);
    syscall(SYS_fcntl, CLG_INGEST_LOCK_FD, F_SETFD, 0);
    /* `clgantt ingest` lets go of the program's descriptors and unblocks signals. */
    const char *arguments[] = {"clgantt", "ingest", launch->trace, NULL};
    syscall(SYS_execve, launch->program, arguments, launch->environment);
    launch->error = errno;
    return 1;
}

/* glibc's other name for clone, which sanitizers do not take for a fork. */
int __clone(int (*function)(void *), void *stack, int flags, void *data, ...);

CLG_UNCHECKED static int launch_and_leave(void *data)
{
    Launch *launch = data;
    if (__clone(become_ingest, launch->stack, CLONE_VM | CLONE_VFORK | SIGCHLD, launch) < 0)
        launch->error = errno;
    return 0;
}

/* The go-between has no exit signal, so the program gets no SIGCHLD and its `wait` sees nothing;
 * ingest is left an orphan. */
static void launch_orphan(Launch *launch)
{
    char *stacks = malloc((size_t)2 * HELPER_STACK_SIZE);
    if (stacks == NULL) {
        launch->error = ENOMEM;
        return;
    }
    launch->stack = stacks + HELPER_STACK_SIZE;
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pid_t go_between = __clone(launch_and_leave, launch->stack + HELPER_STACK_SIZE,
                               CLONE_VM | CLONE_VFORK, launch);
    if (go_between < 0)
        launch->error = errno;
    else
        waitpid(go_between, NULL, (int)__WCLONE);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    free(stacks);
}

/* It is beside the library in the build folder, and in bindir once installed. */
static void find_program(Launch *launch)
{
    const char *library_path = clg_own_path();
    const char *slash = strrchr(library_path, '/');
    int folder = slash != NULL ? (int)(slash - library_path) : 0;
    snprintf(launch->program, sizeof launch->program, "%.*s/clgantt", folder, library_path);
    struct stat found;
    if (stat(launch->program, &found) != 0 || !S_ISREG(found.st_mode))
        snprintf(launch->program, sizeof launch->program, "%.*s/%s/clgantt", folder, library_path,
                 CLG_BINDIR_FROM_LIBDIR);
}

/* It gets only what it needs to start and to write: no preload, above all. */
static void choose_environment(Launch *launch)
{
    static const char *const kept[] = {"LD_LIBRARY_PATH=", "TMPDIR="};
    size_t count = 0;
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
        char **variable = environ;
        while (variable != NULL && *variable && strncmp(*variable, kept[i], strlen(kept[i])) != 0)
            variable++;
        if (variable != NULL && *variable != NULL)
            launch->environment[count++] = *variable;
    }
}

/* A filter that the program has added may kill it for starting a process. One that it was started
 * under has let at least that happen. */
static bool may_start_process(const ClgClaim *claim)
{
    if (clg_count_seccomp_filters() <= clg_settings()->seccomp_filters)
        return true;
    clg_warn("the program restricts its system calls, so 'clgantt report' will finish %s",
             claim->trace);
    return false;
}

static void launch_ingest(const ClgClaim *claim)
{
    Launch launch = {.trace = claim->trace};
    find_program(&launch);
    choose_environment(&launch);
    snprintf(lock_path, sizeof lock_path, "%s/" CLG_SPOOL_LOCK_NAME, claim->spool_folder);
    launch.lock_fd = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (launch.lock_fd < 0) {
        launch.error = errno;
    } else {
        flock(launch.lock_fd, LOCK_EX | LOCK_NB);
        launch_orphan(&launch);
        close(launch.lock_fd);
    }
    if (launch.error != 0) {
        clg_warn("cannot start %s: %s; 'clgantt report' will finish %s", launch.program,
                 clg_error_text(launch.error), claim->trace);
        lock_path[0] = '\0';
    }
}

CLG_PER_PROCESS static ClgClaim postponed_claim;
CLG_PER_PROCESS static bool is_postponed;

/* A process that adopts orphans would see ingest as its child, so there it starts only at exit. */
void clg_detached_ingest_start(const ClgClaim *claim)
{
    if (!may_start_process(claim))
        return;
    int adopts = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts);
    if (adopts || getpid() == 1) {
        postponed_claim = *claim;
        is_postponed = true;
    } else {
        launch_ingest(claim);
    }
}

static bool ingest_lives(void)
{
    int fd = open(lock_path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool held = flock(fd, LOCK_SH | LOCK_NB) != 0;
    close(fd);
    return held;
}

void clg_detached_ingest_wait(ClgSpoolHeader *header, ClgExitStage stage)
{
    header->wanted_stage = stage;
    if (is_postponed && may_start_process(&postponed_claim))
        launch_ingest(&postponed_claim);
    is_postponed = false;
    uint32_t heartbeat = header->heartbeat;
    for (int silent_steps = 0; header->finished_stage < stage && ingest_lives(); silent_steps++) {
        if (heartbeat != header->heartbeat) {
            heartbeat = header->heartbeat;
            silent_steps = 0;
        } else if (silent_steps > STALL_LIMIT_STEPS) {
            clg_warn("the trace is not finished yet; the next clgantt command will wait for it");
            lock_path[0] = '\0';
        }
        nanosleep(&(struct timespec){.tv_nsec = WAIT_STEP_NS}, NULL);
    }
}
