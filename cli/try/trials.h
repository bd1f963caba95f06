/* From a recorded run to its trials: chooses the changes, checks and times each, and then runs the
 * winners together. */
#pragma once

#include "cli/try/session.h"

/* Adds the trials to the model of the recorded run. `only` is a rule's name, or NULL. What is known
 * is added also after an error or an interrupt. */
bool clg_make_trials(ClgTrySession *session, ClgModel *model, const char *only, GError **error);
