/* How far the real saving may lie from the replayed one. */
#pragma once

#include "libtrace/analysis/base/support.h"

/* Reasons for a wide interval, which the evidence then gives in words. */
typedef enum {
    CLG_DOUBT_OVERLAP = 1 << 0,   /* the driver was never seen to overlap */
    CLG_DOUBT_FIRST_USE = 1 << 1, /* the driver would then stall at the first use of host data */
    CLG_DOUBT_GAIN = 1 << 2,      /* so wide that no saving is given: the finding becomes a lead */
} ClgDoubts;

typedef struct {
    ClgTime saving_ns;
    ClgTime low_ns;
    ClgTime high_ns;
    unsigned doubts; /* ClgDoubts */
} ClgInterval;

static inline void clg_interval_widen(ClgInterval *interval, ClgTime below_ns, ClgTime above_ns)
{
    interval->low_ns = MAX(0, interval->low_ns - MAX(0, below_ns));
    clg_time_add(&interval->high_ns, MAX(0, above_ns));
}

/* By shares of the saving. */
static inline void clg_interval_widen_by(ClgInterval *interval, double below, double above)
{
    clg_interval_widen(interval, clg_time_scale(interval->saving_ns, below),
                       clg_time_scale(interval->saving_ns, above));
}

/* The fix may gain nothing. */
static inline void clg_interval_doubt(ClgInterval *interval, ClgDoubts doubt)
{
    interval->low_ns = 0;
    interval->doubts |= doubt;
}
