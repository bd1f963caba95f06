/* Runs a trace again with changes.
 *
 * Calls and commands are visited in the order in which they really happened, which every edge
 * respects. Each keeps its real distance from its gate, and from anything else the real distance
 * or the device's usual latency, whichever is less. So with no change every time comes out as it
 * was, and where a change makes another edge decide, the latency is one learnt from this trace. */
#pragma once

#include "libtrace/analysis/graph/graph.h"
#include "libtrace/analysis/graph/storage.h"
#include "libtrace/analysis/replay/fix.h"

/* Returns when each process would have ended. Also fills the spans of `timeline`, unless NULL. */
ClgTime *clg_replay_run(const ClgGraph *graph, const ClgStorage *storage, const ClgChanges *changes,
                        ClgReplay *timeline);

/* Processes whose lives overlap run side by side, so that their gains do not add up. */
typedef struct {
    ClgTime real_end_ns;
    ClgTime gain_ns;
    ClgTime largest_gain_ns; /* of one process */
    ClgIndex gained_most;
} ClgProcessGroup;

/* Groups some processes, in order of time, with what each group gains from `before` to `after`. */
GArray *clg_group_processes(const ClgModel *model, const ClgIndex *processes, uint32_t count,
                            const ClgTime *before, const ClgTime *after);
