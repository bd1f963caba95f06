/* The ranges that the program named, by name. A command belongs to each range that its thread had
 * open when it enqueued it. */
#pragma once

#include "libtrace/model/model.h"

typedef struct {
    ClgIndex example; /* a range */
    uint32_t count;
    uint32_t n_commands;
    ClgTime total_ns;
    ClgTime median_ns;
    ClgTime max_ns;
    ClgTime device_ns; /* of its commands */
} ClgRangeGroup;

typedef struct {
    ClgRangeGroup *groups; /* largest total first */
    uint32_t n_groups;
} ClgRangeFigures;

ClgRangeFigures *clg_range_figures_new(const ClgModel *model);
void clg_range_figures_free(ClgRangeFigures *figures);

/* The first call of any thread that begins at or after a time; `n_calls` if there is none. */
ClgIndex clg_first_call_from(const ClgModel *model, ClgTime at_ns);

/* The calls of any thread that begin in a range. `first` must still be that of the range before. */
void clg_find_calls_in_range(const ClgModel *model, ClgIndex range, ClgIndex *first,
                             ClgIndex *past);

/* "load", or with its domain "io:load". */
const char *clg_phrase_range_name(const ClgNamedRange *range);
