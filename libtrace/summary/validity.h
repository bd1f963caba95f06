/* Whether a run's figures can be judged, and compared with another's. */
#pragma once

#include "libtrace/summary/summary.h"

enum { CLG_SIGNAL_STATUS = 128 }; /* plus the signal's number */

/* Needs the summary's failures, its `validity.unseen` and its figures for each process. `model` is
 * the one that its window was cut from. */
ClgValidity clg_judge_validity(const ClgSummary *summary, const ClgModel *model,
                               ClgTimeWindow window);

/* Copies a validity, with its strings, into the current pool of phrases. */
ClgValidity clg_validity_copy(ClgValidity validity);

/* Why the run's wall time cannot be compared with the other's, as a clause; or NULL. Failures that
 * both runs have are no reason. */
const char *clg_flaw_beside(const ClgSummary *summary, const ClgSummary *other);

/* Why a rule may have missed a fault of the run, or a part of its cost, as a clause; or NULL. A
 * `rule` of NULL stands for all that predict savings. */
const char *clg_find_blind_spot(const ClgSummary *summary, const char *rule);

/* Why the times of two runs cannot be compared, as a clause; or NULL. */
const char *clg_find_mismatch(const ClgSummary *first, const ClgSummary *second);

/* Clauses on what differs beside the program, and may explain a change in its times: the devices,
 * their drivers, and the cost of timing. The caller frees the array. */
GPtrArray *clg_list_changes_of_setting(const ClgSummary *first, const char *first_name,
                                       const ClgSummary *second, const char *second_name);

/* "crashed with signal 11 (Segmentation fault)"; "ended with status 3"; NULL if it ended
 * well or ran on. */
const char *clg_phrase_ending(const ClgProcess *process);

/* "Failed", "Crashed", "Killed" or "Stuck". `call` is one that never returned, or CLG_NONE. */
const char *clg_label_ending(const ClgModel *model, ClgIndex process, ClgIndex call);
