/* Watches the processes of a spool from outside: the CPU use of each thread, and when each process
 * ended. What it sees goes into the spool too, so it survives this process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct ClgSampler ClgSampler;

ClgSampler *clg_sampler_new(const char *folder);
void clg_sampler_free(ClgSampler *sampler);

/* Samples if it is time to, or if forced. Returns the nanoseconds until it should be called again.
 */
int64_t clg_sampler_tick(ClgSampler *sampler, bool force);

/* Notes what only the parent of a process knows. `begin_ns` may be 0. */
void clg_sampler_note_child(ClgSampler *sampler, pid_t pid, int64_t begin_ns, int64_t end_ns,
                            int exit_status);
