/* The words for what a finding saves or a lead costs, the same in every front end. */
#pragma once

#include "libtrace/analysis/base/results.h"

/* Its number in the report, from 1. */
uint32_t clg_finding_number(const ClgAnalysis *analysis, const ClgFinding *finding);

/* How many at the top of the ranking are worth a reader's time. The rest are asides, or refuted. */
uint32_t clg_count_causes(const ClgAnalysis *analysis);

/* Its row in the view `findings` or `leads`, from 0. */
ClgIndex clg_finding_row(const ClgAnalysis *analysis, const ClgFinding *finding);

/* "310 ms (280 ms to 340 ms)" */
const char *clg_phrase_interval(ClgTime ns, ClgTime low_ns, ClgTime high_ns);

/* What the fix gives alone, or what the lead costs: "51.4 ms", "CPU time", "240 MiB". */
const char *clg_phrase_figure(const ClgFinding *finding);

/* "the host does not ...", with its full stop; NULL if the advice is safe. */
const char *clg_phrase_condition(const ClgFinding *finding);

/* "Waiting in a loop", "Slow host code in load", "Double precision in relax" */
const char *clg_phrase_title(const ClgModel *model, const ClgFinding *finding);

/* "saves about 310 ms (280 ms to 340 ms)", "may save ..." with a condition, or "costs 144 ms". */
const char *clg_phrase_claim(const ClgFinding *finding);

/* Where space is short: "a fix saves about 310 ms", "saves 310 ms, measured" or "costs 144 ms". */
const char *clg_phrase_short_claim(const ClgFinding *finding);

/* The label that front ends put before the advice. */
static inline const char *clg_advice_label(const ClgFinding *finding)
{
    return finding->is_lead ? "Try" : "Fix";
}
