/* Simulated programs on a timeline of 1230x600, which leaves 1000 pixels for time. */
#pragma once

#include "tests/analysis/simulator.h"
#include "viewer/timeline/select.h"

enum { SCENE_WAIT_LINE = 20, SCENE_KERNEL_NS = 30000 };

/* A long start-up, then `count` kernels with a wait after each. */
ClgModel *scene_waits_in_loop(uint32_t count);

/* One process for each rank, with one kernel that takes rank + 1 milliseconds. */
ClgModel *scene_ranks(uint32_t count);

/* Kernels and transfers of random lengths on an out-of-order queue and an in-order one. */
ClgModel *scene_random(guint32 seed);

/* Takes the model. */
ClgTimeline *scene_show(ClgModel *model);

static inline ClgLanes *scene_lanes(const ClgTimeline *timeline)
{
    return timeline->runs[CLG_RUN_FIRST].lanes;
}

/* The first row of a kind. */
ClgIndex scene_row(const ClgTimeline *timeline, ClgRowKind kind);
