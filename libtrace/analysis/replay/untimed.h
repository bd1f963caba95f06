/* The run as it would have gone had nobody timed it. The accounts and the rules work on that, so
 * that they neither blame the program for the cost of timing nor promise to save it. */
#pragma once

#include "libtrace/analysis/graph/graph.h"
#include "libtrace/analysis/graph/timing-cost.h"

/* Replays the graph's model without `costs`. Each process keeps the order of its calls, but the
 * calls of different processes may change places. Then `*new_calls` is set to the new index of each
 * call, and otherwise to NULL. */
ClgModel *clg_replay_untimed(const ClgGraph *graph, const ClgTimingCost *costs,
                             ClgIndex **new_calls);
