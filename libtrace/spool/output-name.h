/* The name of a trace, for `record` and the bare preload alike. Needs only libc. */
#pragma once

#include <sys/types.h>

#define CLG_DEFAULT_OUTPUT "clgantt-%p.db"

/* The rank that Open MPI, MPICH or Slurm gave this process, or -1. */
int clg_rank_from_environment(void);

/* Expands %p, %h, %r (0 without a rank) and %%. The caller frees the result; NULL if memory ran
 * out. */
char *clg_output_name_expand(const char *pattern, pid_t pid);
