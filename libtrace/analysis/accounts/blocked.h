/* Where the time inside blocking calls went. */
#pragma once

#include "libtrace/analysis/base/results.h"

/* The split of one blocking call. Without device times, all of it is earlier work. */
ClgBlockedSplit clg_analysis_blocked_split(const ClgAnalysis *analysis, ClgIndex call);
