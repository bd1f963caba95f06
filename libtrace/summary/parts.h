/* A sentence for each large part of the working time that no finding or lead accounts for. */
#pragma once

#include "libtrace/summary/summary.h"

/* The CLG_PART_BITs of those parts. */
unsigned clg_find_unexplained_parts(const ClgAnalysis *analysis);

/* What the trace shows of such a part. */
const char *clg_phrase_part(const ClgSummary *summary, ClgPart part);

/* Whether most kernel time is in launches that can fill their device, or whose sizes say nothing.
 */
bool clg_kernels_are_well_shaped(const ClgSummary *summary);
