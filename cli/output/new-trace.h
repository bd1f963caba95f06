/* The trace that a subcommand writes for -o OUT and --force. */
#pragma once

#include "libtrace/model/model.h"

/* Call it before any long work. `output` may be NULL, which is wrong usage of `command`. */
bool clg_new_trace_check(const char *command, const char *output, bool force, GError **error);
bool clg_new_trace_save(const char *output, bool force, const ClgModel *model, GError **error);
