/* What the program did while its devices had nothing to do. */
#pragma once

#include "libtrace/analysis/graph/graph.h"
#include "libtrace/analysis/host/walk.h"

typedef struct {
    ClgHostPiece piece; /* of the thread that enqueues next, or of the one that it waits for */
    /* The call that this time delays: the next of the thread that enqueues. For start-up it is the
     * process's first enqueue, and for teardown the last; or CLG_NONE. */
    ClgIndex call;
    ClgPart part; /* start-up, teardown, or host work for all between */
    bool is_helper;
    bool is_pacing;
} ClgIdlePiece;

typedef void ClgIdleVisitor(const ClgIdlePiece *idle, void *data);

/* Visits the time within a span at which a process has no command pending: its start-up, the gaps
 * between its commands, and its teardown. The gaps of a process with a bit in `left_out`, which may
 * be NULL, are passed over. */
void clg_walk_idle_time(const ClgHost *host, const ClgGraph *graph, const uint8_t *left_out,
                        ClgSpan within, ClgIdleVisitor visit, void *data);

/* The same for any span of one thread. */
void clg_walk_with_helpers(const ClgHost *host, ClgIndex thread, ClgSpan span, ClgIdleVisitor visit,
                           void *data);
