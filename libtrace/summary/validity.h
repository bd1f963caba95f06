/* Whether a run's figures can be judged, and compared with another's. */
#pragma once

#include "libtrace/summary/summary.h"

enum { CLG_SIGNAL_STATUS = 128 }; /* plus the signal's number */

/* Needs the summary's figures for each process. */
ClgValidity clg_judge_validity(const ClgSummary *summary);

/* Why the times of two runs cannot be compared, as a clause; or NULL. */
const char *clg_find_mismatch(const ClgSummary *first, const ClgSummary *second);

/* "clFinish at solver.c:42 never returned; ..." */
const char *clg_phrase_stuck_call(const ClgAnalysis *analysis, const ClgStuckCall *stuck);
