/* Watches the processes of a spool from outside: the CPU use and the stack of each thread, when
 * each process stood still, and how it ended. All that it sees goes into files of its own in the
 * spool, and it can write to no other. sampler-process.h runs it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct ClgSampler ClgSampler;

/* A process that is about to start, and is sampled from then on in case it will use OpenCL. */
typedef struct {
    pid_t pid; /* or 0 for none */
    bool wants_stacks;
} ClgLaunched;

ClgSampler *clg_sampler_new(const char *folder, ClgLaunched launched);

/* Does what is due. Returns the nanoseconds until it should be called again. SIGCONT must be
 * blocked, and left for this to take. */
int64_t clg_sampler_tick(ClgSampler *sampler);

/* Takes the last samples, and frees the sampler. */
void clg_sampler_finish(ClgSampler *sampler);
