/* What /proc tells of a thread of another process. Looking does not disturb it. */
#pragma once

#include "libtrace/model/kinds.h"
#include "libtrace/spool/task-id.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    ClgTaskId process;
    ClgTaskId thread;
    int schedule_fd; /* each is -1 while its file is not kept open */
    int system_call_fd;
    bool is_forbidden; /* ptrace's rules keep that one from being read */
} ClgThreadProbe;

/* Stays the same for as long as the thread does not run. */
typedef struct {
    int64_t cpu_ns;
    int64_t runnable_ns; /* grows when a wait for a core is over */
    int64_t n_turns;
} ClgThreadSchedule;

typedef struct {
    ClgThreadState state; /* CLG_THREAD_RUNNING also if it waits for a core */
    bool on_timer;        /* it sleeps for a set time, and for nothing else */
    uintptr_t sp;         /* these two are 0 unless it is blocked, and may be read */
    uintptr_t pc;
} ClgThreadSighting;

enum { CLG_THREAD_NAME_SIZE = 16 };

ClgThreadProbe clg_thread_probe_open(ClgTaskId process, pid_t listed);
void clg_thread_probe_close(ClgThreadProbe *probe);

/* All return false once the thread is gone. */
bool clg_thread_probe_schedule(ClgThreadProbe *probe, ClgThreadSchedule *schedule);
bool clg_thread_probe_look(ClgThreadProbe *probe, ClgThreadSighting *sighting);
bool clg_thread_probe_name(const ClgThreadProbe *probe, char name[CLG_THREAD_NAME_SIZE]);
