/* What the trace shows of each part of the run. */
#pragma once

#include "libtrace/summary/summary.h"

/* The one base of all shares: the wall time without stops, and without what timing added if that
 * is much. It is the sum of the parts for which the second function holds. */
ClgTime clg_running_time(const ClgAnalysis *analysis);
bool clg_part_is_running_time(const ClgAnalysis *analysis, ClgPart part);

/* The CLG_PART_BITs of the large parts of the working time that no cause accounts for. */
unsigned clg_find_unexplained_parts(const ClgAnalysis *analysis);

/* The largest kernel that takes a large part of the run and was not examined; or NULL. */
const char *clg_name_kernel_to_examine(const ClgAnalysis *analysis);

/* What stands out in it, to follow a comma: "above all relax", "2.00 s in save". May be NULL. */
const char *clg_phrase_part(const ClgSummary *summary, ClgPart part);
