/* Turns the remedies of a finding into experiments. */
#pragma once

#include "cli/try/experiment.h"

/* Adds one for the finding's fix, or one for each of its options; and perhaps a smaller change
 * to fall back on. What cannot be applied from
 * outside has no patches, and the reason as its remark. */
void clg_add_experiments_of_finding(GPtrArray *experiments, const ClgSummary *summary,
                                    const ClgFinding *finding);
