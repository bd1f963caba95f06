#include "cli/try/trials.h"

#include "cli/try/check.h"
#include "cli/try/choice.h"
#include "cli/try/kernels.h"
#include "cli/try/rounds.h"
#include "libtrace/model/phrase.h"
#include "libtrace/spool/spool.h"

/* The default budget is a minute, or else enough for the checks and so many rounds. */
#define SHORTEST_BUDGET_NS ((ClgTime)60000000000)
enum { DEFAULT_ROUNDS = 8, RUNS_OF_CHECK = 2 };

/* With several changes, the rest of the budget is kept for running the winners together. */
#define SHARE_FOR_SINGLE_CHANGES 0.75

/* A fix depends on others if this share of its predicted saving does. */
#define SHARE_THAT_NEEDS_OTHERS 0.2

static void set_budget(ClgTrySession *session, const GPtrArray *experiments)
{
    uint32_t count = 0;
    for (guint i = 0; i < experiments->len; i++)
        count += ((const ClgExperiment *)experiments->pdata[i])->members != 0;
    ClgTime n_runs = count * RUNS_OF_CHECK + (count + 1) * DEFAULT_ROUNDS + 1;
    ClgTime needed_ns = clg_now_ns() - session->begin_ns + n_runs * session->run_ns;
    session->has_budget = true;
    session->budget_ns =
        MAX(SHORTEST_BUDGET_NS,
            (ClgTime)((double)needed_ns / (count > 1 ? SHARE_FOR_SINGLE_CHANGES : 1)));
}

static const char *phrase_name(const ClgModel *model, const ClgTrial *trial)
{
    return clg_phrase(
        "%s at %s", trial->rule,
        clg_phrase_place(clg_stack_own_frame(model, model->sites[trial->site].stack)));
}

/* Whether it came to nothing, and no reader would miss it. */
static bool is_idle_guess(const ClgExperiment *experiment)
{
    ClgTrialOutcome outcome = experiment->trial.outcome;
    bool is_unchecked = outcome == CLG_TRIAL_UNCLEAR && !experiment->is_running;
    return experiment->is_guess &&
           (outcome == CLG_TRIAL_NOT_POSSIBLE || (is_unchecked && experiment->first != NULL) ||
            (outcome == CLG_TRIAL_CHANGES_RESULT && experiment->finding != NULL));
}

/* The watching run also saves binaries. */
static bool is_watched(ClgPatchKind kind)
{
    return clg_patch_removes_wait(kind) || kind == CLG_PATCH_KEEP_BINARY;
}

static bool check_all(ClgTrySession *session, const ClgModel *model, GPtrArray *experiments,
                      GError **error)
{
    g_autoptr(GPtrArray) unwanted = g_ptr_array_new();
    for (guint i = 0; i < experiments->len; i++) {
        ClgExperiment *experiment = experiments->pdata[i];
        bool is_needless = false;
        for (const ClgExperiment *other = experiment->first; other != NULL; other = other->first)
            is_needless |= other->is_running;
        if (!is_needless && experiment->members != 0 &&
            clg_session_has_time_for(session, RUNS_OF_CHECK, 1)) {
            clg_session_announce(session,
                                 clg_phrase("checking %s", phrase_name(model, &experiment->trial)));
            if (!clg_check_experiment(session, model, experiment,
                                      clg_experiment_has_patch(experiment, is_watched), error))
                return false;
        }
        if (is_needless || is_idle_guess(experiment))
            g_ptr_array_add(unwanted, experiment);
    }
    for (guint i = 0; i < unwanted->len; i++)
        g_ptr_array_remove(experiments, unwanted->pdata[i]);
    return true;
}

static int compare_savings(const void *a, const void *b)
{
    ClgTime x = (*(ClgExperiment *const *)a)->trial.stretch.saving_ns;
    ClgTime y = (*(ClgExperiment *const *)b)->trial.stretch.saving_ns;
    return (x < y) - (x > y);
}

static bool is_winner(const ClgExperiment *experiment)
{
    return experiment->trial.outcome == CLG_TRIAL_FASTER;
}

static bool does_no_harm(const ClgExperiment *experiment)
{
    ClgTrialOutcome outcome = experiment->trial.outcome;
    return is_winner(experiment) ||
           (experiment->trial.rounds > 0 &&
            (outcome == CLG_TRIAL_NO_GAIN || outcome == CLG_TRIAL_UNCLEAR));
}

/* Whether the trace says that much of its saving comes only beside other fixes. */
static bool gains_beside_others(const ClgExperiment *experiment)
{
    const ClgFinding *finding = experiment->finding;
    return does_no_harm(experiment) && finding != NULL &&
           (double)finding->alone_ns < (1 - SHARE_THAT_NEEDS_OTHERS) * (double)finding->saving_ns;
}

/* The best first, without those that conflict with a better one or change the precision. */
static GPtrArray *find_team(const ClgModel *model, const GPtrArray *experiments,
                            bool (*is_member)(const ClgExperiment *experiment))
{
    GPtrArray *team = g_ptr_array_new();
    for (guint i = 0; i < experiments->len; i++) {
        const ClgExperiment *experiment = experiments->pdata[i];
        if (experiment->trial.site != CLG_NONE && experiment->members != 0 &&
            experiment->trial.results != CLG_RESULTS_CLOSE && is_member(experiment))
            g_ptr_array_add(team, experiments->pdata[i]);
    }
    g_ptr_array_sort(team, compare_savings);
    for (guint i = 0; i < team->len; i++) {
        for (guint j = team->len; --j > i;) {
            if (clg_experiments_conflict(model, team->pdata[i], team->pdata[j]))
                g_ptr_array_remove_index(team, j);
        }
    }
    return team;
}

/* The changes to run together. Two waits may each hide what the other costs, so that neither wins
 * alone; where the trace says so, all that did no harm take part. */
static GPtrArray *choose_team(const ClgModel *model, const GPtrArray *experiments)
{
    bool needs_all = false;
    for (guint i = 0; i < experiments->len; i++)
        needs_all |= gains_beside_others(experiments->pdata[i]);
    return find_team(model, experiments, needs_all ? does_no_harm : is_winner);
}

static bool loosens_order(ClgPatchKind kind)
{
    return clg_patch_removes_wait(kind) || kind == CLG_PATCH_DROP_EVENT ||
           kind == CLG_PATCH_CHAIN_QUEUE || kind == CLG_PATCH_THREAD_QUEUE ||
           kind == CLG_PATCH_REUSE;
}

static bool combine(ClgTrySession *session, const ClgModel *model, GPtrArray *experiments,
                    const GPtrArray *team, GError **error)
{
    for (guint i = 0; i < experiments->len; i++)
        ((ClgExperiment *)experiments->pdata[i])->is_running = false;
    ClgExperiment *all = clg_experiment_new(CLG_COMBINED_RULE, CLG_NONE);
    g_ptr_array_add(experiments, all);
    bool needs_watch = false;
    uint32_t n_loosening = 0;
    for (guint i = 0; i < team->len; i++) {
        const ClgExperiment *member = team->pdata[i];
        all->lacks_stretch |= member->lacks_stretch;
        all->members |= member->members;
        n_loosening += clg_experiment_has_patch(member, loosens_order);
        all->doubt = member->doubt != NULL ? member->doubt : all->doubt;
        needs_watch |= clg_experiment_has_patch(member, is_watched);
        const char *name = phrase_name(model, &member->trial);
        all->trial.change =
            i == 0 ? clg_phrase("The changes for %s", name)
                   : clg_phrase("%s%s %s%s", all->trial.change, i + 1 < team->len ? "," : " and",
                                name, i + 1 < team->len ? "" : ", together.");
    }
    if (n_loosening > 1 && all->doubt == NULL && clg_commands_can_overtake(model))
        all->doubt = "one change may remove an order between commands that another relies on";
    if (!clg_session_has_time_for(session, RUNS_OF_CHECK, 1))
        return true;
    clg_session_announce(session, "checking changes together");
    return clg_check_experiment(session, model, all, needs_watch, error) &&
           clg_run_rounds(session, experiments, 1, error);
}

static bool run_all(ClgTrySession *session, const ClgModel *model, GPtrArray *experiments,
                    GError **error)
{
    if (!check_all(session, model, experiments, error) ||
        !clg_run_rounds(session, experiments, SHARE_FOR_SINGLE_CHANGES, error))
        return false;
    g_autoptr(GPtrArray) team = choose_team(model, experiments);
    if (team->len < 2) {
        if (!clg_run_rounds(session, experiments, 1, error))
            return false;
        g_ptr_array_unref(team);
        team = choose_team(model, experiments);
    }
    if (team->len < 2)
        return true;
    if (!combine(session, model, experiments, team, error))
        return false;
    g_autoptr(GPtrArray) winners = find_team(model, experiments, is_winner);
    return is_winner(experiments->pdata[experiments->len - 1]) || winners->len < 2 ||
           winners->len == team->len || combine(session, model, experiments, winners, error);
}

static void add_note(ClgModel *model, const char *text)
{
    CLG_MODEL_APPEND(model, notes,
                     (ClgNote){CLG_NONE, clg_model_intern(model, CLG_TRIALS_TOPIC),
                               clg_model_intern(model, text)});
}

bool clg_make_trials(ClgTrySession *session, ClgModel *model, const char *only, GError **error)
{
    g_autoptr(GArray) kernel_winners = NULL;
    if (!clg_examine_kernels(session, model, only, &kernel_winners, error))
        return false;
    ClgSummary *summary = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
    ClgAnalysis *eager = clg_analysis_new_eager(model);
    g_autoptr(GPtrArray) experiments = clg_choose_experiments(summary, eager, session->data, only);
    clg_add_kernel_experiments(experiments, summary, kernel_winners, only);
    clg_plan_write(session->plan.plan, model, experiments);
    if (!session->has_budget)
        set_budget(session, experiments);
    bool succeeded = run_all(session, model, experiments, error);
    bool any_checked = false;
    bool any_lacked_time = false;
    for (guint i = 0; i < experiments->len; i++) {
        ClgTrial *trial = &((ClgExperiment *)experiments->pdata[i])->trial;
        any_checked |= trial->results == CLG_RESULTS_EQUAL || trial->rounds > 0;
        any_lacked_time |= trial->outcome == CLG_TRIAL_UNCLEAR && trial->rounds < CLG_MOST_ROUNDS;
        trial->rule = clg_model_intern(model, trial->rule);
        trial->change = clg_model_intern(model, trial->change);
        trial->remark = clg_model_intern(model, trial->remark);
    }
    /* These two share the model's arrays, which now grow. */
    clg_analysis_free(eager);
    clg_summary_free(summary);
    for (guint i = 0; i < experiments->len; i++)
        CLG_MODEL_APPEND(model, trials, ((const ClgExperiment *)experiments->pdata[i])->trial);
    if (any_checked)
        add_note(model, clg_phrase_checks(session, model));
    if (any_lacked_time && !session->is_interrupted)
        add_note(model, "A longer --budget, or --only RULE, may settle what is unclear.");
    return succeeded;
}
