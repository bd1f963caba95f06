/* What a loop is, for the rules and for the summary alike.
 *
 * A path is one way for the program to reach an OpenCL function: the lines on the stack, and the
 * function. A path that is taken CLG_SHORTEST_LOOP times or more is in a loop, and such paths are
 * in the same loop if their calls take turns. */
#pragma once

#include "libtrace/analysis/base/support.h"

/* For each site: the number of its path, which is less than the number of sites. */
ClgIndex *clg_number_paths(const ClgModel *model);

typedef struct {
    const ClgModel *model;
    uint32_t n_loops;
    ClgIndex *loop_of_site; /* the outermost loop around its calls, or CLG_NONE */
} ClgLoopMap;

ClgLoopMap *clg_loop_map_new(const ClgModel *model);
void clg_loop_map_free(ClgLoopMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgLoopMap, clg_loop_map_free)

static inline ClgIndex clg_loop_of_call(const ClgLoopMap *map, ClgIndex call)
{
    return map->loop_of_site[map->model->calls[call].site];
}

static inline bool clg_call_is_in_loop(const ClgLoopMap *map, ClgIndex call)
{
    return clg_loop_of_call(map, call) != CLG_NONE;
}

/* The calls by one path in a sequence of calls. */
typedef struct {
    uint32_t count;
    uint32_t first; /* positions in the sequence */
    uint32_t last;
} ClgOccurrences;

typedef enum { CLG_IN_NO_LOOP, CLG_IN_NEW_LOOP, CLG_IN_SAME_LOOP } ClgLoopEntry;

/* Tells which loop a path is in. Give it the paths of one sequence in the order of their first
 * calls. `past` is the position after the loops so far; it starts at 0. */
ClgLoopEntry clg_enter_loop(ClgOccurrences path, uint32_t *past);
