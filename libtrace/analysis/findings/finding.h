/* What every finding has, whatever its rule: blame, commands and common evidence. */
#pragma once

#include "libtrace/analysis/findings/collector.h"

/* Completes an accepted candidate, whose saving and range are set: blame, commands and words.
 * `remark` is one more sentence of evidence, or NULL. */
void clg_finding_complete(const ClgScene *scene, const ClgRule *rule, ClgCandidate *candidate,
                          const char *remark);
