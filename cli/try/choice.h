/* Picks the changes that are worth trying. */
#pragma once

#include "cli/try/expected-data.h"
#include "cli/try/experiment.h"

/* The experiments for the summary's findings come first, then hunches, and then the best for faults
 * that only the eager analysis has. They point into both. `only` is a rule's name, or NULL. */
GPtrArray *clg_choose_experiments(const ClgSummary *summary, const ClgAnalysis *eager,
                                  const ClgExpectedData *data, const char *only);
