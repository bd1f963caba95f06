/* Restores the order of a model's calls, after the times of whole processes have been moved. */
#pragma once

#include "libtrace/model/model.h"

/* Renumbers calls and commands, and all that refers to them. The calls of each process must be in
 * order already. Returns the new index of each call. */
ClgIndex *clg_model_sort_calls(ClgModel *model);
