/* Times the experiments against the unchanged program. */
#pragma once

#include "cli/try/session.h"

/* A round runs the program once unchanged and once for each experiment that `is_running`, in a
 * random order. Goes on until all are decided, or the share of the budget is used. */
bool clg_run_rounds(ClgTrySession *session, GPtrArray *experiments, double share, GError **error);
