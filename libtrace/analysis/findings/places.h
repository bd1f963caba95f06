/* A place is one OpenCL function on one line of the program, whatever thread, process or caller
 * reached it. Findings are made of places. */
#pragma once

#include "libtrace/analysis/graph/graph.h"
#include "libtrace/analysis/host/loop-map.h"

typedef struct {
    uint32_t n_calls;
    uint32_t n_bringing_data; /* waits with CLG_BRINGS_DATA */
    uint32_t n_processes;
    /* A blocking transfer in a loop on the same source line, or CLG_NONE. One call of a binding may
     * make both a transfer and a wait, and the two then need one fix. */
    ClgIndex transfer;
} ClgPlace;

typedef struct {
    const ClgModel *model;
    ClgPlace *places;
    uint32_t n_places;
    ClgIndex *of_site;
    uint32_t n_calls_of_kind[CLG_N_CALL_KINDS];
    uint32_t n_blocking_enqueues;
} ClgPlaces;

ClgPlaces *clg_places_new(const ClgGraph *graph, const ClgLoopMap *loops);
void clg_places_free(ClgPlaces *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgPlaces, clg_places_free)

static inline ClgIndex clg_place_index(const ClgPlaces *places, ClgIndex call)
{
    return places->of_site[places->model->calls[call].site];
}

static inline const ClgPlace *clg_place_of(const ClgPlaces *places, ClgIndex call)
{
    return &places->places[clg_place_index(places, call)];
}
