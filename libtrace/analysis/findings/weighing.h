/* Turns the end times of a replay's processes into a saving, and decides whether that is large
 * enough to report. */
#pragma once

#include "libtrace/analysis/base/results.h"
#include "libtrace/analysis/findings/interval.h"
#include "libtrace/analysis/graph/graph.h"
#include "libtrace/analysis/replay/fix.h"

/* For each process: the least that a fix must save it. Needs the split of time. */
ClgTime *clg_find_thresholds(const ClgAnalysis *analysis);

/* What the finding's processes gain from `before` to `after`, with the noise between two runs. Only
 * those count that gain `factor` times their threshold; 0 takes any gain. */
ClgInterval clg_weigh(const ClgModel *model, const ClgFinding *finding, const ClgTime *before,
                      const ClgTime *after, const ClgTime *thresholds, int factor);
