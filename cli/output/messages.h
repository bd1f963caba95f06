/* Progress and messages on standard error. */
#pragma once

#include "libtrace/model/progress.h"

#include <glib.h>
#include <stdbool.h>

/* Shows progress on standard error once work has taken long, if that is a terminal. */
const ClgProgress *clg_cli_progress(void);
void clg_cli_progress_clear(void);

/* Shows `text` in place of that progress. Returns false if standard error is no terminal. */
bool clg_cli_show_status(const char *text);

/* Prints "clgantt: " and one line, made safe for a terminal, to standard error. */
void clg_cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
