/* The device memory of a process over time: the total, and within it the largest buffers. */
#pragma once

#include "libtrace/summary/summary.h"

/* A buffer that is drawn by itself. */
typedef struct {
    ClgIndex memory;
    ClgSpan life;
} ClgBand;

typedef struct {
    ClgTime from_ns;
    uint64_t bytes;
} ClgMemoryLevel;

enum { CLG_MOST_BANDS = 8, CLG_LEVELS_PER_PEAK = 512 };

typedef struct {
    ClgMemoryLevel *levels; /* summed over the contexts */
    uint32_t n_levels;
    ClgMemoryLevel *peaks; /* for each run of CLG_LEVELS_PER_PEAK: its beginning and its highest */
    uint64_t peak_bytes;
    ClgBand bands[CLG_MOST_BANDS]; /* from the bottom up */
    uint32_t n_bands;
} ClgMemoryLane;

static inline uint32_t clg_memory_lane_count_peaks(const ClgMemoryLane *lane)
{
    return lane->n_levels / CLG_LEVELS_PER_PEAK + (lane->n_levels % CLG_LEVELS_PER_PEAK > 0);
}

/* One for each process. A band lives for a noticeable part of `active`. */
ClgMemoryLane *clg_memory_lanes_new(const ClgSummary *summary, ClgSpan active);
void clg_memory_lanes_free(ClgMemoryLane *lanes, const ClgModel *model);

/* How many levels begin by a time. */
uint32_t clg_memory_lane_count_until(const ClgMemoryLane *lane, ClgTime at_ns);

/* The most that was held in a span. Where that holds very many levels, its ends are rounded. */
uint64_t clg_memory_lane_held(const ClgMemoryLane *lane, ClgSpan span);

/* The bytes of the bands under one, at a time. */
uint64_t clg_memory_lane_below(const ClgMemoryLane *lane, const ClgModel *model, uint32_t band,
                               ClgTime at_ns);
