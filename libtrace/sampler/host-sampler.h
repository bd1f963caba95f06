/* Samples the state and the stack of each thread of one process, with no signal and no stop. */
#pragma once

#include "libtrace/sampler/sample-file.h"

typedef struct ClgHostSampler ClgHostSampler;

/* Ticks are on average no further apart than this. */
enum { CLG_LONGEST_HOST_PERIOD_NS = 100000000 };

ClgHostSampler *clg_host_sampler_new(ClgTaskId process, ClgSampleFile *file);

/* Ends the samples of all threads, and frees the sampler. */
void clg_host_sampler_finish(ClgHostSampler *sampler);

/* The header tells of Python and of the driver's threads, and changes as the process runs. */
void clg_host_sampler_attach(ClgHostSampler *sampler, const ClgSpoolHeader *header);

/* Samples these threads from now on, except the driver's. Also notes that the samples so far hold
 * up to the last tick, which is all that a reader knows if the sampler then dies. */
void clg_host_sampler_watch(ClgHostSampler *sampler, const pid_t *tids, guint count);

void clg_host_sampler_tick(ClgHostSampler *sampler);

/* Makes it write again what it has written, also of threads that have not run since. */
void clg_host_sampler_forget(ClgHostSampler *sampler);
