/* The order in which findings and leads are shown. */
#pragma once

#include "libtrace/analysis/base/results.h"

/* Sorts the analysis's findings, of which there are `count` with the leads, and ranks them. */
void clg_rank_findings(ClgAnalysis *analysis, uint32_t count);

/* The time by which it is ranked; 0 if a user can gain none from it. */
ClgTime clg_finding_weight(const ClgFinding *finding);
