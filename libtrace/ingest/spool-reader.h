/* Turns a spool into a model. Spools are untrusted: records that make no sense are passed over. */
#pragma once

#include "libtrace/model/model.h"
#include "libtrace/model/progress.h"

/* All that the spool keeps. The model has no process if none made a call in the recorded time. */
ClgModel *clg_spool_read(const char *folder, const ClgProgress *progress, GError **error);

/* The same up to now, of processes that go on. If `last_ns` is not 0, only about that much is read,
 * up to the last call, and the rest of the spool costs next to nothing. */
ClgModel *clg_spool_read_live(const char *folder, ClgTime last_ns, const ClgProgress *progress,
                              GError **error);
