/* Stand-in times for a trace without usable timestamps, so that one analysis serves both. They
 * follow from when waits returned, and are never stored or shown as a command's times. */
#pragma once

#include "libtrace/analysis/graph/graph.h"

/* A bit for each process most of whose finished commands have no times; NULL if there is none. */
uint8_t *clg_estimate_find_processes(const ClgModel *model);

/* Makes the graph, which must not have times yet, refer to a copy of its model with estimated
 * times. The copy must outlive the graph. */
ClgModel *clg_estimate_times(ClgGraph *graph);
void clg_estimate_free(ClgModel *estimate);

typedef ClgModel ClgEstimate;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgEstimate, clg_estimate_free)
