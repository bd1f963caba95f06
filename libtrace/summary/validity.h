/* Whether a run's figures can be judged, and compared with another's. */
#pragma once

#include "libtrace/summary/summary.h"

enum { CLG_SIGNAL_STATUS = 128 }; /* plus the signal's number */

/* Needs the summary's failures and its figures for each process. */
ClgValidity clg_judge_validity(const ClgSummary *summary);

/* The run's flaw, unless that is only failures which the other run has too. */
const char *clg_flaw_beside(const ClgSummary *summary, const ClgSummary *other);

/* Why the times of two runs cannot be compared, as a clause; or NULL. */
const char *clg_find_mismatch(const ClgSummary *first, const ClgSummary *second);

/* If only one run was sampled, and timing every command slowed the other: a clause that says so.
 * Else NULL. */
const char *clg_find_uneven_timing(const ClgSummary *first, const char *first_name,
                                   const ClgSummary *second, const char *second_name);

/* "the program", or the process's name if there are several. */
const char *clg_phrase_subject(const ClgModel *model, ClgIndex process);

/* "crashed with signal 11 (Segmentation fault)"; NULL if it exited. */
const char *clg_phrase_ending(const ClgProcess *process);

/* "Crashed", "Killed" or "Stuck". `call` is one that never returned, or CLG_NONE. */
const char *clg_label_ending(const ClgModel *model, ClgIndex process, ClgIndex call);
