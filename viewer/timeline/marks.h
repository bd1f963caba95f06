/* What matches a search, a buffer or a row of statistics. The timeline dims the rest. */
#pragma once

#include "viewer/timeline/lanes.h"

typedef struct {
    bool *shapes; /* for each shape: whether its commands match */
    bool *sites;
    bool *memories;   /* commands that use one of these match too, and those of its sub-buffers */
    bool *functions;  /* of the trace's `functions` */
    char *range_text; /* a part of the names of ranges, folded; or NULL */
    ClgSpan within;
    ClgTime shortest_ns;
    ClgTime longest_ns;
    bool measured_only; /* leaves out commands whose times are estimates */
} ClgFilter;

/* Matches nothing until something is set. */
ClgFilter *clg_filter_new(const ClgTrace *trace);

/* Commands, functions and ranges whose name, and calls whose function or place, hold `text` in any
 * case. */
ClgFilter *clg_filter_new_for_text(const ClgTrace *trace, const char *text);

ClgFilter *clg_filter_copy(const ClgTrace *trace, const ClgFilter *filter);
void clg_filter_free(ClgFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgFilter, clg_filter_free)

typedef struct {
    GPtrArray *tracks; /* for each row: its matches, or NULL */
    uint32_t count;
    bool *functions;  /* as in the filter */
    GPtrArray *owned; /* GArrays that tracks point into */
} ClgMarks;

/* Visits every command and call, so call it off the main thread. If it is cancelled, the marks are
 * incomplete. */
ClgMarks *clg_marks_new(const ClgLanes *lanes, const ClgFilter *filter,
                        const ClgProgress *progress);
void clg_marks_free(ClgMarks *marks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgMarks, clg_marks_free)
