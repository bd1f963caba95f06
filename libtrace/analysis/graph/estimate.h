/* Times for the commands that have none, so that one analysis serves every trace. They are never
 * stored, and the commands keep their state, which tells an estimate from a reading.
 *
 * An estimated command starts after its enqueue began and after all that it follows has ended. It
 * ends before a wait for it returns, and before any command that follows it starts. */
#pragma once

#include "libtrace/analysis/graph/graph.h"

/* The model with estimates for the commands that --sampled did not time. Front ends show these. */
ClgModel *clg_estimate_unsampled(const ClgModel *model);

/* A bit for each process most of whose finished commands have no times, as under --host-only; NULL
 * if there is none. */
uint8_t *clg_find_untimed_processes(const ClgModel *model);

/* The graph's model with estimates for all finished commands. They rest on little more than when
 * waits returned, so only the analysis uses them. The graph must not have times yet. */
ClgModel *clg_estimate_finished(ClgGraph *graph);
