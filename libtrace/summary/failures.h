/* The calls and commands that failed.
 *
 * Programs also make calls to test for features. Such a query, as for a type of device that is
 * absent, is left out unless the program then gave up. A build that it got past is listed as a
 * probe, and does not count. */
#pragma once

#include "libtrace/model/model.h"

/* The failures that have the same function, line and error. */
typedef struct {
    ClgIndex call; /* the first */
    int32_t result;
    uint32_t count;
    bool of_command; /* the enqueue succeeded, and its command failed later */
    bool is_probe;
    const char *name;      /* of that command's kernel, or NULL */
    const char *build_log; /* the start of the first that was kept, or NULL */
} ClgFailure;

typedef struct {
    ClgFailure *groups; /* earliest first, since one failure often causes the next; probes last */
    uint32_t n_groups;
    uint32_t n_probes; /* among the groups */
    uint32_t count;    /* of calls and commands, without probes */
} ClgFailures;

static inline bool clg_ended_with_error(const ClgProcess *process)
{
    return process->exit_status != 0 && process->exit_status != CLG_NO_VALUE;
}

/* Finds the failures of the calls that began before `until_ns`. The caller frees `groups`. */
ClgFailures clg_find_failures(const ClgModel *model, ClgTime until_ns);

/* "clBuildProgram at solver.c:12 failed with CL_BUILD_PROGRAM_FAILURE" */
const char *clg_phrase_failure(const ClgModel *model, const ClgFailure *failure);
