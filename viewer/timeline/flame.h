/* What a thread did, as slices to draw. They are found for each view afresh, as there could be many
 * more of them than calls. */
#pragma once

#include "viewer/timeline/lanes.h"

typedef struct {
    ClgSpan span;
    ClgIndex function; /* in the trace's `functions`, or CLG_NONE */
    ClgIndex stack;    /* one that was seen in it, or CLG_NONE */
    ClgDoing doing;
} ClgHostSlice;

/* ClgHostSlices that tile a span, with innermost functions. Where there are too many, each
 * `cell_ns` gets what the thread did in its middle. */
GArray *clg_flame_probe(const ClgTrace *trace, ClgIndex thread, ClgSpan span, ClgTime cell_ns);

/* The slices of one level of a row of functions, or of a row of states. A row with too few levels
 * shows the innermost function on its last. */
GArray *clg_flame_level(const ClgTrace *trace, const ClgRow *row, const GArray *probed,
                        uint32_t level, uint32_t n_levels);

static inline uint32_t clg_flame_level_of(const ClgTrace *trace, const ClgRow *row,
                                          ClgIndex function, uint32_t n_levels)
{
    uint32_t depth = trace->functions->nodes[function].depth;
    return MIN(depth - MIN(depth, row->first_depth), n_levels - 1);
}
