/* The recording of this process, and its file in the spool. */
#pragma once

#include "libtrace/record/base/process.h"
#include "libtrace/spool/control.h"

#include <stdbool.h>

/* Filled in by the time that clg_state is CLG_RUNNING. */
typedef struct {
    ClgSpoolHeader *header;
    const ClgControl *control;
    _Atomic int64_t known_ns;       /* a time that has passed */
    const char *folder_for_modules; /* the spool, if its reader sees other files; else NULL */
    bool host_only;
    bool sampled;
    bool reads_contents;
    int64_t begin_ns;
    _Alignas(64) _Atomic uint64_t n_calls; /* its low half is the id of the last */
    _Atomic int64_t last_call_ns;          /* when that began */
} ClgSession;

extern ClgSession clg_session;

/* Creates the spool and starts recording, or stops it for good. Does nothing the second time. */
void clg_session_open(void);

/* Counts a call that should have been recorded and was not. Safe in a signal handler. */
void clg_session_count_unrecorded(bool is_enqueue);

/* Maps a part of the spool file; for an offset of 0, a new one. Stops recording when it fails. */
void *clg_session_map_chunk(int64_t *offset, size_t size);

/* How many calls have begun, on any thread. */
static inline uint64_t clg_count_calls(void)
{
    return atomic_load_explicit(&clg_session.n_calls, memory_order_relaxed);
}

/* That count as it was when a call had begun. */
static inline uint64_t clg_number_of_call(ClgSpoolId id)
{
    uint64_t count = clg_count_calls();
    return count - (ClgSpoolId)((ClgSpoolId)count - id);
}
