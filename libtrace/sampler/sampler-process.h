/* Runs the sampler in a process of its own. It reads memory and files that change under it, through
 * libdw, so it may crash, hang or run out of memory; all that is lost then is its samples. */
#pragma once

#include "libtrace/sampler/sampler.h"

typedef struct {
    const char *folder;
    pid_t pid;    /* or -1 */
    int lifeline; /* a pipe that closes when it ends */
} ClgSamplerProcess;

/* The caller must have one thread, and keep `folder`. The sampler dies with the caller, whom it
 * sends no SIGCHLD, and `waitpid(-1)` does not see it. */
ClgSamplerProcess clg_sampler_process_start(const char *folder, ClgLaunched launched);

/* Has it take its last samples, or kills it if it does not within two seconds. The spool gets a
 * note if it failed. */
void clg_sampler_process_stop(ClgSamplerProcess *sampler);
