/* Finds out whether a change leaves the program's results as they are. */
#pragma once

#include "cli/try/session.h"

/* Sets the experiment's results, and its outcome if that settles it; otherwise `is_running`. A
 * watch is needed if any of its members removes a wait. */
bool clg_check_experiment(ClgTrySession *session, const ClgModel *model, ClgExperiment *experiment,
                          bool needs_watch, GError **error);

/* What the checks have compared and what they have left out, in sentences. */
const char *clg_phrase_checks(const ClgTrySession *session, const ClgModel *model);
