/* Groups a rule's instances into candidates for findings. */
#pragma once

#include "libtrace/analysis/findings/burst.h"
#include "libtrace/analysis/findings/rule.h"

typedef struct {
    ClgFinding finding; /* with its instances, processes and fix */
    GArray *tallies;    /* ClgTally for each place, largest loss first */
    ClgTime loss_ns;
} ClgCandidate;

/* Runs the rule. Returns its candidates that lose at least `least_ns`, largest first. Those past
 * the first `most` - 1, and those too small alone, are joined into a last one. If the
 * rest are too small even together, sets `minor` to the largest of them. Adds all losses to
 * `curve`. */
GPtrArray *clg_collect_candidates(const ClgScene *scene, const ClgRule *rule, ClgTime least_ns,
                                  uint32_t most, ClgMinorFault *minor, ClgLossCurve *curve);

void clg_finding_clear(ClgFinding *finding);
