/* Finds the times in which a signal or a debugger held one process. */
#pragma once

#include "libtrace/inspect/process-probe.h"
#include "libtrace/sampler/sample-file.h"

typedef struct {
    const ClgProcessProbe *probe;
    ClgSampleFile *file;
    int64_t looked_ns;  /* at first, when the process began */
    int64_t cpu_ns;     /* at that look */
    ClgStopRecord stop; /* the one that it is in, if `first_seen_ns` is set */
} ClgStopWatch;

/* Returns whether a stop has begun or ended. `was_continued` says that the sampler itself has had
 * SIGCONT since its last look, as when a batch system suspends all processes of a job. */
bool clg_stop_watch_look(ClgStopWatch *watch, bool was_continued);

/* Writes down the stop that the process is in, if any. */
void clg_stop_watch_end(ClgStopWatch *watch, int64_t now_ns);
