/* Two open traces, compared as `clgantt diff` does it. That takes long, so do it in a job. */
#pragma once

#include "libtrace/compare/comparison.h"
#include "viewer/timeline/trace.h"

typedef struct {
    ClgComparison *comparison;
    ClgSummary *shortened[2]; /* of a run that had stops, without them; else NULL */
    char **titles;
} ClgComparedTraces;

ClgComparedTraces clg_compare_traces(ClgTrace *const traces[2]);
void clg_compared_traces_clear(ClgComparedTraces *compared);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgComparedTraces, clg_compared_traces_clear)

/* A table of the groups of both, the largest change first. */
typedef struct {
    GPtrArray *cells; /* row after row */
    GArray *figures;  /* a double for each cell, to sort by */
} ClgDifferences;

enum { CLG_N_DIFFERENCE_COLUMNS = 8, CLG_N_DIFFERENCE_NAMES = 2 };
extern const char *const clg_difference_titles[CLG_N_DIFFERENCE_COLUMNS - CLG_N_DIFFERENCE_NAMES];

ClgDifferences *clg_differences_new(ClgTrace *const traces[2], ClgGrouping grouping);
void clg_differences_free(ClgDifferences *differences);
