/* Whether a section of the report explains something, and so has a place on the first screen. */
#pragma once

#include "libtrace/summary/summary.h"

typedef bool ClgRelevance(const ClgSummary *summary);

ClgRelevance clg_kernels_matter, clg_transfers_matter, clg_steps_matter, clg_largest_gap_matters,
    clg_host_work_matters, clg_overlap_matters, clg_workers_matter, clg_waits_matter,
    clg_calls_matter;
