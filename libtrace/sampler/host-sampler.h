/* Samples the state and the stack of each thread of one process, with no signal and no stop. */
#pragma once

#include "libtrace/sampler/sample-file.h"

typedef struct ClgHostSampler ClgHostSampler;

/* `header` is the process's own, which changes as it runs. */
ClgHostSampler *clg_host_sampler_new(const ClgSpoolHeader *header, ClgSampleFile *file);

/* Ends the samples of all threads, and frees the sampler. */
void clg_host_sampler_finish(ClgHostSampler *sampler);

/* Samples the thread from now on, unless it is the driver's. */
void clg_host_sampler_watch(ClgHostSampler *sampler, pid_t tid);

void clg_host_sampler_tick(ClgHostSampler *sampler);

/* Makes it write again what it has written, also of threads that have not run since. */
void clg_host_sampler_forget(ClgHostSampler *sampler);
