#include "libtrace/record/base/warning.h"

#include "libtrace/record/base/linker.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat destination;
static bool has_destination;

/* A layer is loaded when the program has already run for a while, and may have opened a file as
 * descriptor 2. There only a terminal or a pipe is taken for standard error. */
void clg_warning_note_destination(void)
{
    has_destination = fstat(STDERR_FILENO, &destination) == 0 &&
                      (S_ISCHR(destination.st_mode) || S_ISFIFO(destination.st_mode) ||
                       clg_we_came_with_program());
}

static bool destination_is_unchanged(void)
{
    struct stat now;
    return has_destination && fstat(STDERR_FILENO, &now) == 0 && now.st_dev == destination.st_dev &&
           now.st_ino == destination.st_ino;
}

void clg_warn(const char *format, ...)
{
    if (!destination_is_unchanged())
        return;
    char line[1024] = "clgantt: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length++] = '\n';

    sigset_t raised;
    sigset_t previous;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &previous);
    if (write(STDERR_FILENO, line, length) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}
