/* The recording of this process: its start, its spool file, trouble, fork and exit. */
#pragma once

#include "libtrace/spool/control.h"

#include <stdbool.h>
#include <stddef.h>

/* Marks a variable that the child of a fork finds as zeros again. The child shares none of its
 * parent's recording, and any lock may have been held by a thread that is gone. */
#define CLG_PER_PROCESS __attribute__((section("clg_per_process")))

typedef enum {
    CLG_SESSION_UNSTARTED,
    CLG_SESSION_RECORDING,
    CLG_SESSION_STOPPED,
} ClgSessionState;

typedef struct {
    _Atomic ClgSessionState state;
    ClgSpoolHeader *header;    /* for whoever has a writer */
    const ClgControl *control; /* likewise */
    _Atomic int64_t known_ns;  /* a time that has passed */
    bool host_only;
    bool sampled;
    bool reads_contents;
    int64_t begin_ns;
    _Alignas(64) _Atomic uint64_t n_calls; /* its low half is the id of the last */
} ClgSession;

extern ClgSession clg_session;

/* Starts recording, unless that was tried before, or this is a signal handler. */
void clg_session_start(void);

static inline bool clg_session_recording(void)
{
    if (clg_session.state == CLG_SESSION_UNSTARTED)
        clg_session_start();
    return clg_session.state == CLG_SESSION_RECORDING;
}

/* Whether commands are to be timed, which takes profiling queues and events. */
static inline bool clg_session_timing(void)
{
    return clg_session_recording() && !clg_session.host_only;
}

/* Says why, once, and stops recording. `error` is an errno, or 0. */
void clg_session_stop(const char *reason, int error);
void clg_session_count_lost_call(void);

/* A call was passed on unrecorded, though recording goes on. */
void clg_session_count_skipped_call(bool is_enqueue);

void clg_session_count_own_time(int64_t ns);

/* realloc, or calloc for NULL; stops recording when it fails. */
void *clg_session_allocate(void *block, size_t size);

/* Maps a part of the spool file; for an offset of 0, a new one. Stops recording when it fails. */
void *clg_session_map_chunk(int64_t *offset, size_t size);

/* Arranges for the last timestamps to be collected at exit. */
void clg_session_note_command(void);

/* For departure.c. Both are safe in a signal handler and after vfork, and keep errno. */
void clg_session_note_final_exit(int status);
void clg_session_count_departure(int change);
