/* A place is one OpenCL function on one line of the program, whatever thread, process or caller
 * reached it. Findings are made of places. */
#pragma once

#include "libtrace/analysis/graph.h"

typedef struct {
    uint32_t n_calls;
    uint32_t n_bringing_data; /* waits with CLG_BRINGS_DATA */
    uint32_t n_processes;
} ClgPlace;

typedef struct {
    const ClgModel *model;
    ClgPlace *places;
    uint32_t n_places;
    ClgIndex *of_site;
    uint32_t n_calls_of_kind[CLG_CALL_OTHER + 1];
    uint32_t n_blocking_enqueues;
} ClgPlaces;

ClgPlaces *clg_places_new(const ClgGraph *graph);
void clg_places_free(ClgPlaces *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgPlaces, clg_places_free)

/* Of the sites with their bit set in `sites`, all at the place of `site`: the frame to blame, or
 * CLG_NONE. That is the line of the call, unless it lies in a helper that only wraps the call
 * and that innocent callers share; then it is the line that called the helper. */
ClgIndex clg_places_blame(const ClgPlaces *places, ClgIndex site, const uint8_t *sites);

static inline ClgIndex clg_place_index(const ClgPlaces *places, ClgIndex call)
{
    return places->of_site[places->model->calls[call].site];
}

static inline const ClgPlace *clg_place_of(const ClgPlaces *places, ClgIndex call)
{
    return &places->places[clg_place_index(places, call)];
}

enum { CLG_SHORTEST_LOOP = 4 };

static inline bool clg_place_is_in_loop(const ClgPlace *place)
{
    return place->n_calls / CLG_SHORTEST_LOOP >= place->n_processes;
}
