/* The local sizes that are worth trying for a launch. */
#pragma once

#include "libtrace/kernel/replay/orders.h"

/* ClgVariants of the first edition, the most telling first, without the captured size. */
GArray *clg_list_local_sizes(const ClgSavedLaunch *launch, const ClgKernelLimits *limits);
