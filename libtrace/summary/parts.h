/* A sentence for each large part of the working time that no finding or lead accounts for. */
#pragma once

#include "libtrace/summary/summary.h"

/* The CLG_PART_BITs of those parts. */
unsigned clg_find_unexplained_parts(const ClgAnalysis *analysis);

/* What the trace shows of such a part. */
const char *clg_phrase_part(const ClgSummary *summary, ClgPart part);
