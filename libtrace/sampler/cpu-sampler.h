/* Samples how much CPU time each thread of one process has used, and how long it has waited for a
 * core. */
#pragma once

#include "libtrace/sampler/sample-file.h"

typedef struct ClgCpuSampler ClgCpuSampler;

ClgCpuSampler *clg_cpu_sampler_new(ClgTaskId process, int64_t begin_ns, ClgSampleFile *file);
void clg_cpu_sampler_free(ClgCpuSampler *sampler);

/* Samples the given threads, and forgets all others. */
void clg_cpu_sampler_tick(ClgCpuSampler *sampler, const pid_t *tids, guint count, bool with_names);

/* Makes it write each thread's name and a sample again. */
void clg_cpu_sampler_forget(ClgCpuSampler *sampler);
