#include "cli/try/session.h"

#include "cli/output/messages.h"
#include "libtrace/model/phrase.h"
#include "libtrace/spool/spool.h"

#include <signal.h>
#include <string.h>

/* A changed run is taken to hang after so many times the longest unchanged one, and then some for
 * a compilation. A watching run steps through single instructions, so it gets longer. */
enum { HANG_FACTOR = 5, WATCH_FACTOR = 15 };
#define HANG_GRACE_NS ((ClgTime)5000000000)

void clg_session_clear(ClgTrySession *session)
{
    clg_plan_file_clear(&session->plan);
    g_clear_pointer(&session->runner, clg_runner_free);
    g_clear_pointer(&session->data, clg_expected_data_free);
    g_clear_pointer(&session->texts, g_hash_table_unref);
    g_free(session->preload);
}

ClgTime clg_session_time_left(const ClgTrySession *session)
{
    return MAX(0, session->begin_ns + session->budget_ns - clg_now_ns());
}

static char *describe_progress(const ClgTrySession *session)
{
    bool is_known = session->has_budget;
    long seconds =
        (long)((is_known ? clg_session_time_left(session) : clg_now_ns() - session->begin_ns) /
               1000000000);
    return g_strdup_printf("%s; %s%ld:%02ld %s", session->stage, is_known ? "at most " : "",
                           seconds / 60, seconds % 60, is_known ? "left" : "so far");
}

void clg_session_announce(ClgTrySession *session, const char *stage)
{
    if (g_strcmp0(session->stage, stage) == 0)
        return;
    session->stage = stage;
    g_autofree char *text = describe_progress(session);
    if (!clg_cli_show_status(text))
        clg_cli_say("%s", text);
}

static bool tick(G_GNUC_UNUSED ClgTime elapsed_ns, void *data)
{
    const ClgTrySession *session = data;
    g_autofree char *text = describe_progress(session);
    clg_cli_show_status(text);
    return clg_plan_file_is_in_use(&session->plan);
}

bool clg_session_keep_going(ClgTrySession *session)
{
    tick(0, session);
    session->is_interrupted |= clg_runner_is_interrupted();
    return !session->is_interrupted;
}

static bool start(ClgTrySession *session, ClgRunRequest request, bool is_changed,
                  ClgProgramRun *run, GError **error)
{
    request.tick = tick;
    request.data = session;
    if (!clg_runner_run(session->runner, request, run, error))
        return false;
    session->is_interrupted |= run->end == CLG_RUN_INTERRUPTED;
    session->files_are_doubtful = is_changed || run->end != CLG_RUN_ENDED;
    return true;
}

static ClgTime limit(const ClgTrySession *session, int factor)
{
    return session->longest_ns == 0 ? session->budget_ns
                                    : factor * session->longest_ns + HANG_GRACE_NS;
}

static bool run_plan(ClgTrySession *session, int factor, ClgProgramRun *run, GError **error)
{
    ClgPlan *plan = session->plan.plan;
    memset(&plan->found, 0, sizeof plan->found);
    if (plan->purpose == CLG_PURPOSE_COMPARE)
        clg_expected_data_write(session->data, plan);
    const char *variables[] = {"LD_PRELOAD", session->preload, CLG_PLAN_VARIABLE,
                               session->plan.path, NULL};
    ClgRunRequest request = {session->argv, variables, .limit_ns = limit(session, factor)};
    return start(session, request, plan->trials != 0, run, error);
}

bool clg_session_run(ClgTrySession *session, ClgPurpose purpose, uint32_t members,
                     ClgProgramRun *run, GError **error)
{
    ClgPlan *plan = session->plan.plan;
    plan->purpose = purpose;
    plan->slowdown = 1;
    plan->trials = members;
    return run_plan(session, purpose == CLG_PURPOSE_WATCH ? WATCH_FACTOR : HANG_FACTOR, run, error);
}

bool clg_session_learn(ClgTrySession *session, int slowdown, ClgProgramRun *run, GError **error)
{
    ClgPlan *plan = session->plan.plan;
    plan->purpose = CLG_PURPOSE_LEARN;
    plan->slowdown = (uint32_t)slowdown;
    plan->trials = 0;
    return run_plan(session, slowdown * HANG_FACTOR, run, error);
}

bool clg_session_run_with(ClgTrySession *session, char **argv, const char **variables,
                          ClgProgramRun *run, GError **error)
{
    return start(session,
                 (ClgRunRequest){argv, variables, .limit_ns = limit(session, WATCH_FACTOR)}, false,
                 run, error);
}

bool clg_session_has_time_for(const ClgTrySession *session, uint32_t n_runs, double share)
{
    return !session->is_interrupted &&
           (double)(clg_now_ns() - session->begin_ns + (n_runs + 1) * session->run_ns) <=
               share * (double)session->budget_ns;
}

const char *clg_phrase_breakdown(const ClgTrySession *session, const ClgProgramRun *run)
{
    if (run->end == CLG_RUN_TOO_LONG)
        return clg_phrase("It had not ended after %s.", clg_phrase_time(run->wall_ns));
    /* A script around the program passes the signal on in its status. */
    int number = run->status != session->status ? run->status - CLG_SHELL_SIGNAL_BASE : 0;
    return number > 0 && number < SIGRTMIN ? clg_phrase("It crashed: %s.", g_strsignal(number))
                                           : NULL;
}
