/* The last step of a recording. */
#pragma once

#include "libtrace/summary/summary.h"

/* Writes the model of a spool as its trace and, once that is on the disk, removes the spool, unless
 * a process on another host may still write to it. If the disk has no room for both, goes by way of
 * the temporary folder. After a failure the message says where the data is. */
ClgSummary *clg_spool_replace_with_trace(const char *trace, const ClgModel *model,
                                         const ClgProgress *progress, GError **error);
