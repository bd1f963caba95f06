#pragma once

#include "libtrace/analysis/analysis.h"

/* The part of the run worth opening on: where commands ran, with an instance of each finding and
 * any call that never returned, but without start-up and teardown. */
ClgSpan clg_find_active_span(const ClgAnalysis *analysis);
