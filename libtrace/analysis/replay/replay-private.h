/* The state of a replay, shared by its host side and its device side. */
#pragma once

#include "libtrace/analysis/replay/replay.h"

/* When something happened, and when it happens in the replay. */
typedef struct {
    ClgTime real;
    ClgTime replayed;
} ClgMoment;

#define CLG_NEVER ((ClgMoment){CLG_LONG_AGO, CLG_LONG_AGO})

static inline void clg_moment_raise(ClgMoment *moment, ClgMoment other)
{
    clg_time_raise(&moment->real, other.real);
    clg_time_raise(&moment->replayed, other.replayed);
}

/* The earliest replayed time for what really happened at `real_ns` and must follow `cause`. */
static inline ClgTime clg_moment_follow(ClgMoment cause, ClgTime real_ns, ClgTime latency_ns)
{
    return cause.replayed + MIN(real_ns - cause.real, latency_ns);
}

typedef struct {
    ClgTime shift_ns;    /* from real to replayed, as of its last call */
    ClgTime last_end_ns; /* of that call, replayed */
    ClgMoment unwaited;  /* the end of the commands whose waits were removed */
    ClgMoment ordered;   /* ... and that later commands must still follow */
    ClgTime lost_ns;     /* the time that kernels took from its core since its last call */
    bool has_lost_wait;  /* a wait was removed, and not merely along with its transfer */
} ClgReplayedThread;

typedef struct {
    ClgMoment calls; /* the latest return */
    ClgMoment last_command;
    ClgMoment commands; /* the latest end */
    ClgMoment opaque;   /* ... of a command that may touch any memory */
    ClgMoment compiled; /* the latest start of a kernel that the driver first had to compile */
    ClgTime unwaited_ns;
    ClgTime began_ns;   /* the replayed beginning of its last call */
    ClgTime woke_ns;    /* the real return of its last wait */
    ClgTime skipped_ns; /* in calls not made, since its last command */
} ClgProcessState;

typedef struct {
    ClgMoment *lanes; /* when each is free, in replayed order; NULL if nothing competes */
    ClgMoment busy_until;
    bool was_crowded; /* by the last kernel */
} ClgEngineState;

typedef struct {
    ClgTime merged_ns;   /* the work of merged commands, which its next one takes on */
    ClgMoment overtaken; /* the latest end of a command that a later one may now pass */
    ClgMoment last;      /* the end of its last command */
    ClgMoment other;     /* ... and of that on the second queue which a fix gives it */
} ClgQueueState;

typedef struct {
    ClgMoment written;
    ClgMoment read;
} ClgCellState;

/* When a call that edges leave from begins in the replay. */
typedef struct {
    ClgIndex call;
    ClgTime begin_ns;
} ClgReplayedSource;

typedef struct {
    const ClgModel *model;
    const ClgGraph *graph;
    const ClgStorage *storage;
    const ClgChanges *changes;
    ClgReplay *timeline;
    ClgTime *command_times; /* the earliest start from its enqueue on, then its end */
    ClgReplayedThread *threads;
    ClgProcessState *processes;
    ClgEngineState *engines;
    ClgCellState *cells; /* NULL unless commands change order */
    ClgQueueState *queues;
    ClgReplayedSource *sources; /* those so far */
    uint32_t n_sources;
} ClgReplayer;

/* 0 if the call has not begun, or is no source. */
ClgTime clg_replayer_begin_of_source(const ClgReplayer *replayer, ClgIndex call);

static inline ClgMoment clg_replayer_source(const ClgReplayer *replayer, ClgEdge edge)
{
    return (ClgMoment){clg_edge_time(replayer->model, edge),
                       clg_edge_is_from_command(edge)
                           ? replayer->command_times[edge.source]
                           : clg_replayer_begin_of_source(replayer, edge.source)};
}

static inline ClgTimingCost clg_replayer_timing(const ClgReplayer *replayer, ClgIndex call)
{
    return replayer->changes->timing != NULL ? replayer->changes->timing[call] : (ClgTimingCost){0};
}

void clg_replayer_open_devices(ClgReplayer *replayer);
void clg_replayer_close_devices(ClgReplayer *replayer);
void clg_replayer_enqueue(ClgReplayer *replayer, ClgIndex command, ClgMoment call, ClgMoment after);
void clg_replayer_start(ClgReplayer *replayer, ClgIndex index);
