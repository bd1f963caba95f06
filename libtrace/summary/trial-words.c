#include "libtrace/summary/trial-words.h"

#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"

const char *clg_phrase_trial(const ClgTrial *trial)
{
    ClgMeasurement measured = trial->stretch;
    switch (trial->outcome) {
    case CLG_TRIAL_FASTER:
        return clg_phrase(
            "saves %s, %s",
            clg_phrase_interval(measured.saving_ns, measured.low_ns, measured.high_ns),
            trial->results == CLG_RESULTS_EQUAL   ? "same results"
            : trial->results == CLG_RESULTS_CLOSE ? "close results"
                                                  : "results unchecked");
    case CLG_TRIAL_NO_GAIN:
        return measured.high_ns > 0
                   ? clg_phrase("no gain (at most %s)", clg_phrase_time(measured.high_ns))
                   : "no gain";
    case CLG_TRIAL_SLOWER:
        return clg_phrase("slower by %s", clg_phrase_time(-measured.saving_ns));
    case CLG_TRIAL_UNCLEAR:
        if (trial->rounds == 0)
            return "not timed, as time ran out";
        return clg_phrase("unclear after %s (%s to %s saved)",
                          clg_phrase_counted(trial->rounds, "round"),
                          clg_phrase_time(measured.low_ns), clg_phrase_time(measured.high_ns));
    case CLG_TRIAL_CHANGES_RESULT:
        return "changes the result";
    case CLG_TRIAL_FAILED:
        return "the changed program failed";
    default:
        return "cannot be tried from outside";
    }
}

ClgVerdict clg_judge_by_trials(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    const ClgTrial *best = NULL;
    uint32_t n_faster = 0;
    for (const ClgTrial *trial = model->trials; trial < model->trials + model->n_trials; trial++) {
        if (trial->outcome != CLG_TRIAL_FASTER)
            continue;
        n_faster += trial->site != CLG_NONE;
        if (best == NULL || trial->stretch.saving_ns > best->stretch.saving_ns)
            best = trial;
    }
    if (best == NULL)
        return (ClgVerdict){0};
    const char *subject = best->site == CLG_NONE ? "Together, the changes save"
                          : n_faster == 1        ? "One change saves"
                                          : clg_phrase("The best of %u changes saves", n_faster);
    const char *saving = clg_phrase_time(best->stretch.saving_ns);
    const char *share = clg_phrase_share(best->stretch.saving_ns, best->run.baseline_ns);
    return (ClgVerdict){
        clg_phrase("%s %s (%s)", subject, saving, share),
        clg_phrase("%s %s of this %s run (%s), measured%s.", subject, saving,
                   clg_phrase_time(best->run.baseline_ns), share,
                   best->results == CLG_RESULTS_UNCHECKED ? "; the results are unchecked"
                   : best->results == CLG_RESULTS_CLOSE   ? "; it changes the precision"
                                                          : "")};
}
