#include "cli/try/choice.h"

#include "cli/try/from-remedies.h"
#include "cli/try/hunches.h"

#include <string.h>

/* Small faults are added until so many changes can be applied. */
enum { ENOUGH_CHANGES = 8 };

static bool is_wanted(const char *rule, const char *only)
{
    return only == NULL || strcmp(rule, only) == 0;
}

/* Instances are in order. */
static bool share_a_call(const ClgFinding *a, const ClgFinding *b)
{
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
        if (a->instances[i] == b->instances[j])
            return true;
        *(a->instances[i] < b->instances[j] ? &i : &j) += 1;
    }
    return false;
}

static bool is_reported(const ClgAnalysis *analysis, const ClgFinding *finding)
{
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        if (strcmp(analysis->findings[i].rule, finding->rule) == 0 &&
            share_a_call(&analysis->findings[i], finding))
            return true;
    }
    return false;
}

static bool can_be_timed(const ClgExperiment *experiment)
{
    return experiment->patches->len > 0 && !experiment->is_only_watched;
}

static uint32_t count_timed(const GPtrArray *experiments)
{
    uint32_t count = 0;
    for (guint i = 0; i < experiments->len; i++)
        count += can_be_timed(experiments->pdata[i]);
    return count;
}

/* Marks the experiments from `first` on as guesses, and drops those that are of no use. */
static void keep_guesses(GPtrArray *experiments, guint first, const char *only)
{
    for (guint i = experiments->len; i-- > first;) {
        ClgExperiment *experiment = experiments->pdata[i];
        experiment->is_guess = true;
        if (!is_wanted(experiment->trial.rule, only) || !can_be_timed(experiment))
            g_ptr_array_remove_index(experiments, i);
    }
}

GPtrArray *clg_choose_experiments(const ClgSummary *summary, const ClgAnalysis *eager,
                                  const ClgExpectedData *data, const char *only)
{
    GPtrArray *experiments = g_ptr_array_new_with_free_func((GDestroyNotify)clg_experiment_free);
    const ClgAnalysis *reported = summary->analysis;
    for (uint32_t i = 0; i < clg_analysis_count_ranked(reported); i++) {
        if (is_wanted(reported->ranking[i]->rule, only))
            clg_add_experiments_of_finding(experiments, summary, reported->ranking[i]);
    }
    guint n_advised = experiments->len;
    clg_add_hunches(experiments, summary, data);
    keep_guesses(experiments, n_advised, only);
    for (uint32_t i = 0;
         i < clg_analysis_count_ranked(eager) && count_timed(experiments) < ENOUGH_CHANGES; i++) {
        if (is_wanted(eager->ranking[i]->rule, only) && !is_reported(reported, eager->ranking[i]))
            clg_add_experiments_of_finding(experiments, summary, eager->ranking[i]);
        keep_guesses(experiments, n_advised, only);
    }
    return experiments;
}
