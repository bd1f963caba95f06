/* Where the time of a trace went, why, and what a fix would save. Reads a model; does no I/O. */
#pragma once

#include "libtrace/analysis/accounts/blocked.h"
#include "libtrace/analysis/findings/instances.h"
#include "libtrace/model/progress.h"

/* Returns NULL only if cancelled. The model must outlive the analysis. */
ClgAnalysis *clg_analysis_new(const ClgModel *model, const ClgProgress *progress);

/* Also gives faults that seem too small to report, and trusts what waits cost on a busy machine.
 * It is for a caller that will measure each fix, as the replay can fall far short. */
ClgAnalysis *clg_analysis_new_eager(const ClgModel *model);

void clg_analysis_free(ClgAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgAnalysis, clg_analysis_free)

const char *const *clg_rule_names(void); /* NULL-terminated */

/* "Waiting in a loop"; or `name` itself if no rule has it. */
const char *clg_rule_title(const char *name);

/* `name` is one of those. A rule that makes only leads predicts no savings, and one that finds
 * leaks measures no time. */
bool clg_rule_predicts_savings(const char *name);
bool clg_rule_measures_time(const char *name);
bool clg_rule_is_examined(const char *name); /* only a kernel's replay shows its faults */
const ClgCoverage *clg_rule_coverage(const ClgAnalysis *analysis, const char *name);

/* The first wait or poll that returned because the command had ended, or CLG_NONE. */
ClgIndex clg_analysis_covering_wait(const ClgAnalysis *analysis, ClgIndex command);

/* Replays with the finding's fix applied, or unchanged for NULL, and without stops. Safe on any
 * thread. */
ClgReplay *clg_replay_finding(const ClgAnalysis *analysis, const ClgFinding *finding);
void clg_replay_free(ClgReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgReplay, clg_replay_free)
