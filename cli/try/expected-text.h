/* What a program writes to one stream or file, as learnt from unchanged runs.
 *
 * Lines that differ only in their numbers have one form. Where the unchanged runs disagree on a
 * number of a form, as on a printed time, that number is left out and the rest of the line still
 * counts. Lines of different forms may come in any order, as those of threads do. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct ClgExpectedText ClgExpectedText;

ClgExpectedText *clg_expected_text_new(void);
void clg_expected_text_free(ClgExpectedText *expected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgExpectedText, clg_expected_text_free)

/* Adds what an unchanged run wrote. `bytes` is not needed afterwards. */
void clg_expected_text_learn(ClgExpectedText *expected, GBytes *bytes);

/* NULL if `bytes` agree with all that the unchanged runs agree on. Otherwise the difference, as a
 * clause such as: has "sum 4" in place of "sum 5". */
char *clg_expected_text_compare(const ClgExpectedText *expected, GBytes *bytes);

/* A number that grows whenever learning finds something else to vary. */
unsigned clg_expected_text_count_varying(const ClgExpectedText *expected);

/* The unchanged runs differ and cannot be taken apart, being binary or too long. */
bool clg_expected_text_is_unusable(const ClgExpectedText *expected);

/* The first line that has something left out, with "…" in its place; or NULL. */
char *clg_expected_text_left_out(const ClgExpectedText *expected, unsigned *n_forms);
