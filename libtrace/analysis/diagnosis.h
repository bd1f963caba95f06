/* Runs the rules, and turns what they collect into findings. */
#pragma once

#include "libtrace/analysis/graph/graph.h"
#include "libtrace/model/progress.h"

/* Runs every rule. Needs the split of wall time. `estimated` is as in ClgScene. Returns false if
 * cancelled. */
bool clg_diagnose(ClgAnalysis *analysis, const ClgGraph *graph, const uint8_t *estimated,
                  const ClgProgress *progress);
