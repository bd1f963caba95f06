/* What the samples say about a thread's use of the CPU. */
#pragma once

#include "libtrace/analysis/analysis.h"

/* The share of a span, 0 to 1, in which the thread ran; negative if it has no samples. */
double clg_cpu_share(const ClgModel *model, ClgIndex thread, ClgSpan span);
