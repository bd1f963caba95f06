/* The programs that draw are separate, so that `clgantt` itself loads neither GTK nor cairo. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Fails if clgantt was configured with --disable-viewer. */
bool clg_viewer_program_check(const char *subcommand, GError **error);

/* Becomes the program, with these options and files. Returns only after a failure. */
void clg_viewer_program_exec(const char *name, GPtrArray *options, char **paths, GError **error);
