/* What the samples say about a thread's use of the CPU. */
#pragma once

#include "libtrace/analysis/support.h"

/* Samples are too coarse to judge a shorter span well. */
#define CLG_SHORTEST_SAMPLED (40 * CLG_MILLISECOND)

/* The share of a span, 0 to 1, in which the thread ran; negative if it has no samples. */
double clg_cpu_share(const ClgModel *model, ClgIndex thread, ClgSpan span);
