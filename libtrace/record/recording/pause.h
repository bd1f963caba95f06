/* Whether this moment is one to record, by the spool's control. In a pause the recorder only keeps
 * track of objects, and collects the times of commands from before. */
#pragma once

#include "libtrace/record/recording/session.h"

/* Reads the clock, which is needed only while a time in the control is still to come. */
bool clg_pause_check_clock(void);

static inline bool clg_is_paused(void)
{
    if (clg_state != CLG_RUNNING)
        return false;
    const ClgControl *control = clg_session.control;
    int64_t known_ns = atomic_load_explicit(&clg_session.known_ns, memory_order_relaxed);
    int64_t from_ns = control->from_ns;
    int64_t until_ns = control->until_ns;
    if (until_ns == CLG_NEVER && from_ns <= known_ns)
        return false;
    return from_ns == CLG_NEVER || until_ns <= known_ns || clg_pause_check_clock();
}
