/* Any number of durations, for their exact percentiles. Only short ones can come in millions, so
 * those are counted by length instead of being listed. All zeros is an empty set. */
#pragma once

#include "libtrace/model/model.h"

enum { CLG_SHORT_DURATIONS = 32768 }; /* the lengths in nanoseconds that can be counted */

typedef struct {
    uint32_t count;
    uint32_t *of_length; /* NULL until the list is as long as this table would be */
    ClgTime *listed;
    uint32_t n_listed;
} ClgDurations;

void clg_durations_clear(ClgDurations *durations);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgDurations, clg_durations_clear)

void clg_durations_list(ClgDurations *durations, ClgTime ns);

/* The duration is not negative. */
static inline void clg_durations_add(ClgDurations *durations, ClgTime ns)
{
    durations->count++;
    if (durations->of_length != NULL && (uint64_t)ns < CLG_SHORT_DURATIONS)
        durations->of_length[ns]++;
    else
        clg_durations_list(durations, ns);
}

/* The functions below need a set that is not empty. */

/* By nearest rank: 0 gives the least, and 50 the lower median. */
ClgTime clg_durations_percentile(ClgDurations *durations, uint32_t percent);

double clg_durations_mean(const ClgDurations *durations);
double clg_durations_deviation(const ClgDurations *durations, double mean_ns);
