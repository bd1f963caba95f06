#include "cli/try/runner.h"

#include "cli/launch/relay.h"
#include "cli/try/input.h"
#include "libtrace/files/scratch.h"
#include "libtrace/inspect/process-probe.h"
#include "libtrace/model/error.h"
#include "libtrace/spool/spool.h"
#include "libtrace/spool/task-id.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_NS = 200000000, STRAGGLER_TICK_NS = 2000000 };

struct ClgRunner {
    char *folder;
    ClgInput *input;
    sigset_t program_mask;
    int streams[3]; /* of the run that is starting */
};

ClgRunner *clg_runner_new(GError **error)
{
    char *folder = clg_scratch_new("try", error);
    if (folder == NULL)
        return NULL;
    ClgRunner *runner = g_new0(ClgRunner, 1);
    runner->folder = folder;
    sigset_t taken;
    sigemptyset(&taken);
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&taken, numbers[i]);
    sigprocmask(SIG_BLOCK, &taken, &runner->program_mask);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    g_autofree char *copy = clg_runner_path(runner, "input");
    runner->input = clg_input_new(copy);
    return runner;
}

void clg_runner_free(ClgRunner *runner)
{
    clg_input_free(runner->input);
    clg_scratch_remove(runner->folder);
    g_free(runner);
}

const char *clg_runner_folder(const ClgRunner *runner)
{
    return runner->folder;
}

char *clg_runner_path(const ClgRunner *runner, const char *name)
{
    return g_build_filename(runner->folder, name, NULL);
}

static char *output_path(const ClgRunner *runner, int stream)
{
    return clg_runner_path(runner, stream == STDOUT_FILENO ? "output" : "errors");
}

GBytes *clg_runner_output(const ClgRunner *runner, int stream, GError **error)
{
    g_autofree char *path = output_path(runner, stream);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file != NULL ? g_mapped_file_get_bytes(file) : NULL;
}

/* A session of its own keeps the terminal and its signals from the program. */
static void set_up_child(void *data)
{
    const ClgRunner *runner = data;
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int i = 0; i < 3; i++)
        dup2(runner->streams[i], i);
    sigprocmask(SIG_SETMASK, &runner->program_mask, NULL);
}

static bool start(ClgRunner *runner, const ClgRunRequest *request, pid_t *pid, GError **error)
{
    g_auto(GStrv) environment = g_get_environ();
    for (const char **name = request->variables; name != NULL && *name != NULL; name += 2)
        environment = g_environ_setenv(environment, name[0], name[1], TRUE);
    runner->streams[STDIN_FILENO] = clg_input_open(runner->input);
    bool opened = runner->streams[STDIN_FILENO] >= 0;
    for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++) {
        g_autofree char *path = output_path(runner, i);
        unlink(path); /* A process that the last run left behind keeps the old file. */
        runner->streams[i] = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        opened &= runner->streams[i] >= 0;
    }
    if (!opened)
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot write in %s: %s", runner->folder,
                    g_strerror(errno));
    bool started = opened && g_spawn_async(NULL, request->argv, environment,
                                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                               G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                                           set_up_child, runner, pid, error);
    for (int i = 0; i < 3; i++)
        close(runner->streams[i]);
    return started;
}

/* Orphans become our children, so killing those until none is left also reaches the ones that have
 * left the program's process group. */
static void kill_descendants(pid_t program)
{
    kill(-program, SIGKILL);
    g_autofree char *list =
        g_strdup_printf("/proc/self/task/%d/children", clg_own_task_id().listed);
    for (bool any = true; any;) {
        g_autofree char *text = NULL;
        any = g_file_get_contents(list, &text, NULL, NULL) && *text != '\0';
        pid_t listed = 0;
        for (char *at = text; any && (listed = (pid_t)strtol(at, &at, 10)) > 0;) {
            pid_t pid = clg_task_id(listed).ours;
            if (pid == 0)
                return;
            kill(pid, SIGKILL);
            waitpid(pid, NULL, 0);
        }
    }
}

static void reap(pid_t program, ClgProgramRun *run)
{
    int outcome = 0;
    for (pid_t pid; (pid = waitpid(-1, &outcome, WNOHANG)) > 0;) {
        if (pid == program) {
            run->status = clg_shell_status(outcome);
            run->signal = WIFSIGNALED(outcome) ? WTERMSIG(outcome) : 0;
        }
    }
}

static bool is_interrupt(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

bool clg_runner_is_interrupted(void)
{
    for (int number; (number = clg_signals_take(0).si_signo) != 0;) {
        if (is_interrupt(number))
            return true;
    }
    return false;
}

bool clg_runner_run(ClgRunner *runner, ClgRunRequest request, ClgProgramRun *run, GError **error)
{
    *run = (ClgProgramRun){.status = -1};
    pid_t pid = 0;
    int64_t begin_ns = clg_now_ns();
    if (!start(runner, &request, &pid, error))
        return false;
    for (bool lingers = false; run->end == CLG_RUN_ENDED && (run->status < 0 || lingers);) {
        int64_t pause_ns = run->status < 0 ? TICK_NS : STRAGGLER_TICK_NS;
        if (is_interrupt(clg_signals_take(pause_ns).si_signo))
            run->end = CLG_RUN_INTERRUPTED;
        reap(pid, run);
        run->wall_ns = clg_now_ns() - begin_ns;
        lingers = request.tick(run->wall_ns, request.data);
        if (run->end == CLG_RUN_ENDED && run->wall_ns > request.limit_ns &&
            (run->status < 0 || lingers))
            run->end = CLG_RUN_TOO_LONG;
    }
    if (run->end != CLG_RUN_ENDED || run->status > CLG_SHELL_SIGNAL_BASE)
        kill_descendants(pid);
    run->read_terminal = clg_input_close(runner->input);
    return true;
}
