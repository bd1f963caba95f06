/* The instances of findings and leads, as tracks. */
#pragma once

#include "libtrace/overview/track.h"

/* A loss that involves commands of a queue, and the time in which it concerns that queue. */
typedef struct {
    const ClgTrack *track;
    ClgSpan span;
} ClgQueueLoss;

/* Both lists are in the order of the ranking. */
typedef struct {
    ClgTrack **tracks; /* each has the time that one finding loses in the process */
    uint32_t n_tracks;
} ClgProcessLosses;

typedef struct {
    ClgQueueLoss *losses;
    uint32_t n_losses;
} ClgQueueLosses;

typedef struct {
    const ClgLegend *legend;
    ClgProcessLosses *of_process;
    ClgQueueLosses *of_queue;
} ClgLosses;

/* `part` is the analysis of the legend's run or of a window of it; NULL gives no losses. */
ClgLosses *clg_losses_new(const ClgLegend *legend, const ClgAnalysis *part);
void clg_losses_free(ClgLosses *losses);
