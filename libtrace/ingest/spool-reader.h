/* Turns a spool into a model. Spools are untrusted: records that make no sense are passed over. */
#pragma once

#include "libtrace/model/model.h"
#include "libtrace/model/progress.h"

/* The model has no process if none used OpenCL. */
ClgModel *clg_spool_read(const char *folder, const ClgProgress *progress, GError **error);
