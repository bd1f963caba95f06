/* The state of the injected library in this process, and how it stops when it meets trouble. */
#pragma once

#include "libtrace/record/base/attributes.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The mode starts itself. The other rooms work in every state. */
typedef enum {
    CLG_UNSTARTED,
    CLG_RUNNING,
    CLG_STOPPED,
} ClgModeStage;

extern _Atomic ClgModeStage clg_state;

enum { CLG_STOP_REASON_SIZE = 256 };

/* The mode may point this at zeroed memory, to which clg_stop then copies its reason. */
extern char *_Atomic clg_stop_reason;

/* Says why, once, and stops the mode. `error` is an errno, or 0. */
void clg_stop(const char *reason, int error);

/* realloc, or calloc for NULL. It stops the mode when it fails. */
void *clg_allocate(void *block, size_t size);

/* Runs on loading. Another library's constructor may call OpenCL before that, so a mode calls it
 * too as it starts. */
void clg_process_set_up(void);

static inline pid_t clg_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* The text of an errno in English, whatever the program's locale. */
const char *clg_error_text(int error);

static inline int clg_disable_cancellation(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void clg_restore_cancellation(const int *state)
{
    pthread_setcancelstate(*state, NULL);
}

/* For the rest of a scope that uses files: pthread_cancel must not end the thread in our code. */
#define CLG_WITHOUT_CANCELLATION                                                                   \
    __attribute__((cleanup(clg_restore_cancellation), unused)) int cancel_state =                  \
        clg_disable_cancellation()
