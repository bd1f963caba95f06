/* Opens a trace by its name: a finished one, one that was cut off, or one that is being recorded.
 */
#pragma once

#include "libtrace/files/recover.h"
#include "libtrace/store/store.h"

/* Whether a program is known to be writing to the trace's spool. */
bool clg_trace_is_live(const char *path);

/* Tells whether a trace is still to be finished, and recovers one that was cut off. */
bool clg_settle_trace(const char *path, const ClgProgress *progress, bool *is_live, GError **error);

/* Reads a trace that is being recorded up to now; for a `last_ns` other than 0, only that much.
 * Fails with CLG_ERROR_UNFINISHED if nothing has been recorded yet. */
ClgModel *clg_read_live_trace(const char *path, ClgTime last_ns, const ClgProgress *progress,
                              GError **error);

/* Of a finished trace, only what a window within `wanted` needs may be loaded; see
 * clg_store_load_around. */
ClgModel *clg_read_trace(const char *path, ClgSpan wanted, const ClgProgress *progress,
                         ClgTraceState *state, GError **error);

/* The stored summary of a finished trace, if it has one that holds; see clg_store_load_summary. */
ClgSummary *clg_read_stored_summary(const char *path, const ClgProgress *progress,
                                    const ClgOverview **overview);

/* The name of a file for SQL to open: the trace's own, or a temporary snapshot of a live one. */
typedef struct {
    char *path;
    ClgModel *live; /* the snapshot's, or NULL */
} ClgTraceFile;

bool clg_trace_file_find(ClgTraceFile *file, const char *path, const ClgProgress *progress,
                         GError **error);
bool clg_trace_file_of_model(ClgTraceFile *file, const ClgModel *live, const ClgProgress *progress,
                             GError **error);

/* Removes a snapshot, which stays readable where it is open. */
void clg_trace_file_clear(ClgTraceFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgTraceFile, clg_trace_file_clear)
