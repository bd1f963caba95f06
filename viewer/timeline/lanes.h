/* The rows that show one run, real or replayed. Those of a replay visit every command, so build
 * them off the main thread. Afterwards they never change, and threads may share them. */
#pragma once

#include "viewer/timeline/trace.h"

/* The comment says what ClgRow.subject is. */
typedef enum {
    CLG_ROW_PROCESS,       /* a process */
    CLG_ROW_FINDING,       /* a finding */
    CLG_ROW_STEPS,         /* a loop */
    CLG_ROW_CALLS,         /* a thread */
    CLG_ROW_RANGES,        /* a thread */
    CLG_ROW_FUNCTIONS,     /* a thread */
    CLG_ROW_STATE,         /* a thread */
    CLG_ROW_CPU,           /* a thread */
    CLG_ROW_OTHER_THREADS, /* a process */
    CLG_ROW_DEVICE,        /* a device */
    CLG_ROW_QUEUE,         /* a queue */
    CLG_ROW_MEMORY,        /* a process */
    CLG_ROW_HIDDEN,        /* none; it stands for the hidden lanes, and is the last row */
} ClgRowKind;

typedef struct {
    ClgRowKind kind;
    ClgIndex subject;
    ClgIndex process;
    ClgIndex parent; /* the group it is in, or CLG_NONE */
    uint32_t level;  /* above 0 where it continues the lane of the row before */
    char *title;     /* printable, as is the remark; both may be NULL */
    char *remark;
    const ClgTrack *track; /* or NULL */
    bool starts_collapsed;
    bool is_empty; /* it has nothing to draw, so it gets no place until it is asked for */
    uint32_t
        first_depth; /* of functions: those from here up to `past_depth` tell its stacks apart */
    uint32_t past_depth;
} ClgRow;

typedef struct {
    GArray *devices; /* of ClgIndex: those with commands */
    GArray *threads; /* of ClgIndex */
    ClgTime busy_ns; /* of its devices together */
} ClgProcessLanes;

typedef struct {
    ClgTrace *trace;
    const ClgFinding *fixed; /* with `replay`: the finding whose fix it shows */
    ClgReplay *replay;
    ClgSpan active;    /* clg_trace_active_span of the real run */
    ClgSpan opening;   /* that, and where the first cause loses its time */
    GArray *rows;      /* of ClgRow, each group before its members */
    ClgWorkload *work; /* these two may be the trace's */
    ClgLosses *losses;
    GArray **queues_of_device; /* of ClgIndex: those with commands */
    ClgProcessLanes *processes;
    ClgTime most_busy_ns; /* of any process */
    uint32_t n_working_processes;
    const ClgLoop *loop; /* the main one, or NULL */
} ClgLanes;

/* The real run for a NULL finding, else its replay with that finding's fix. */
ClgLanes *clg_lanes_new(ClgTrace *trace, const ClgFinding *fixed);
ClgLanes *clg_lanes_ref(ClgLanes *lanes);
void clg_lanes_unref(ClgLanes *lanes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgLanes, clg_lanes_unref)

static inline const ClgRow *clg_lanes_row(const ClgLanes *lanes, ClgIndex row)
{
    return &g_array_index(lanes->rows, ClgRow, row);
}

/* NULL in a replay. */
static inline const ClgTrack *clg_lanes_gaps(const ClgLanes *lanes, ClgIndex queue)
{
    return lanes->replay == NULL ? lanes->trace->overview->queue_gaps[queue] : NULL;
}

static inline bool clg_row_is_group(const ClgRow *row)
{
    return row->kind == CLG_ROW_PROCESS || row->kind == CLG_ROW_OTHER_THREADS ||
           row->kind == CLG_ROW_DEVICE;
}

/* A loop that only enqueues may be over before the device has begun. */
static inline bool clg_loop_shows(const ClgLoop *loop, ClgSpan active)
{
    return loop->total_ns > clg_span_length(active) / 50;
}

/* Whether it can be pinned, hidden and resized. */
static inline bool clg_row_is_lane(const ClgRow *row)
{
    return !clg_row_is_group(row) && row->kind != CLG_ROW_HIDDEN;
}

static inline const ClgMemoryLane *clg_lanes_memory(const ClgLanes *lanes, ClgIndex process)
{
    return &lanes->trace->overview->memory[process];
}

/* How many commands with estimated times a process, a device or a queue has; 0 for other rows. */
uint32_t clg_lanes_count_estimated(const ClgLanes *lanes, const ClgRow *row);

/* The share of `span`, from 0 to 1, in which the subject of a row was busy; for a row of calls,
 * in which it was blocked or polling. A process has the mean of its devices. */
double clg_lanes_share(const ClgLanes *lanes, const ClgRow *row, ClgSpan span);

/* The same for a column of pixels. In a crowded track it is close, but not exact. */
double clg_lanes_rough_share(const ClgLanes *lanes, const ClgRow *row, ClgSpan span);

/* The rough share of `span` that findings of a family lose in a process. */
double clg_lanes_lost_share(const ClgLanes *lanes, ClgIndex process, ClgFamily family,
                            ClgSpan span);

/* The time of `span` that one finding loses, in the process where that is most. */
ClgTime clg_lanes_lost_time(const ClgLanes *lanes, const ClgFinding *finding, ClgSpan span);
