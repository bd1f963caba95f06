/* A fair sample of fixed size from any number of durations. All zeros is an empty one. */
#pragma once

#include "libtrace/model/model.h"

enum { CLG_SAMPLE_SIZE = 255 };

typedef struct {
    uint32_t n_seen;
    ClgTime values[CLG_SAMPLE_SIZE];
} ClgSample;

/* Reservoir sampling. The random numbers are a hash of the count, so that results repeat. */
static inline void clg_sample_add(ClgSample *sample, ClgTime value)
{
    uint64_t slot = sample->n_seen++;
    if (slot >= CLG_SAMPLE_SIZE) {
        uint64_t dice = slot * 0x9e3779b97f4a7c15U;
        dice = ((dice ^ (dice >> 31)) * 0xbf58476d1ce4e5b9U) >> 32;
        slot = (dice * sample->n_seen) >> 32;
    }
    if (slot < CLG_SAMPLE_SIZE)
        sample->values[slot] = value;
}

/* The lower median, or `fallback` for an empty sample. */
ClgTime clg_sample_median(ClgSample *sample, ClgTime fallback);

/* Moves the value of this rank into place, with none larger before it and none smaller after it.
 * The pivot is random so that no trace can make it quadratic. */
ClgTime clg_select_rank(ClgTime *values, int64_t low, int64_t high, int64_t rank);
