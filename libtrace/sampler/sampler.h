/* Watches the processes of a spool from outside: the CPU use and the stack of each thread, when
 * each process stood still, and how it ended. What it sees goes into the spool too, so it survives
 * this process.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct ClgSampler ClgSampler;

ClgSampler *clg_sampler_new(const char *folder);

/* Looks for stops, and samples if it is time to. Returns the nanoseconds until it should be called
 * again; an earlier call is of use when a process is known to have stopped or gone on. */
int64_t clg_sampler_tick(ClgSampler *sampler);

/* Whether the recording's duration has passed, so that its trace is to be written now. */
bool clg_sampler_is_done(const ClgSampler *sampler);

/* Takes the last samples, ends a recording that is done, and frees the sampler. `command_status` is
 * that of the command that `record` ran, or -1. */
void clg_sampler_finish(ClgSampler *sampler, int command_status);

/* Notes what only the parent of a process knows. `begin_ns` may be 0. */
void clg_sampler_note_child(ClgSampler *sampler, pid_t pid, int64_t begin_ns, int64_t end_ns,
                            int exit_status);

/* Notes that our process group has just been told to go on. If it was stopped, so was the sampler,
 * which is last known to have run at `awake_ns`. */
void clg_sampler_note_group_continued(ClgSampler *sampler, int64_t awake_ns);
