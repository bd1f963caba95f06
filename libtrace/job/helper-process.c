#include "libtrace/job/helper-process.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { NS_PER_S = 1000000000 };

void clg_signals_block(sigset_t *previous)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, previous);
}

siginfo_t clg_signals_take_one_of(const sigset_t *set, int64_t ns)
{
    siginfo_t info;
    if (sigtimedwait(set, &info, &(struct timespec){ns / NS_PER_S, ns % NS_PER_S}) < 0)
        info.si_signo = 0;
    return info;
}

siginfo_t clg_signals_take(int64_t ns)
{
    sigset_t all;
    sigfillset(&all);
    return clg_signals_take_one_of(&all, ns);
}

bool clg_signal_is_pending(int number)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, number);
}

void clg_helper_take_name(const char *name)
{
    g_autofree char *words = NULL;
    gsize size = 0;
    prctl(PR_SET_NAME, name);
    if (g_file_get_contents("/proc/self/cmdline", &words, &size, NULL) && size > 0 &&
        strcmp(words, program_invocation_name) == 0) {
        memset(program_invocation_name, 0, size);
        g_strlcpy(program_invocation_name, name, size);
    }
}

/* The listing's own descriptor is among them, so they are closed after it. */
void clg_helper_close_above(int last_kept)
{
    g_autoptr(GArray) open_ones = g_array_new(FALSE, FALSE, sizeof(int));
    GDir *listing = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        int fd = (int)g_ascii_strtoll(name, NULL, 10);
        if (fd > last_kept)
            g_array_append_val(open_ones, fd);
    }
    g_clear_pointer(&listing, g_dir_close);
    for (guint i = 0; i < open_ones->len; i++)
        close(g_array_index(open_ones, int, i));
}

void clg_helper_close_descriptors(int last_kept)
{
    int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    clg_helper_close_above(last_kept);
}
