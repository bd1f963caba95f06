/* The changes that are tried on a replayed launch. Each function adds ClgKernelTrials. */
#pragma once

#include "libtrace/kernel/bench.h"

/* Times it even if its results differ. Returns its check. */
ClgLaunchCheck clg_try_edit(ClgBench *bench, ClgVariant variant, const char *change,
                            GArray *trials);

/* Build options, other devices and local sizes. The times of the last go to the model's last
 * examination. */
void clg_search_changes(ClgBench *bench, bool may_widen_floats, ClgModel *model, GArray *trials);
