/* The words for what trials have measured, the same in every front end. */
#pragma once

#include "libtrace/summary/summary.h"

/* "saves 1.19 s (1.16 s to 1.22 s), same results", "no gain", "changes the result" */
const char *clg_phrase_trial(const ClgTrial *trial);

/* Its `headline` is NULL unless a trial has found a gain. */
ClgVerdict clg_judge_by_trials(const ClgAnalysis *analysis);
