/* A change that may be worth trying: the patches that make it, and what is known of it so far. */
#pragma once

#include "libtrace/compare/measurement.h"
#include "libtrace/summary/summary.h"
#include "libtrace/trial/plan/plan.h"

typedef struct {
    ClgIndex site; /* one of those with its key */
    ClgPatch patch;
    GByteArray *choices; /* or NULL */
} ClgSitePatch;

typedef struct {
    ClgTime unchanged[CLG_MOST_ROUNDS];
    ClgTime changed[CLG_MOST_ROUNDS];
} ClgRoundTimes;

typedef struct ClgExperiment {
    ClgTrial trial;   /* its strings are phrases */
    GArray *patches;  /* ClgSitePatch; empty if it cannot be applied */
    GArray *ends;     /* ClgIndex: the sites that end its stretch */
    uint32_t members; /* the bits of the experiments whose patches it applies */

    const ClgFinding *finding;         /* those that share one exclude each other; may be NULL */
    const struct ClgExperiment *first; /* this one is needless if that passes its checks */
    bool is_guess;                     /* no reported finding advises it */
    bool is_only_watched; /* the real fix is more than its patches, so they are never timed */
    bool touch_refutes;   /* else the fix would also move the host's use of the data */
    const char *doubt;    /* why equal bytes would not prove it right, as a clause; or NULL */
    const char *misfit;   /* the remark if its patches change no call */

    double
        rounding_error; /* in a replay of one launch; above 0, the program's results may differ */

    bool is_running; /* it has passed its checks, and more rounds are of use */
    bool lacks_stretch;
    ClgRoundTimes stretch;
    ClgRoundTimes run;
} ClgExperiment;

ClgExperiment *clg_experiment_new(const char *rule, ClgIndex site);
void clg_experiment_free(ClgExperiment *experiment);

/* Patches the calls whose element of `choices` is not 0. A run knows a call only by its site's key
 * and its number in its thread, so one is left alone where threads disagree about it. With
 * `every_call`, a site that has a chosen call is patched throughout. */
void clg_experiment_patch(ClgExperiment *experiment, const ClgModel *model, ClgPatch patch,
                          const uint8_t *choices, bool every_call);

/* Sets the elements of `choices` for the calls of a build, which may be CLG_NONE. */
void clg_choose_build(const ClgModel *model, ClgIndex build, uint8_t *choices);

/* Call it once all patches are added. The stretch lasts until the program has waited for all that
 * they touch, and for the `commands`. */
void clg_experiment_find_stretch(ClgExperiment *experiment, const ClgSummary *summary,
                                 const ClgIndex *commands, uint32_t n_commands);

/* Adds to the words for its change. */
void clg_experiment_add_words(ClgExperiment *experiment, const char *words);

/* The same with the lines of the chosen calls in place of the one "%s", unless none is chosen. */
void clg_experiment_describe(ClgExperiment *experiment, const ClgModel *model, const char *sentence,
                             const uint8_t *choices);

bool clg_experiment_has_patch(const ClgExperiment *experiment, bool (*test)(ClgPatchKind kind));

/* Says so if other callers reach the lines that it patches, since an edit there would reach them
 * too.
 */
void clg_experiment_describe_rest(ClgExperiment *experiment, const ClgModel *model);

/* Whether removing a wait can change the order in which commands run. */
bool clg_commands_can_overtake(const ClgModel *model);

/* Whether their patches at one site exclude each other, or they are two cures for one fault. */
bool clg_experiments_conflict(const ClgModel *model, const ClgExperiment *a,
                              const ClgExperiment *b);
