/* Today's views for an open trace. They come from a temporary copy, which takes as long to make as
 * saving the trace. Attach other traces first. */
#pragma once

#include "libtrace/store/store.h"

/* Does nothing to a trace of today's format, unless --library changes its lines.
 * `path` is the file that `database` has open. */
bool clg_update_views(sqlite3 *database, const char *path, const ClgProgress *progress,
                      GError **error);
