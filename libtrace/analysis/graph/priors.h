/* What the timed commands of a sampled trace let one expect of the others. */
#pragma once

#include "libtrace/analysis/graph/graph.h"

typedef struct {
    ClgTime *lengths;      /* for each command, without what timing adds */
    ClgLatency *latencies; /* for each device: launch, hand-over and wake-up only */
    bool *is_lazy;         /* for each device: it starts nothing before a flush */
} ClgPriors;

/* The graph must not have times yet. `flushes` is from clg_graph_find_flushes. */
ClgPriors clg_find_priors(const ClgGraph *graph, const ClgIndex *flushes);
void clg_priors_clear(ClgPriors *priors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgPriors, clg_priors_clear)
