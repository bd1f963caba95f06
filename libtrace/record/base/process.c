#include "libtrace/record/base/process.h"

#include "libtrace/record/base/warning.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

CLG_PER_PROCESS _Atomic ClgModeStage clg_state;
CLG_PER_PROCESS char *_Atomic clg_stop_reason;

extern char __start_clg_per_process[], __stop_clg_per_process[];

/* glibc allocates nothing for the C locale. */
const char *clg_error_text(int error)
{
    return strerror_l(error, newlocale(LC_ALL_MASK, "C", NULL));
}

void clg_stop(const char *reason, int error)
{
    if (atomic_exchange(&clg_state, CLG_STOPPED) == CLG_STOPPED)
        return;
    char text[CLG_STOP_REASON_SIZE];
    snprintf(text, sizeof text, "%s%s%s", reason, error != 0 ? ": " : "",
             error != 0 ? clg_error_text(error) : "");
    if (clg_stop_reason != NULL)
        memcpy(clg_stop_reason, text, strlen(text));
    clg_warn("%s; the program runs on unrecorded", text);
}

void *clg_allocate(void *block, size_t size)
{
    void *allocated = block == NULL ? calloc(1, size) : realloc(block, size);
    if (allocated == NULL)
        clg_stop("out of memory", 0);
    return allocated;
}

static void forget_parent(void)
{
    for (volatile char *at = __start_clg_per_process; at < __stop_clg_per_process; at++)
        *at = 0;
}

static void set_up(void)
{
    int saved_errno = errno;
    clg_warning_note_destination();
    pthread_atfork(NULL, NULL, forget_parent);
    errno = saved_errno;
}

__attribute__((constructor)) void clg_process_set_up(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
}
