#include "cli/launch/launch.h"

#include "libtrace/model/error.h"
#include "libtrace/model/words.h"
#include "libtrace/spool/admission.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* The parent sends variables, then an empty one as the word to go. */
static void run_child(int channel, char **argv, const sigset_t *signal_mask)
{
    FILE *stream = fdopen(channel, "r");
    for (;;) {
        char *variable = NULL;
        size_t capacity = 0;
        if (stream == NULL || getdelim(&variable, &capacity, '\0', stream) <= 0)
            _exit(STATUS_CANNOT_RUN);
        if (*variable == '\0')
            break;
        putenv(variable);
    }
    clg_admit_sampler(clg_sampler_to_admit());
    sigprocmask(SIG_SETMASK, signal_mask, NULL);
    execvp(argv[0], argv);
    int error = errno;
    send(channel, &error, sizeof error, MSG_NOSIGNAL);
    _exit(STATUS_CANNOT_RUN);
}

bool clg_launch_prepare(ClgLaunch *launch, char **argv, const sigset_t *signal_mask,
                        const int streams[2], GError **error)
{
    /* If SIGCHLD came to us ignored, the child's status would be thrown away. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot start %s: %s", argv[0],
                    g_strerror(errno));
        return false;
    }
    if (pid == 0) {
        close(ends[0]);
        sigaction(SIGCHLD, &inherited, NULL);
        for (int i = STDIN_FILENO; i <= STDOUT_FILENO; i++) {
            if (streams[i] >= 0)
                dup2(streams[i], i);
        }
        run_child(ends[1], argv, signal_mask);
    }
    close(ends[1]);
    *launch = (ClgLaunch){pid, ends[0], argv[0]};
    return true;
}

void clg_launch_cancel(ClgLaunch *launch)
{
    close(launch->channel);
    waitpid(launch->pid, NULL, 0);
}

int clg_launch_go(ClgLaunch *launch, char **variables, GError **error)
{
    for (char **variable = variables; *variable != NULL; variable++)
        send(launch->channel, *variable, strlen(*variable) + 1, MSG_NOSIGNAL);
    send(launch->channel, "", 1, MSG_NOSIGNAL);
    int exec_error = 0;
    if (recv(launch->channel, &exec_error, sizeof exec_error, MSG_WAITALL) <= 0) {
        close(launch->channel);
        return 0;
    }
    clg_launch_cancel(launch);
    bool is_here = exec_error == ENOENT && strchr(launch->program, '/') == NULL &&
                   g_file_test(launch->program, G_FILE_TEST_IS_EXECUTABLE);
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot run %s: %s%s", launch->program,
                g_strerror(exec_error),
                is_here ? "; for the one in this folder, put ./ first" : "");
    return exec_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

char **clg_launch_recording_command(char **argv, const char *trace, const char *option,
                                    GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (self == NULL)
        return NULL;
    g_autoptr(GString) pattern = g_string_new(trace);
    clg_replace(pattern, "%", "%%");
    g_autoptr(GPtrArray) words = clg_words_new();
    clg_words_add_all(
        words, (const char *[]){self, "record", "--quiet", "--output", pattern->str, option, NULL});
    clg_words_add(words, "--");
    clg_words_add_all(words, (const char **)argv);
    return clg_words_end(words);
}
