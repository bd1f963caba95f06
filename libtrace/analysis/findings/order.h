/* The order in which findings and leads are shown. */
#pragma once

#include "libtrace/analysis/base/results.h"

/* Sorts the analysis's findings, of which there are `count` with the leads, and ranks them. */
void clg_rank_findings(ClgAnalysis *analysis, uint32_t count);
