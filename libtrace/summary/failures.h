/* The calls and commands that failed. A probe, such as asking for a type of device that is absent,
 * is no failure, unless the program found no way to go on. */
#pragma once

#include "libtrace/model/model.h"

/* Those of one function, line and error. */
typedef struct {
    ClgIndex call; /* the first */
    int32_t result;
    uint32_t count;
    bool of_command;       /* the enqueue succeeded, and its command failed later */
    const char *name;      /* of that command's kernel, or NULL */
    const char *build_log; /* the start of the first that was kept, or NULL */
} ClgFailure;

typedef struct {
    ClgFailure *groups; /* earliest first, since one failure often causes the next */
    uint32_t n_groups;
    uint32_t count; /* of calls and commands */
} ClgFailures;

/* The caller frees `groups`. */
ClgFailures clg_find_failures(const ClgModel *model, uint32_t n_failed_commands);

/* "clBuildProgram at solver.c:12 failed with CL_BUILD_PROGRAM_FAILURE" */
const char *clg_phrase_failure(const ClgModel *model, const ClgFailure *failure);
