/* What the injected library has to tell the user. */
#pragma once

/* Notes which file standard error is. Call it before the program can have changed that. */
void clg_warning_note_destination(void);

/* Prints one line to standard error, past stdio and without a SIGPIPE. Prints nothing if descriptor
 * 2 has since become another file, which may hold the program's data. */
void clg_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
