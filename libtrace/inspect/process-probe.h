/* What the kernel tells of a process that need not be our child. */
#pragma once

#include "libtrace/spool/task-id.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* The descriptors keep naming this process when its pid has gone to another. */
typedef struct {
    int stat_fd;
    int pid_fd;
    clockid_t cpu_clock;
} ClgProcessProbe;

/* The process that has this pid in this pid namespace, where 0 stands for ours. */
ClgTaskId clg_find_process(uint64_t pid_namespace, pid_t pid);

/* A process that is gone or hidden, or one too many, gives a probe that knows nothing. */
ClgProcessProbe clg_probe_open(ClgTaskId process);
void clg_probe_close(ClgProcessProbe *probe);

/* Whether a signal or a debugger holds the main thread. */
bool clg_probe_is_stopped(const ClgProcessProbe *probe);

/* The CPU time of all its threads, or 0. */
int64_t clg_probe_cpu_ns(const ClgProcessProbe *probe);

/* The status as a shell gives it, or -1 if the process lives or its status cannot be had. */
int clg_probe_exit_status(const ClgProcessProbe *probe);

/* From a status as `wait` gives it: 128 + N for signal N. */
int clg_shell_status(int wait_status);
