/* Puts each device's readings on the host's timeline. */
#pragma once

#include "libtrace/model/model.h"

/* Before, complete commands hold the driver's raw readings; after, they meet the rules of model.h.
 * `covered_ns` has for each command the time by which it was over, or INT64_MAX.
 * `timer_resolutions_ns` has a value for each device. */
void clg_align_clocks(ClgModel *model, const ClgTime *covered_ns,
                      const uint32_t *timer_resolutions_ns);
