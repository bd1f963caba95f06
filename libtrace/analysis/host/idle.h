/* What the program did while its devices had nothing to do. */
#pragma once

#include "libtrace/analysis/graph/graph.h"
#include "libtrace/analysis/host/walk.h"

typedef struct {
    ClgHostPiece piece; /* of the thread that enqueues next, or of the one that it waits for */
    ClgIndex next_call; /* of the thread that enqueues */
    bool is_helper;
    bool is_pacing;
} ClgIdlePiece;

typedef void ClgIdleVisitor(const ClgIdlePiece *idle, void *data);

/* Visits the time from the end of all of a process's commands to the enqueue of its next, or to the
 * end of a window, within a span. Processes with a bit in `left_out`, which may be NULL, are passed
 * over. */
void clg_walk_idle_time(const ClgHost *host, const ClgGraph *graph, const uint8_t *left_out,
                        ClgSpan within, ClgIdleVisitor visit, void *data);

/* The same for any span of one thread. */
void clg_walk_with_helpers(const ClgHost *host, ClgIndex thread, ClgSpan span, ClgIdleVisitor visit,
                           void *data);

/* Sums what clg_walk_idle_time visits into ClgIdleCodes, largest first. `by_stack` is NULL, or as
 * in ClgAnalysis. */
GArray *clg_sum_idle_code(const ClgHost *host, const ClgGraph *graph, const uint8_t *left_out,
                          ClgSpan within, ClgTime *by_stack);
