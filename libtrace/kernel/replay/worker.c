#include "libtrace/kernel/replay/worker.h"

#include "libtrace/files/scratch.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 100 };

/* For all of an order but its launches. Large programs take minutes to compile. */
#define LONGEST_PREPARATION_NS ((ClgTime)600000000000)

static size_t measure_bulletin(const ClgWorkshop *shop)
{
    return sizeof(ClgBulletin) + clg_capture_count_bytes(shop->capture);
}

bool clg_workshop_open(ClgWorkshop *shop, const ClgCapture *capture, GError **error)
{
    *shop = (ClgWorkshop){capture, g_ptr_array_new_with_free_func((GDestroyNotify)clg_code_free),
                          .folder = clg_scratch_new("kernel", error)};
    g_ptr_array_add(shop->editions, clg_code_copy(capture->code));
    if (shop->folder == NULL)
        return false;
    void *shared = mmap(NULL, measure_bulletin(shop), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return clg_refuse_usage(error, "cannot replay %s: %s", capture->kernel, g_strerror(errno));
    shop->bulletin = shared;
    return true;
}

void clg_workshop_close(ClgWorkshop *shop)
{
    if (shop->bulletin != NULL)
        munmap(shop->bulletin, measure_bulletin(shop));
    g_clear_pointer(&shop->folder, clg_scratch_remove);
    g_clear_pointer(&shop->editions, g_ptr_array_unref);
}

ClgKernelCode *clg_workshop_add_edition(ClgWorkshop *shop, uint32_t original, uint32_t *number)
{
    ClgKernelCode *copy = clg_code_copy(shop->editions->pdata[original]);
    *number = shop->editions->len;
    g_ptr_array_add(shop->editions, copy);
    return copy;
}

/* What a kernel prints goes nowhere. A group of its own lets the driver's helpers be ended too. */
_Noreturn static void become_worker(const ClgWorker *worker, int channel)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int nowhere = open("/dev/null", O_RDWR);
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
        dup2(nowhere, i);
    if (chdir(worker->shop->folder) != 0)
        _exit(EXIT_FAILURE);
    clg_serve_orders(worker->shop, worker->device, channel);
}

static bool start(ClgWorker *worker)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    signal(SIGCHLD, SIG_DFL);
    pid_t pid = fork();
    if (pid == 0)
        become_worker(worker, ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    worker->pid = pid;
    worker->channel = ends[0];
    worker->n_editions = worker->shop->editions->len;
    return true;
}

/* Returns its status, as waitpid gives it. */
static int end_process(ClgWorker *worker)
{
    int status = 0;
    kill(worker->pid, SIGKILL);
    kill(-worker->pid, SIGKILL);
    waitpid(worker->pid, &status, 0);
    close(worker->channel);
    worker->pid = 0;
    return status;
}

void clg_worker_stop(ClgWorker *worker)
{
    if (worker->pid != 0)
        end_process(worker);
}

static ClgReplayOutcome take_answer(ClgWorker *worker)
{
    const ClgBulletin *bulletin = worker->shop->bulletin;
    char turn = 0;
    if (read(worker->channel, &turn, 1) != 1) {
        int status = end_process(worker);
        const char *what = bulletin->is_built ? "it" : "the driver";
        return (ClgReplayOutcome){
            CLG_REPLAY_CRASHED,
            WIFSIGNALED(status) ? clg_phrase("%s crashed: %s", what, g_strsignal(WTERMSIG(status)))
                                : clg_phrase("%s ended the process", what)};
    }
    if (bulletin->failure[0] == '\0')
        return (ClgReplayOutcome){CLG_REPLAY_DONE, NULL};
    return (ClgReplayOutcome){bulletin->has_kernel_failed ? CLG_REPLAY_CRASHED
                              : bulletin->is_built        ? CLG_REPLAY_REFUSED
                                                          : CLG_REPLAY_NOT_BUILT,
                              clg_phrase("%.*s", (int)sizeof bulletin->failure, bulletin->failure)};
}

static ClgReplayOutcome await_answer(ClgWorker *worker, ClgTime limit_ns)
{
    int64_t begin_ns = clg_now_ns();
    while (poll(&(struct pollfd){worker->channel, POLLIN, 0}, 1, TICK_MS) <= 0) {
        int64_t launched_ns = worker->shop->bulletin->launched_ns;
        ClgTime spent_ns = clg_now_ns() - (launched_ns != 0 ? launched_ns : begin_ns);
        if (!worker->goes_on(worker->data))
            return (ClgReplayOutcome){CLG_REPLAY_GIVEN_UP, "time ran out"};
        if (spent_ns > (launched_ns != 0 ? limit_ns : LONGEST_PREPARATION_NS))
            return (ClgReplayOutcome){CLG_REPLAY_HUNG, clg_phrase("it had not ended after %s",
                                                                  clg_phrase_time(spent_ns))};
    }
    return take_answer(worker);
}

ClgReplayOutcome clg_worker_order(ClgWorker *worker, ClgOrder order, ClgTime limit_ns)
{
    ClgBulletin *bulletin = worker->shop->bulletin;
    if (!worker->goes_on(worker->data))
        return (ClgReplayOutcome){CLG_REPLAY_GIVEN_UP, "time ran out"};
    if (order.variant.edition >= worker->n_editions)
        clg_worker_stop(worker);
    bulletin->order = order;
    bulletin->launched_ns = 0;
    bulletin->is_built = bulletin->has_kernel_failed = false;
    if (worker->pid == 0 && !start(worker))
        return (ClgReplayOutcome){CLG_REPLAY_REFUSED,
                                  clg_phrase("no process can be started: %s", g_strerror(errno))};
    send(worker->channel, "", 1, MSG_NOSIGNAL);
    ClgReplayOutcome outcome = await_answer(worker, limit_ns);
    /* After a failure, the driver or the process's memory may be in any state. */
    if (outcome.end != CLG_REPLAY_DONE || order.kind == CLG_ORDER_COUNT)
        clg_worker_stop(worker);
    return outcome;
}
