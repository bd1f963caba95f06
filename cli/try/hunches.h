/* Changes that a trace gives no ground to advise, and that only a trial can justify. */
#pragma once

#include "cli/try/expected-data.h"
#include "cli/try/experiment.h"

#define CLG_UNOPTIMIZED_BUILD "unoptimized-build"

/* A queue for each thread, optimized builds, maps that do not fetch the old contents, and fills in
 * place of uploads. */
void clg_add_hunches(GPtrArray *experiments, const ClgSummary *summary,
                     const ClgExpectedData *data);
