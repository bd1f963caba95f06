#include "cli/try/input.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct ClgInput {
    char *copy;
    bool is_terminal;
    int file; /* what runs read, from `start` on; -1 until there is one */
    off_t start;
    GThread *pump; /* these three only during the first run on a pipe */
    int to_program;
    int stop;
};

ClgInput *clg_input_new(const char *copy)
{
    /* Otherwise the next file that we open would be taken for the input. */
    if (fcntl(STDIN_FILENO, F_GETFD) < 0)
        open("/dev/null", O_RDONLY);
    ClgInput *input = g_new0(ClgInput, 1);
    input->copy = g_strdup(copy);
    input->is_terminal = isatty(STDIN_FILENO);
    input->start = input->is_terminal ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR);
    input->file = input->start >= 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : -1;
    input->start = MAX(input->start, 0);
    return input;
}

void clg_input_free(ClgInput *input)
{
    clg_input_close(input);
    if (input->file >= 0)
        close(input->file);
    g_free(input->copy);
    g_free(input);
}

/* False once the run has ended. */
static bool await(const ClgInput *input, int descriptor, short events)
{
    struct pollfd both[] = {{input->stop, POLLIN, 0}, {descriptor, events, 0}};
    while (poll(both, G_N_ELEMENTS(both), -1) < 0 && errno == EINTR) {
    }
    return both[0].revents == 0;
}

/* A pipe that is ready takes PIPE_BUF bytes without blocking. */
static void *pump(void *data)
{
    ClgInput *input = data;
    char block[PIPE_BUF];
    ssize_t size = 0;
    while (await(input, STDIN_FILENO, POLLIN) &&
           (size = read(STDIN_FILENO, block, sizeof block)) > 0 &&
           write(input->file, block, (size_t)size) == size &&
           await(input, input->to_program, POLLOUT) &&
           write(input->to_program, block, (size_t)size) == size) {
    }
    close(input->to_program);
    return NULL;
}

static int start_pump(ClgInput *input)
{
    int ends[2];
    if ((input->stop = eventfd(0, EFD_CLOEXEC)) < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    input->to_program = ends[1];
    input->pump = g_thread_new("input", pump, input);
    return ends[0];
}

int clg_input_open(ClgInput *input)
{
    if (input->file < 0) {
        input->file = open(input->copy, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (input->file < 0 || (input->is_terminal && write(input->file, "\n", 1) != 1))
            return -1;
        if (!input->is_terminal)
            return start_pump(input);
    }
    lseek(input->file, input->start, SEEK_SET);
    return fcntl(input->file, F_DUPFD_CLOEXEC, 3);
}

bool clg_input_close(ClgInput *input)
{
    if (input->pump != NULL) {
        eventfd_write(input->stop, 1);
        g_thread_join(g_steal_pointer(&input->pump));
        close(input->stop);
    }
    return input->is_terminal && lseek(input->file, 0, SEEK_CUR) > 0;
}
