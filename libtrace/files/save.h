/* From a model to a trace file: analyses it, and has the store write both. */
#pragma once

#include "libtrace/summary/summary.h"

/* Replaces `path` in one step; after a failure `path` is as it was. Returns the summary, or NULL.
 */
ClgSummary *clg_save_trace(const char *path, const ClgModel *model, const ClgProgress *progress,
                           GError **error);
