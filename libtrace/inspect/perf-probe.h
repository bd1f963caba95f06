/* Has the kernel copy a running thread's registers and stack, once for each request. A timer that
 * ran all the time would have to be set anew at each of the thread's waits, which slows them. */
#pragma once

#include "libtrace/inspect/native-stack.h"

typedef struct ClgPerfProbe ClgPerfProbe;

/* Returns NULL with errno set: EACCES or EPERM where perf events are forbidden, and EMFILE if
 * descriptors or locked memory have run out, so that another probe must be closed first. */
ClgPerfProbe *clg_perf_probe_open(pid_t tid);
void clg_perf_probe_close(ClgPerfProbe *probe);

/* The copy is made when the thread has run a little longer. */
void clg_perf_probe_request(ClgPerfProbe *probe);

/* Returns false if no copy has come since the last call. Its stack lasts until any probe's next. */
bool clg_perf_probe_take(ClgPerfProbe *probe, ClgStackCopy *copy, int64_t *at_ns);
