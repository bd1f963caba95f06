#include "libtrace/sampler/sampler-process.h"

#include "libtrace/job/endings.h"
#include "libtrace/job/helper-process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 2000, LIFELINE_FD = STDERR_FILENO + 1 };

/* Other signals may come from a batch system, to every process of the job. This kind is queued, so
 * that it cannot merge with one of those. */
#define FINISH_SIGNAL SIGRTMIN

/* The sampler keeps no pipe or lock of the job's open. It leaves the job's session, so that it sees
 * the job stand still when that is stopped, and where the kernel shares the cores among sessions,
 * need not compete with each of the job's threads. If memory runs out, it is killed first.
 */
static void stand_apart(int lifeline)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    dup2(lifeline, LIFELINE_FD);
    clg_helper_close_descriptors(LIFELINE_FD);
    clg_helper_take_name("host-sampler");
    int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    dprintf(score, "1000");
    close(score);
}

static void sample_until_told(const char *folder, ClgLaunched launched, pid_t parent)
{
    ClgSampler *sampler = clg_sampler_new(folder, launched);
    sigset_t finish;
    sigemptyset(&finish);
    sigaddset(&finish, FINISH_SIGNAL);
    for (int64_t pause_ns = 0; getppid() == parent; pause_ns = clg_sampler_tick(sampler)) {
        siginfo_t told = clg_signals_take_one_of(&finish, pause_ns);
        if (told.si_signo != 0 && told.si_pid == parent)
            break;
    }
    clg_sampler_finish(sampler);
}

/* This is fork without the signal to the parent. The child is born with its signals blocked, since
 * it may be told to finish before it has run at all. */
ClgSamplerProcess clg_sampler_process_start(const char *folder, ClgLaunched launched)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (ClgSamplerProcess){folder, -1, -1};
    pid_t parent = getpid();
    sigset_t mask;
    clg_signals_block(&mask);
    pid_t pid = (pid_t)syscall(SYS_clone, 0, NULL, NULL, NULL, NULL);
    if (pid == 0) {
        stand_apart(ends[1]);
        sample_until_told(folder, launched, parent);
        _exit(write(LIFELINE_FD, "", 1) != 1);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    close(ends[1]);
    return (ClgSamplerProcess){folder, pid, ends[0]};
}

static bool lifeline_stirs(const ClgSamplerProcess *sampler)
{
    return TEMP_FAILURE_RETRY(
               poll(&(struct pollfd){sampler->lifeline, POLLIN, 0}, 1, PATIENCE_MS)) > 0;
}

/* A sampler that hangs inside the kernel cannot be killed either, so it is collected only once its
 * lifeline has closed. */
static bool finishes(const ClgSamplerProcess *sampler)
{
    char word;
    kill(sampler->pid, FINISH_SIGNAL);
    kill(sampler->pid, SIGCONT);
    bool has_finished = lifeline_stirs(sampler) && read(sampler->lifeline, &word, 1) == 1;
    kill(sampler->pid, SIGKILL);
    if (lifeline_stirs(sampler))
        waitpid(sampler->pid, NULL, (int)__WCLONE);
    return has_finished;
}

void clg_sampler_process_stop(ClgSamplerProcess *sampler)
{
    if (sampler->pid < 0 || !finishes(sampler))
        clg_endings_note_sampler_failure(sampler->folder);
    close(sampler->lifeline);
    sampler->pid = sampler->lifeline = -1;
}
