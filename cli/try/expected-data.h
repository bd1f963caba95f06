/* The data that reaches the host, as learnt from unchanged runs.
 *
 * For each site, runs may agree on every piece and its place in its thread; or only on the pieces,
 * as when threads share work differently; or not at all, and then the site is left out. */
#pragma once

#include "libtrace/trial/plan/plan.h"

#include <glib.h>

typedef struct ClgExpectedData ClgExpectedData;

ClgExpectedData *clg_expected_data_new(void);
void clg_expected_data_free(ClgExpectedData *expected);

/* Adds what a learning run has listed. */
void clg_expected_data_learn(ClgExpectedData *expected, const ClgPlan *plan);

/* Readies the plan for one comparing run. */
void clg_expected_data_write(const ClgExpectedData *expected, ClgPlan *plan);

/* There were more pieces than a plan holds, so none is compared. */
bool clg_expected_data_is_too_much(const ClgExpectedData *expected);

/* A number that grows whenever learning finds something else to vary. */
unsigned clg_expected_data_count_varying(const ClgExpectedData *expected);

/* The key of a site that is left out, or 0. */
uint64_t clg_expected_data_left_out(const ClgExpectedData *expected);

/* Whether the site has hints, and all say that a change fits: its large uploads are of one repeated
 * value, or it builds without optimization. */
bool clg_expected_data_has_hint(const ClgExpectedData *expected, uint64_t site);
