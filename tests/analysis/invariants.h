/* What is true of the figures of every trace, and of every window of one. The list is the table at
 * the end of invariants.c. That all front ends show these same figures is the subject of the two
 * files called test_agreement.py. */
#pragma once

#include "libtrace/summary/summary.h"

typedef enum {
    TIMES_ARE_POSSIBLE,
    TIMES_ARE_SPOILT, /* a made-up trace, in which only the arithmetic can be expected to hold */
} Times;

/* These return a line for each invariant that does not hold, or an empty string. */
char *invariants_of_summary(const ClgSummary *summary, Times times);

/* The whole trace, windows that tile it, and its steady part. */
char *invariants_of_trace(const ClgModel *model, Times times);
