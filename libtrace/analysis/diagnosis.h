/* From rules to findings. */
#pragma once

#include "libtrace/analysis/collector.h"

/* Runs every rule. Needs the split of wall time. `estimated` is as in ClgScene. Returns false if
 * cancelled. */
bool clg_diagnose(ClgAnalysis *analysis, const ClgGraph *graph, const uint8_t *estimated,
                  const ClgProgress *progress);

/* Completes an accepted candidate, whose saving and range are set: blame, commands and words.
 * `remark` is one more sentence of evidence, or NULL. */
void clg_finding_complete(const ClgScene *scene, const ClgRule *rule, ClgCandidate *candidate,
                          const char *remark);

/* Needs the gaps. */
void clg_finding_choose_typical(const ClgAnalysis *analysis, ClgFinding *finding);
