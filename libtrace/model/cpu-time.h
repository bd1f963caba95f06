/* What the samples say about a thread's use of the CPU between any two moments. */
#pragma once

#include "libtrace/model/model.h"

/* The samples of one thread, by binary search. */
const ClgCpuSample *clg_cpu_samples_of(const ClgModel *model, ClgIndex thread, uint32_t *count);

/* The thread's counters at a moment. They stand still after its last sample.
 * `count` is at least 1. */
ClgCpuSample clg_cpu_sample_at(const ClgCpuSample *samples, uint32_t count, ClgTime at_ns);

/* The CPU time that a thread used in a span, or CLG_NO_TIME if it has no samples. */
ClgTime clg_cpu_time(const ClgModel *model, ClgIndex thread, ClgSpan span);

/* The same as a share of the span, 0 to 1; negative if it is unknown or the span is empty. */
double clg_cpu_share(const ClgModel *model, ClgIndex thread, ClgSpan span);
