/* How far the real saving may lie from the replayed one. */
#pragma once

#include "libtrace/analysis/base/support.h"

/* Reasons for a wide range, which the evidence then gives in words. */
typedef enum {
    CLG_DOUBT_ENQUEUES = 1 << 0,  /* enqueues may set the loop's pace */
    CLG_DOUBT_OVERLAP = 1 << 1,   /* the driver was never seen to overlap */
    CLG_DOUBT_PACING = 1 << 2,    /* the program may sleep to keep a pace */
    CLG_DOUBT_FIRST_USE = 1 << 3, /* the driver would then stall at the first use of host data */
} ClgDoubts;

typedef struct {
    ClgTime saving_ns;
    ClgTime low_ns;
    ClgTime high_ns;
    unsigned doubts; /* ClgDoubts */
} ClgRange;

static inline void clg_range_widen(ClgRange *range, ClgTime below_ns, ClgTime above_ns)
{
    range->low_ns = MAX(0, range->low_ns - MAX(0, below_ns));
    clg_time_add(&range->high_ns, MAX(0, above_ns));
}

/* By shares of the saving. */
static inline void clg_range_widen_by(ClgRange *range, double below, double above)
{
    clg_range_widen(range, clg_time_scale(range->saving_ns, below),
                    clg_time_scale(range->saving_ns, above));
}

/* The fix may gain nothing. */
static inline void clg_range_doubt(ClgRange *range, ClgDoubts doubt)
{
    range->low_ns = 0;
    range->doubts |= doubt;
}
