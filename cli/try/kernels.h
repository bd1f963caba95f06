/* Examines the kernels that dominate a run, and turns what wins alone into changes to the program.
 */
#pragma once

#include "cli/try/experiment.h"
#include "cli/try/session.h"

/* Captures them in one more run, and adds their examinations to the model. `winners` gets what
 * clg_add_kernel_experiments needs, and the caller unrefs it. */
bool clg_examine_kernels(ClgTrySession *session, ClgModel *model, const char *only,
                         GArray **winners, GError **error);

void clg_add_kernel_experiments(GPtrArray *experiments, const ClgSummary *summary,
                                const GArray *winners, const char *only);
