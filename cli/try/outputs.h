/* What a run writes: its two streams, and the files that the user names. */
#pragma once

#include "cli/try/session.h"

/* Adds what the last run, an unchanged one, wrote. Fails if a named path cannot be read. */
bool clg_outputs_learn(ClgTrySession *session, GError **error);

/* A sentence on how the last run's differ, or NULL. */
const char *clg_outputs_compare(const ClgTrySession *session);

/* A number that grows whenever learning finds something else to vary. */
unsigned clg_outputs_count_varying(const ClgTrySession *session);

/* The name of one that differs between unchanged runs and cannot be taken apart, or NULL. */
const char *clg_outputs_find_unusable(const ClgTrySession *session);

/* Adds a few words for each that has something left out. */
void clg_outputs_list_left_out(const ClgTrySession *session, GPtrArray *phrases);

/* The last line that the last run wrote, for a message; or NULL. */
const char *clg_outputs_last_words(const ClgTrySession *session);
