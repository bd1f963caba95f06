#include "cli/try/baseline.h"

#include "cli/output/messages.h"
#include "cli/try/outputs.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"

/* A rate that is printed as 1 may be so at half speed too, but not at a quarter. */
enum { SLOWDOWN_FOR_ROUNDING = 4 };

static bool refuse(const ClgTrySession *session, const char *reason, GError **error)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "%s %s", session->argv[0], reason);
    return false;
}

static const char *phrase_circumstances(const ClgTrySession *session, const ClgProgramRun *run)
{
    const char *words = clg_outputs_last_words(session);
    return clg_phrase(
        "%s It runs with no terminal%s.",
        words != NULL ? clg_phrase(" Its last line was \"%s\".", words) : "",
        run->read_terminal
            ? ", and it reads its input: give that as in 'clgantt try -- PROGRAM < FILE'"
            : "");
}

static bool can_be_tried(const ClgTrySession *session, const ClgProgramRun *run, GError **error)
{
    if (run->end == CLG_RUN_TOO_LONG)
        return refuse(
            session,
            clg_phrase("had not ended after %s. It must end by itself, many times: give it "
                       "less work, or allow more time with --budget.%s",
                       clg_phrase_time(run->wall_ns), phrase_circumstances(session, run)),
            error);
    if (run->signal != 0)
        return refuse(session,
                      clg_phrase("crashed with nothing changed: %s.%s", g_strsignal(run->signal),
                                 phrase_circumstances(session, run)),
                      error);
    if (session->plan.plan->found.n_commands == 0)
        return refuse(session,
                      clg_phrase("ended with status %d and enqueued no OpenCL command.%s",
                                 run->status, phrase_circumstances(session, run)),
                      error);
    return true;
}

static bool repeats_itself(const ClgTrySession *session, const ClgProgramRun *run, GError **error)
{
    uint64_t n_commands = session->plan.plan->found.n_commands;
    if (run->status != session->status)
        return refuse(
            session,
            clg_phrase("ended with status %d in one run and %d in the next, so runs cannot "
                       "be compared.%s",
                       session->status, run->status, phrase_circumstances(session, run)),
            error);
    if (n_commands != session->n_commands)
        return refuse(
            session,
            clg_phrase("does other work each time it runs: %s in one run and %s in the next. "
                       "Give it a fixed seed, and a fixed amount of work in place of a "
                       "fixed time or its own tuning.",
                       clg_phrase_counted(session->n_commands, "command"),
                       clg_phrase_count(n_commands)),
            error);
    return true;
}

static bool learn_results(ClgTrySession *session, GError **error)
{
    clg_expected_data_learn(session->data, session->plan.plan);
    return clg_outputs_learn(session, error);
}

/* The first run may fill caches of the driver's and the program's own, and so do other work. The
 * last is slowed, so that a printed time cannot be the same in all by chance. */
bool clg_learn_baseline(ClgTrySession *session, GError **error)
{
    static const struct {
        int slowdown;
        const char *stage;
    } runs[] = {{1, "warming up"},
                {1, "learning its results"},
                {1, "learning what varies"},
                {2, "learning what depends on time"}};
    session->data = clg_expected_data_new();
    ClgTime run_ns = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        /* With the budget gone, nothing will be checked. */
        if (i > 1 && session->has_budget && !clg_session_has_time_for(session, 0, 1))
            break;
        ClgProgramRun run;
        clg_session_announce(session, runs[i].stage);
        if (!clg_session_learn(session, runs[i].slowdown, &run, error) || session->is_interrupted ||
            !can_be_tried(session, &run, error) || (i > 1 && !repeats_itself(session, &run, error)))
            return false;
        if (runs[i].slowdown == 1) {
            session->longest_ns = MAX(session->longest_ns, run.wall_ns);
            run_ns = run.wall_ns;
        }
        if (i == 0 && run.read_terminal)
            clg_cli_say("%s reads its input, and gets an empty line; '< FILE' gives it another",
                        session->argv[0]);
        session->status = run.status;
        session->n_commands = session->plan.plan->found.n_commands;
        if (i > 0 && !learn_results(session, error))
            return false;
    }
    session->run_ns = run_ns;
    return true;
}

static unsigned count_varying(const ClgTrySession *session)
{
    return clg_expected_data_count_varying(session->data) + clg_outputs_count_varying(session);
}

bool clg_learn_again(ClgTrySession *session, bool *more_varies, GError **error)
{
    bool was_data = session->plan.plan->found.alarm == CLG_ALARM_OTHER_DATA;
    ClgProgramRun run;
    if (!clg_session_learn(session, was_data ? 1 : SLOWDOWN_FOR_ROUNDING, &run, error))
        return false;
    if (session->is_interrupted)
        return true;
    unsigned before = count_varying(session);
    if (!can_be_tried(session, &run, error) || !repeats_itself(session, &run, error) ||
        !learn_results(session, error))
        return false;
    *more_varies = count_varying(session) > before;
    return true;
}
