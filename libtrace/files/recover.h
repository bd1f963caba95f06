/* Finishing a trace whose recording was cut off. */
#pragma once

#include "libtrace/model/progress.h"

#include <glib.h>

/* Call before opening any trace. If a spool lies beside `path`, waits for the ingest process that
 * is finishing it, or does its job. Fails with CLG_ERROR_UNFINISHED while the program runs.
 * A finished trace gives way only to more of its own recording; any other spool stays beside it.
 * Removes what an interrupted write has left. */
bool clg_recover_trace(const char *path, const ClgProgress *progress, GError **error);
