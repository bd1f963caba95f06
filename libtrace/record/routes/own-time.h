/* Measures the time that this library takes inside the program: all of a call but the driver's
 * answer to the program. Reading the clock for each would be a good part of that time, so one call
 * in 32 is timed and counts 32-fold. Slow work is timed every time, and counts once. */
#pragma once

#include "libtrace/record/base/attributes.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Times one call. */
typedef struct {
    uint32_t weight; /* how many calls it stands for; 0 if it is not timed */
    bool is_started;
    int64_t resumed_ns;
} ClgStopwatch;

/* Where the time is added up. A mode that starts stopwatches sets it. */
extern _Atomic int64_t *_Atomic clg_own_time_total;

extern CLG_THREAD_LOCAL uint32_t clg_calls_until_timed;

void clg_stopwatch_start_timed(ClgStopwatch *watch);

static inline void clg_stopwatch_start(ClgStopwatch *watch)
{
    watch->is_started = true;
    if (clg_calls_until_timed > 0)
        clg_calls_until_timed--;
    else
        clg_stopwatch_start_timed(watch);
}

/* Adds the time since it was resumed to the total. */
void clg_stopwatch_charge(ClgStopwatch *watch);

static inline void clg_stopwatch_pause(ClgStopwatch *watch)
{
    if (watch->weight != 0)
        clg_stopwatch_charge(watch);
}

/* The call does not count, but for slow work in it. */
static inline void clg_stopwatch_drop(ClgStopwatch *watch)
{
    watch->weight = 0;
}

/* Times the rest of the call, if the stopwatch was started, even if it is not in the sample. */
void clg_stopwatch_time_in_full(ClgStopwatch *watch);
