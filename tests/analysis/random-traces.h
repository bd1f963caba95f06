/* Traces of seeded random programs, and ways to spoil them that the store still accepts. */
#pragma once

#include "tests/analysis/simulator.h"

ClgModel *random_trace_new(guint32 seed);

/* Keeps the structure and the order of each command's own times, and no other truth about times. */
void random_trace_contradict_times(ClgModel *model, guint32 seed);

/* Gives sizes, kinds, labels and references values that no recorder would, extremes included. */
void random_trace_contradict_facts(ClgModel *model, guint32 seed);

static inline uint32_t roll(GRand *dice, uint32_t sides)
{
    return (uint32_t)g_rand_int_range(dice, 0, (gint32)sides);
}

static inline ClgTime roll_length(GRand *dice)
{
    static const ClgTime lengths[] = {0, 1, 5 * US, 40 * US, 700 * US, 6 * MS};
    return lengths[roll(dice, G_N_ELEMENTS(lengths))];
}
