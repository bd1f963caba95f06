/* Puts each device's readings on the host's timeline. */
#pragma once

#include "libtrace/model/model.h"

/* For each command, the time by which it was over, or CLG_NOT_COVERED. */
typedef struct {
    const ClgTime *proven_ns;
    const ClgTime *presumed_ns; /* if each blocking write returned only after its end */
} ClgEndBounds;

/* Before, complete commands hold the driver's raw readings; after, they meet the rules of model.h.
 * `timer_resolutions_ns` has a value for each device. */
void clg_align_clocks(ClgModel *model, ClgEndBounds ends, const uint32_t *timer_resolutions_ns);
