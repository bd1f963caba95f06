#pragma once

#include "viewer/timeline/select.h"

/* How far from a thin slice the pointer may be. */
enum { CLG_REACH_PIXELS = 3 };

ClgItem clg_item_in_track(ClgRunId run, ClgIndex row, const ClgTrack *track, uint32_t position);

/* `track` may be NULL. */
ClgItem clg_nearest_item(const ClgRowPlace *place, const ClgTrack *track, ClgTime time,
                         ClgTime reach_ns);
