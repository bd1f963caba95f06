/* All that a timeline needs of a run and that takes a pass over it to find. It never changes, so
 * threads may share it. */
#pragma once

#include "libtrace/overview/glimpses.h"
#include "libtrace/overview/losses.h"
#include "libtrace/overview/memory-lane.h"
#include "libtrace/overview/workload.h"

typedef struct {
    ClgLegend *legend;
    ClgCallTree *functions; /* an outline */
    ClgSpan active;         /* see clg_find_active_span */
    ClgWorkload *work;
    ClgLosses *losses;
    ClgTrack **queue_gaps;
    ClgTrack **device_gaps; /* each is NULL unless several queues of the device have commands */
    ClgTrack *steps;        /* these two are of the main loop, or NULL */
    ClgTrack *slow_steps;
    ClgGlimpses *of_thread;
    ClgLevels *ranges;     /* for each thread */
    ClgMemoryLane *memory; /* for each process */
} ClgOverview;

/* The summary must outlive it. */
ClgOverview *clg_overview_new(const ClgSummary *summary);
void clg_overview_free(ClgOverview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgOverview, clg_overview_free)
