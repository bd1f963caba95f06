/* The one-line answer for a run. */
#pragma once

#include "libtrace/summary/summary.h"

/* Needs all other figures of the summary. */
ClgVerdict clg_reach_verdict(const ClgSummary *summary, const char *answers[2]);
