/* What a thread did at evenly spaced moments, for a view that has too many calls to look at. */
#pragma once

#include "libtrace/summary/call-tree.h"

typedef struct {
    ClgIndex function; /* the innermost, or CLG_NONE */
    ClgIndex stack;    /* one that was seen in it, or CLG_NONE */
    ClgDoing doing;
} ClgGlimpse;

ClgGlimpse clg_glimpse_of_piece(const ClgCallTree *functions, const ClgModel *model,
                                const ClgHostPiece *piece);

/* One for each period from `begin_ns` on, taken in its middle. A short trace has none. */
typedef struct {
    ClgTime begin_ns;
    ClgTime period_ns;
    ClgGlimpse *glimpses;
    uint32_t n_glimpses;
} ClgGlimpses;

/* The caller frees `glimpses`. */
ClgGlimpses clg_take_glimpses(const ClgCallTree *functions, const ClgHost *host, ClgIndex thread);

/* One from within `slack_ns` of a time, or NULL. */
const ClgGlimpse *clg_glimpse_near(const ClgGlimpses *glimpses, ClgTime at_ns, ClgTime slack_ns);
