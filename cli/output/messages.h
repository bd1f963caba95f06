/* Progress and messages on standard error. */
#pragma once

#include "libtrace/model/progress.h"

#include <glib.h>

/* Shows progress on standard error once work has taken long, if that is a terminal. */
const ClgProgress *clg_cli_progress(void);
void clg_cli_progress_clear(void);

/* Prints "clgantt: " and one line, made safe for a terminal, to standard error. */
void clg_cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
