/* What each call and command of a trace took only because it was recorded and timed.
 *
 * The recorder measured its own time. The driver's time in an enqueue call follows from how long it
 * took to read the device's clock in this trace. Only what a timestamp costs the device itself
 * comes from drivers/traits.c. */
#pragma once

#include "libtrace/analysis/base/support.h"

typedef struct {
    int32_t before_ns;  /* between the thread's previous call and this one */
    int32_t call_ns;    /* inside the call */
    int32_t launch_ns;  /* from the call's beginning to its command's start; may be negative */
    int32_t command_ns; /* in the command's reading */
    int32_t return_ns;  /* from the end of the command to the return of a call that blocked */
} ClgTimingCost;

/* One for each call; NULL if they add up to too little to change any answer. */
ClgTimingCost *clg_find_timing_costs(const ClgModel *model);

/* A command's length without what its event added to the reading. */
static inline ClgTime clg_length_without(ClgTime reading_ns, ClgTime added_ns)
{
    return MAX(reading_ns / 8, reading_ns - added_ns);
}
