/* Puts what trials and replays of kernels have measured in place of what was predicted. */
#pragma once

#include "libtrace/analysis/base/results.h"

/* `findings` holds allocated ClgFindings. One whose change was faster takes the measured saving,
 * and one whose changes were all refuted loses its own. A faster change that no rule has advised
 * becomes a finding, and each fault in an examined kernel's lines a lead. */
void clg_apply_measurements(const ClgAnalysis *analysis, GPtrArray *findings);
