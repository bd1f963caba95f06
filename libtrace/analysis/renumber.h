/* Carries the results for a model whose calls were sorted anew over to the model it came from. */
#pragma once

#include "libtrace/analysis/base/results.h"

/* `analysis->model` is the sorted one, and `new_calls` has its index for each call of `original`.
 */
void clg_analysis_renumber(ClgAnalysis *analysis, const ClgModel *original,
                           const ClgIndex *new_calls);
