/* Where the kernel has Yama, a process's memory can be read only by its ancestors and by one
 * process that it names. The sampler is no ancestor of the program, so the program names it. A
 * program that later names another process, as MPI libraries and crash handlers do, has its way. */
#pragma once

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/types.h>

#define CLG_SAMPLER_VARIABLE "CLGANTT_SAMPLER" /* set by `record`, only where there is Yama */

/* The sampler's pid, or 0 if there is no need. */
static inline pid_t clg_sampler_to_admit(void)
{
    const char *value = getenv(CLG_SAMPLER_VARIABLE);
    return value != NULL ? (pid_t)strtol(value, NULL, 10) : 0;
}

/* This outlasts an exec, but a forked child must do it again. */
static inline void clg_admit_sampler(pid_t sampler)
{
    if (sampler > 0)
        prctl(PR_SET_PTRACER, (unsigned long)sampler, 0, 0, 0);
}
