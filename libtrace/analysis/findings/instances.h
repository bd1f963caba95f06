/* Where on the timeline the instances of a finding lie. Both functions need the gaps. */
#pragma once

#include "libtrace/analysis/base/results.h"

/* The stretch of time that one instance lost. Cheap enough to call while drawing. */
ClgSpan clg_finding_instance_span(const ClgAnalysis *analysis, const ClgFinding *finding,
                                  uint32_t instance);

void clg_finding_choose_typical(const ClgAnalysis *analysis, ClgFinding *finding);
