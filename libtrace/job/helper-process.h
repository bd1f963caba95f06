/* What the processes that work beside a program share: they take signals when it suits them, and
 * keep out of the program's way. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Blocks every signal, so that each waits to be taken. `previous` may be NULL. */
void clg_signals_block(sigset_t *previous);

/* Take a blocked signal that comes within `ns`. Its si_signo is 0 if none does. */
siginfo_t clg_signals_take(int64_t ns);
siginfo_t clg_signals_take_one_of(const sigset_t *set, int64_t ns);

bool clg_signal_is_pending(int number);

/* Renames this process, so that a signal to all that are called clgantt passes it by. */
void clg_helper_take_name(const char *name);

/* Closes all descriptors above `last_kept`. */
void clg_helper_close_above(int last_kept);

/* Does that, and points the standard ones at /dev/null. A pipeline
 * that reads the program's output is then not kept waiting by this process. */
void clg_helper_close_descriptors(int last_kept);
