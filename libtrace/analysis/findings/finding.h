/* What every finding has, whatever its rule: blame, commands and common evidence. */
#pragma once

#include "libtrace/analysis/findings/collector.h"

/* Completes an accepted candidate, whose saving or cost is set: blame, commands and words.
 * `changes` is its fix alone. */
void clg_finding_complete(const ClgScene *scene, const ClgRule *rule, ClgCandidate *candidate,
                          const ClgChanges *changes);

/* Ends the message with the cost of an instance, once the finding's figure is final. */
void clg_finding_tell_of_mean(ClgFinding *finding);
