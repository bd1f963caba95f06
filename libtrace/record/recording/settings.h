/* What the user has asked of the recorder. */
#pragma once

#include "libtrace/spool/variables.h"

#include <limits.h>
#include <sys/types.h>

typedef struct {
    int64_t begin_ns; /* when the process was loaded or forked */
    bool host_only;
    bool sampled;
    bool no_contents;
    bool no_host_samples;
    bool sees_departures; /* a preloaded recorder is passed _exit and exec, and a layer is not */
    ClgSchedule schedule;
    ClgRefusal refusal;   /* of the schedule; empty if that is sound */
    char *record_spool;   /* NULL under a bare preload */
    long seccomp_filters; /* on loading, under a bare preload */
    pid_t sampler;        /* the one to admit, or 0 */
    bool was_forked;
    char *output;
    char folder[PATH_MAX];
} ClgSettings;

/* They are read once, on loading: the program may later change its environment and its folder. */
const ClgSettings *clg_settings(void);
