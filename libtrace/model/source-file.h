/* The source files that a trace names. Such a path is untrusted: it may name anything. */
#pragma once

#include "libtrace/model/model.h"

/* The lines of a file as valid UTF-8, which may hold control characters. Returns NULL unless
 * `name` leads to a readable regular file of at most 16 MiB, with a source-code suffix and no NUL.
 */
char **clg_source_read(const char *name);

/* The file was modified after the trace was recorded, so its lines may have moved. */
bool clg_source_is_newer(const ClgModel *model, const char *name);
