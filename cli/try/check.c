#include "cli/try/check.h"

#include "cli/try/baseline.h"
#include "cli/try/outputs.h"
#include "libtrace/ingest/symbols.h"
#include "libtrace/model/blame.h"
#include "libtrace/model/own-code.h"
#include "libtrace/model/phrase.h"

static const char *phrase_site(const ClgModel *model, uint64_t key)
{
    for (const ClgSite *site = model->sites; site < model->sites + model->n_sites; site++) {
        if (site->key == key)
            return clg_phrase("%s at %s", site->function,
                              clg_phrase_place(clg_stack_own_frame(model, site->stack)));
    }
    return "a call that the unchanged program does not make";
}

static const char *phrase_touch(const ClgRunFindings *found)
{
    g_autoptr(ClgModel) scratch = clg_model_new();
    ClgSymbols *symbols = clg_symbols_new(scratch, NULL);
    ClgRawFrame frames[CLG_MOST_TOUCH_FRAMES];
    uint32_t count = MIN(found->n_touch_frames, CLG_MOST_TOUCH_FRAMES);
    for (uint32_t i = 0; i < count; i++) {
        const ClgTouchFrame *frame = &found->touch[i];
        const char *path =
            clg_model_intern(scratch, clg_phrase("%.*s", (int)sizeof frame->path, frame->path));
        const char *function =
            clg_model_intern(scratch, clg_phrase("%.*s", (int)sizeof frame->script_function,
                                                 frame->script_function));
        frames[i] = *function != '\0' ? (ClgRawFrame){.offset = frame->offset, path, function}
                                      : (ClgRawFrame){clg_symbols_module(symbols, path, NULL, 0),
                                                      .offset = frame->offset};
    }
    ClgIndex stack = clg_symbols_stack(symbols, frames, count);
    clg_symbols_free(symbols);
    clg_choose_blame(scratch);
    return clg_phrase_place(clg_stack_own_frame(scratch, stack));
}

static void settle(ClgExperiment *experiment, ClgTrialOutcome outcome, ClgResults results,
                   const char *remark)
{
    experiment->trial.outcome = outcome;
    experiment->trial.results = results;
    experiment->trial.remark = remark;
}

static void settle_by_touch(ClgExperiment *experiment, const ClgRunFindings *found)
{
    const char *line = phrase_touch(found);
    const char *remark =
        found->alarm == CLG_ALARM_READ
            ? clg_phrase("The host reads the data at %s, before it would arrive.", line)
            : clg_phrase("The host %s the memory at %s, while a command would still need it.",
                         found->alarm == CLG_ALARM_WRITE ? "writes to" : "frees", line);
    if (experiment->touch_refutes)
        settle(experiment, CLG_TRIAL_CHANGES_RESULT, CLG_RESULTS_DIFFERENT, remark);
    else
        settle(experiment, CLG_TRIAL_NOT_POSSIBLE, CLG_RESULTS_UNCHECKED,
               clg_phrase("%s That code must change too.", remark));
    if (!experiment->touch_refutes)
        experiment->trial.change = experiment->finding->advice;
}

/* Why a watching run that saw no touch proves nothing; or NULL. */
static const char *doubt_of_watch(const ClgTrySession *session, const ClgProgramRun *run)
{
    const ClgRunFindings *found = &session->plan.plan->found;
    if (found->alarm == CLG_ALARM_MAYBE)
        return clg_phrase("the host may touch the delayed memory at %s", phrase_touch(found));
    if (found->alarm != CLG_ALARM_NONE || clg_phrase_breakdown(session, run) != NULL ||
        run->status != session->status || found->n_commands != session->n_commands ||
        clg_outputs_compare(session) != NULL)
        return "the host's use of the delayed memory could not be watched";
    if (found->n_shared_watches > 0)
        return "another thread may have touched the delayed memory unseen";
    return NULL;
}

static const char *doubt_of_comparison(const ClgTrySession *session, const ClgModel *model)
{
    const ClgRunFindings *found = &session->plan.plan->found;
    uint64_t site = clg_expected_data_left_out(session->data);
    const char *output = clg_outputs_find_unusable(session);
    if (clg_expected_data_is_too_much(session->data))
        return "there are too many transfers to compare";
    if (site != 0 || output != NULL)
        return clg_phrase("%s differs between unchanged runs",
                          site != 0 ? clg_phrase("the data of %s", phrase_site(model, site))
                                    : output);
    if (found->n_uncompared > 0 || found->has_unseen_writes)
        return "the device writes memory that the host can read with no command";
    return NULL;
}

static const char *find_difference(const ClgTrySession *session, const ClgModel *model,
                                   const ClgProgramRun *run)
{
    const ClgRunFindings *found = &session->plan.plan->found;
    if (found->alarm == CLG_ALARM_OTHER_DATA)
        return clg_phrase("With it, %s gets other data.", phrase_site(model, found->alarm_site));
    if (run->status != session->status) {
        const char *words = clg_outputs_last_words(session);
        return clg_phrase("With it, the program ends with status %d%s%s", run->status,
                          words != NULL ? ": " : ".", words != NULL ? words : "");
    }
    if (found->n_commands != session->n_commands)
        return clg_phrase("With it, the program enqueues %s in place of %s.",
                          clg_phrase_counted(found->n_commands, "command"),
                          clg_phrase_count(session->n_commands));
    return clg_outputs_compare(session);
}

static void judge_comparison(const ClgTrySession *session, const ClgModel *model,
                             ClgExperiment *experiment, const ClgProgramRun *run, const char *doubt)
{
    const ClgRunFindings *found = &session->plan.plan->found;
    const char *breakdown =
        found->alarm == CLG_ALARM_NONE ? clg_phrase_breakdown(session, run) : NULL;
    const char *difference = breakdown == NULL ? find_difference(session, model, run) : NULL;
    if (doubt == NULL)
        doubt = doubt_of_comparison(session, model);
    if (breakdown != NULL) {
        settle(experiment, CLG_TRIAL_FAILED, CLG_RESULTS_UNCHECKED, breakdown);
    } else if (difference != NULL) {
        settle(experiment, CLG_TRIAL_CHANGES_RESULT, CLG_RESULTS_DIFFERENT, difference);
    } else if ((found->took_effect & experiment->members) == 0) {
        settle(experiment, CLG_TRIAL_NOT_POSSIBLE, CLG_RESULTS_UNCHECKED, experiment->misfit);
    } else {
        settle(experiment, CLG_TRIAL_UNCLEAR,
               doubt != NULL ? CLG_RESULTS_UNCHECKED : CLG_RESULTS_EQUAL,
               doubt != NULL ? clg_phrase("No difference was seen, but %s.", doubt) : NULL);
        experiment->is_running = true;
    }
    if (found->has_made_up_timings && experiment->patches->len > 0)
        experiment->trial.change =
            clg_phrase("%s Keep the events, and read their timings after that wait.",
                       experiment->trial.change);
}

static bool check_once(ClgTrySession *session, const ClgModel *model, ClgExperiment *experiment,
                       bool needs_watch, GError **error)
{
    ClgProgramRun run;
    const ClgRunFindings *found = &session->plan.plan->found;
    const char *doubt = NULL;
    if (needs_watch) {
        if (!clg_session_run(session, CLG_PURPOSE_WATCH, experiment->members, &run, error))
            return false;
        if (found->alarm == CLG_ALARM_READ || found->alarm == CLG_ALARM_WRITE ||
            found->alarm == CLG_ALARM_RELEASE) {
            settle_by_touch(experiment, found);
            return true;
        }
        if (session->is_interrupted || experiment->is_only_watched)
            return true;
        doubt = doubt_of_watch(session, &run);
    }
    if (!clg_session_run(session, CLG_PURPOSE_COMPARE, experiment->members, &run, error))
        return false;
    if (!session->is_interrupted)
        judge_comparison(session, model, experiment, &run,
                         doubt != NULL ? doubt : experiment->doubt);
    return true;
}

/* The comparing run was ended at the first difference, so another shows that it runs to its end. */
static bool accept_rounding(ClgTrySession *session, ClgExperiment *experiment, GError **error)
{
    ClgProgramRun run;
    if (!clg_session_run(session, CLG_PURPOSE_TIME, experiment->members, &run, error))
        return false;
    if (run.end != CLG_RUN_ENDED || run.status != session->status)
        return true;
    settle(experiment, CLG_TRIAL_UNCLEAR, CLG_RESULTS_CLOSE,
           clg_phrase("It changes the results: in one launch by a relative error of at most %.2g, "
                      "which may grow over the run.",
                      experiment->rounding_error));
    experiment->is_running = true;
    return true;
}

/* The unchanged runs may have agreed by chance, as on the time of day or a rounded rate. So a
 * difference stands only if one more of them shows nothing else to vary. */
bool clg_check_experiment(ClgTrySession *session, const ClgModel *model, ClgExperiment *experiment,
                          bool needs_watch, GError **error)
{
    const ClgPlan *plan = session->plan.plan;
    const ClgTrial unchecked = experiment->trial;
    if (!check_once(session, model, experiment, needs_watch, error))
        return false;
    if (plan->purpose != CLG_PURPOSE_COMPARE ||
        experiment->trial.outcome != CLG_TRIAL_CHANGES_RESULT)
        return true;
    if (experiment->rounding_error > 0)
        return accept_rounding(session, experiment, error);
    bool more_varies = false;
    bool succeeded = clg_learn_again(session, &more_varies, error);
    if (!succeeded || more_varies)
        experiment->trial = unchecked;
    return succeeded &&
           (!more_varies || check_once(session, model, experiment, needs_watch, error));
}

const char *clg_phrase_checks(const ClgTrySession *session, const ClgModel *model)
{
    g_autoptr(GPtrArray) left_out = g_ptr_array_new_with_free_func(g_free);
    uint64_t site = clg_expected_data_left_out(session->data);
    if (site != 0)
        g_ptr_array_add(left_out, g_strconcat("the data of ", phrase_site(model, site), NULL));
    clg_outputs_list_left_out(session, left_out);
    g_ptr_array_add(left_out, NULL);
    g_autofree char *list = g_strjoinv("; ", (char **)left_out->pdata);
    return clg_phrase("The checks hold for this input.%s",
                      *list != '\0'
                          ? clg_phrase(" Left out, as it differs between unchanged runs: %s.", list)
                          : "");
}
