#include "cli/try/rounds.h"

#include "libtrace/model/phrase.h"

typedef struct {
    ClgTime stretch_ns; /* CLG_NO_TIME if the run did not reach both of its ends */
    ClgTime run_ns;
} Times;

static Times read_times(const ClgRunFindings *found, const ClgProgramRun *run, uint32_t members)
{
    ClgSpan span = {INT64_MAX, 0};
    for (int i = -1; (i = g_bit_nth_lsf(members, i)) >= 0;) {
        ClgSpan part = {found->begin_ns[i], found->end_ns[i]};
        if (part.begin_ns == 0 || part.end_ns < part.begin_ns)
            return (Times){CLG_NO_TIME, run->wall_ns - found->excluded_ns};
        span = (ClgSpan){MIN(span.begin_ns, part.begin_ns), MAX(span.end_ns, part.end_ns)};
    }
    return (Times){span.end_ns - span.begin_ns - found->excluded_ns,
                   run->wall_ns - found->excluded_ns};
}

static void note_times(ClgExperiment *experiment, const ClgTrySession *session,
                       const ClgProgramRun *run, bool is_changed)
{
    Times times = read_times(&session->plan.plan->found, run, experiment->members);
    uint32_t round = experiment->trial.rounds;
    (is_changed ? experiment->stretch.changed : experiment->stretch.unchanged)[round] =
        times.stretch_ns;
    (is_changed ? experiment->run.changed : experiment->run.unchanged)[round] = times.run_ns;
    experiment->lacks_stretch |= times.stretch_ns == CLG_NO_TIME;
}

/* The whole run counts where it shows that the change only moved time out of its stretch. */
static void judge(ClgExperiment *experiment)
{
    ClgTrial *trial = &experiment->trial;
    trial->rounds++;
    trial->stretch = trial->run =
        clg_measure_saving(experiment->run.unchanged, experiment->run.changed, trial->rounds);
    if (!experiment->lacks_stretch) {
        ClgMeasurement stretch = clg_measure_saving(experiment->stretch.unchanged,
                                                    experiment->stretch.changed, trial->rounds);
        if (trial->rounds < CLG_FEWEST_ROUNDS || stretch.low_ns <= trial->run.high_ns)
            trial->stretch = stretch;
    }
    bool is_final = false;
    trial->outcome =
        clg_measurement_judge(trial->stretch, trial->rounds, trial->run.baseline_ns, &is_final);
    experiment->is_running = !is_final;
}

static void check_ending(const ClgTrySession *session, ClgExperiment *experiment,
                         const ClgProgramRun *run)
{
    const char *breakdown = clg_phrase_breakdown(session, run);
    if (breakdown == NULL && run->status == session->status)
        return;
    experiment->is_running = false;
    experiment->trial.outcome = CLG_TRIAL_FAILED;
    experiment->trial.results = CLG_RESULTS_UNCHECKED;
    experiment->trial.remark = breakdown != NULL
                                   ? breakdown
                                   : clg_phrase("A timed run ended with status %d.", run->status);
}

/* `order` has NULL for the unchanged run. A round counts only if that ended as it should. */
static bool run_round(ClgTrySession *session, GPtrArray *order, GError **error)
{
    bool counts = true;
    for (guint i = 0; i < order->len && counts; i++) {
        ClgExperiment *experiment = order->pdata[i];
        ClgProgramRun run;
        if (!clg_session_run(session, CLG_PURPOSE_TIME,
                             experiment != NULL ? experiment->members : 0, &run, error))
            return false;
        counts = !session->is_interrupted;
        if (counts && experiment != NULL) {
            check_ending(session, experiment, &run);
            note_times(experiment, session, &run, true);
        } else if (counts) {
            counts = run.end == CLG_RUN_ENDED && run.status == session->status;
            session->run_ns = counts ? run.wall_ns : session->run_ns;
            for (guint j = 0; j < order->len; j++) {
                if (j != i)
                    note_times(order->pdata[j], session, &run, false);
            }
        }
    }
    for (guint i = 0; i < order->len && counts; i++) {
        ClgExperiment *experiment = order->pdata[i];
        if (experiment != NULL && experiment->is_running)
            judge(experiment);
    }
    return true;
}

static uint32_t count_missing_rounds(const ClgExperiment *experiment)
{
    return CLG_FEWEST_ROUNDS - MIN(experiment->trial.rounds, CLG_FEWEST_ROUNDS);
}

/* Too few rounds prove nothing. So if time is short, only the most promising changes take part: as
 * many as can get enough. Those that have had enough go on only if there is time for all. */
static GPtrArray *draw_order(const ClgTrySession *session, const GPtrArray *experiments,
                             double share)
{
    GPtrArray *order = g_ptr_array_new();
    g_ptr_array_add(order, NULL);
    uint32_t n_changed_runs = 0;
    uint32_t n_rounds = 0;
    for (int is_refining = 0; is_refining <= 1; is_refining++) {
        for (guint i = 0; i < experiments->len; i++) {
            ClgExperiment *experiment = experiments->pdata[i];
            uint32_t n_missing = count_missing_rounds(experiment);
            if (!experiment->is_running || (n_missing == 0) != is_refining)
                continue;
            n_changed_runs += MAX(n_missing, 1);
            n_rounds = MAX(n_rounds, MAX(n_missing, 1));
            if (order->len > 1 &&
                !clg_session_has_time_for(session, n_changed_runs + n_rounds, share))
                return order;
            g_ptr_array_insert(order, g_random_int_range(0, (int)order->len + 1), experiment);
        }
    }
    return order;
}

bool clg_run_rounds(ClgTrySession *session, GPtrArray *experiments, double share, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) order = draw_order(session, experiments, share);
        if (order->len == 1 || !clg_session_has_time_for(session, order->len, share))
            return true;
        clg_session_announce(session,
                             clg_phrase("timing %s", clg_phrase_counted(order->len - 1, "change")));
        if (!run_round(session, order, error))
            return false;
    }
}
