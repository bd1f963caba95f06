/* Groups a rule's instances into candidates for findings. */
#pragma once

#include "libtrace/analysis/findings/burst.h"
#include "libtrace/analysis/findings/rule.h"

typedef struct {
    ClgFinding finding; /* with its instances, processes and fix */
    GArray *tallies;    /* ClgTally for each place, largest loss first */
    ClgTime loss_ns;
} ClgCandidate;

/* Runs the rule. Returns its candidates that lose at least `least_ns`, largest first. Groups that
 * are too small alone are one candidate if they have the same remedy. Sets `minor` to the largest
 * group that is left over, adds all losses to `curve`, and what the rule could not see to
 * `coverage`. */
GPtrArray *clg_collect_candidates(const ClgScene *scene, const ClgRule *rule, ClgTime least_ns,
                                  ClgMinorFault *minor, ClgLossCurve *curve, ClgCoverage *coverage);

void clg_finding_clear(ClgFinding *finding);
