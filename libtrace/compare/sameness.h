/* Tells a fault that came or went from one that only crossed its threshold by chance. */
#pragma once

#include "libtrace/summary/summary.h"

/* Whether each thread made the same calls in the same order, on the same kinds of object. Lines
 * and times do not count, nor status queries, whose number depends on time. */
bool clg_runs_make_same_calls(const ClgSummary *first, const ClgSummary *second);

/* Whether `other` has the fault too, although it has no such finding. */
bool clg_fault_persists(const ClgSummary *summary, const ClgFinding *finding,
                        const ClgSummary *other, bool makes_same_calls);
