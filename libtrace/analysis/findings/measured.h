/* Puts what trials have measured in place of what was predicted. */
#pragma once

#include "libtrace/analysis/base/results.h"

/* `findings` holds allocated ClgFindings. One whose change was faster takes the measured saving,
 * and one whose changes were all refuted loses its own. A faster change that no rule has advised
 * becomes a finding. */
void clg_apply_trials(const ClgModel *model, GPtrArray *findings);
