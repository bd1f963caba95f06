/* Changes that a trace gives no ground to advise, and that only a trial can justify. */
#pragma once

#include "cli/try/expected-data.h"
#include "cli/try/experiment.h"

/* A queue for each thread, maps that do not fetch the old contents, and fills in
 * place of uploads. */
void clg_add_hunches(GPtrArray *experiments, const ClgSummary *summary,
                     const ClgExpectedData *data);
