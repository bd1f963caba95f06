/* Measures the time that the recorder takes inside the program: all of a call but the driver's
 * answer to the program. Reading the clock for each would be a good part of that time, so one call
 * in 32 is timed and counts 32-fold. Slow work is timed every time, and counts once. */
#pragma once

#include "libtrace/record/attributes.h"

#include <stdint.h>

/* Times one call. */
typedef struct {
    uint32_t weight; /* how many calls it stands for; 0 if it is not timed */
    int64_t resumed_ns;
} ClgStopwatch;

extern CLG_THREAD_LOCAL uint32_t clg_calls_until_timed;

void clg_stopwatch_start_timed(ClgStopwatch *watch);

static inline void clg_stopwatch_start(ClgStopwatch *watch)
{
    if (clg_calls_until_timed > 0)
        clg_calls_until_timed--;
    else
        clg_stopwatch_start_timed(watch);
}

/* Adds the time since it was resumed to the process's count in the spool. */
void clg_stopwatch_charge(ClgStopwatch *watch);

static inline void clg_stopwatch_pause(ClgStopwatch *watch)
{
    if (watch->weight != 0)
        clg_stopwatch_charge(watch);
}

/* Times the rest of the call, whether or not it was in the sample. */
void clg_stopwatch_time_in_full(ClgStopwatch *watch);
