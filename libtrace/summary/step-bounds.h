/* Where, among the calls of a thread, its loops and their steps begin and end. */
#pragma once

#include "libtrace/analysis/host/walk.h"

/* Positions in the calls of a ClgHostThread. */
typedef struct {
    uint32_t first;
    uint32_t past;
} ClgCallRun;

typedef struct ClgStepFinder ClgStepFinder;

ClgStepFinder *clg_step_finder_new(const ClgHost *host);
void clg_step_finder_set_thread(ClgStepFinder *finder, ClgIndex thread);
void clg_step_finder_free(ClgStepFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgStepFinder, clg_step_finder_free)

/* The outermost loops inside each of the ClgCallRuns `within`. For each loop, it returns a GArray
 * with a ClgCallRun for each time that the loop was entered. */
GPtrArray *clg_find_runs_of_loops(ClgStepFinder *finder, const GArray *within);

/* Divides the runs of one loop into a ClgCallRun for each step. Returns NULL if it has no steps. */
GArray *clg_divide_into_steps(ClgStepFinder *finder, const GArray *runs);
