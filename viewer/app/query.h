/* One read-only SQL query on a trace, for the SQL panel. */
#pragma once

#include "libtrace/analysis/analysis.h"

#include <gio/gio.h>

enum { CLG_QUERY_MOST_ROWS = 100000 };

/* Where on the timeline a row belongs. */
typedef struct {
    int64_t call_id; /* a call's or a command's id, or 0 */
    bool is_command; /* rather than its enqueue call */
    ClgSpan span;    /* has no length if the row gives none */
} ClgQueryTarget;

typedef struct {
    GPtrArray *titles;
    GArray *is_number; /* of bool, for each column */
    GPtrArray *cells;  /* row after row; NULL for SQL's NULL */
    GArray *targets;   /* of ClgQueryTarget, for each row */
    bool cut_short;
    GStringChunk *texts;
} ClgQueryResult;

/* Blocks until the query ends or is cancelled. */
ClgQueryResult *clg_query_run(const char *path, const char *sql, GCancellable *cancellable,
                              GError **error);
void clg_query_result_free(ClgQueryResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgQueryResult, clg_query_result_free)
