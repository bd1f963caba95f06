/* clgantt try: applies fixes to the unmodified program, checks its results and measures the gain.
 */
#include "cli/launch/launch.h"
#include "cli/output/new-trace.h"
#include "cli/report/report.h"
#include "cli/report/trials.h"
#include "cli/subcommands/subcommand.h"
#include "cli/try/baseline.h"
#include "cli/try/outputs.h"
#include "cli/try/trials.h"
#include "libtrace/files/save.h"
#include "libtrace/files/scratch.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/quantity.h"
#include "libtrace/spool/output-name.h"
#include "libtrace/spool/spool.h"

#include <signal.h>
#include <unistd.h>

enum { STATUS_INTERRUPTED = 128 + SIGINT };

/* Without --budget, a first run that takes longer is taken never to end. */
#define LONGEST_FIRST_RUN_NS ((ClgTime)120000000000)

static char *output_pattern;
static gboolean force;
static char *only;
static char *budget;
static char **compared_paths;
static gboolean as_json;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_pattern,
     "Write the trace to FILE (" CLG_DEFAULT_OUTPUT ")", "FILE"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &force, "Overwrite FILE if it exists", NULL},
    {"only", 0, 0, G_OPTION_ARG_FILENAME, &only, "Try only the changes of this rule", "RULE"},
    {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget,
     "Stop after about this long (a minute, or what eight rounds need)", "TIME"},
    {"compare", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &compared_paths,
     "Also compare this file or folder, which the program writes", "PATH"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the report, with its trials, as JSON", NULL},
    {0},
};

static bool read_options(ClgTrySession *session, GError **error)
{
    if (only != NULL && !g_strv_contains(clg_rule_names(), only)) {
        g_autofree char *names = g_strjoinv(", ", (char **)(uintptr_t)clg_rule_names());
        return clg_refuse_usage(error, "--only: there is no rule '%s'; there are %s", only, names);
    }
    if (compared_paths != NULL && g_strv_contains((const char *const *)compared_paths, ""))
        return clg_refuse_usage(error, "--compare needs the path of a file or a folder");
    session->compared_paths = compared_paths;
    session->has_budget = budget != NULL;
    session->budget_ns = LONGEST_FIRST_RUN_NS;
    return budget == NULL ||
           clg_quantity_parse_length(budget, "--budget", &session->budget_ns, error);
}

static bool prepare(ClgTrySession *session, GError **error)
{
    session->runner = clg_runner_new(error);
    if (session->runner == NULL ||
        !clg_plan_file_create(&session->plan, clg_runner_path(session->runner, "plan"), error))
        return false;
    session->preload =
        clg_scratch_preload(clg_runner_folder(session->runner), "libclgantt-try.so", error);
    return session->preload != NULL;
}

/* Into a private file, so that the output is left alone until there is something to say. */
static ClgModel *record(ClgTrySession *session, GError **error)
{
    g_autofree char *trace = clg_runner_path(session->runner, "recorded.db");
    g_auto(GStrv) argv = clg_launch_recording_command(session->argv, trace, NULL, error);
    if (argv == NULL)
        return NULL;
    ClgProgramRun run;
    clg_session_announce(session, "recording");
    if (!clg_session_run_with(session, argv, NULL, &run, error))
        return NULL;
    g_autofree char *spool = clg_spool_folder_of(trace);
    if (g_file_test(spool, G_FILE_TEST_EXISTS) && run.end != CLG_RUN_ENDED)
        clg_spool_remove(spool);
    if (session->is_interrupted)
        return NULL;
    if (run.end == CLG_RUN_ENDED && run.status == session->status &&
        g_file_test(trace, G_FILE_TEST_EXISTS))
        return clg_cli_load(trace, CLG_ALL_TIME, error);
    const char *words = clg_outputs_last_words(session);
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "%s could not be recorded: %s", session->argv[0],
                words != NULL ? words : clg_phrase("it ended with status %d", run.status));
    return NULL;
}

static void leave_files_right(ClgTrySession *session)
{
    ClgProgramRun run;
    if (session->files_are_doubtful && !session->is_interrupted) {
        clg_session_announce(session, "running it unchanged a last time");
        clg_session_run_with(session, session->argv, NULL, &run, NULL);
    }
    if (session->files_are_doubtful)
        clg_cli_say(
            "the last run was changed or cut short, so files that %s writes may be wrong; run "
            "it once more",
            session->argv[0]);
    clg_cli_progress_clear();
}

static bool present(const ClgModel *model, const char *trace, GError **error)
{
    g_autoptr(ClgSummary) summary = clg_save_trace(trace, model, clg_cli_progress(), error);
    clg_cli_progress_clear();
    if (summary == NULL)
        return false;
    if (as_json)
        clg_report_print_json(summary, trace);
    else
        clg_report_print_trials_page(summary);
    fflush(stdout);
    clg_cli_say("wrote %s; 'clgantt report' and 'clgantt view' show more", trace);
    return true;
}

static int run_try(char **operands, GError **error)
{
    g_auto(ClgTrySession) session = {.argv = operands, .begin_ns = clg_now_ns()};
    g_autofree char *trace = clg_output_name_expand(
        output_pattern != NULL ? output_pattern : CLG_DEFAULT_OUTPUT, getpid());
    if (!read_options(&session, error) || !clg_new_trace_check("try", trace, force, error) ||
        !prepare(&session, error))
        return CLG_EXIT_TROUBLE;
    clg_cli_say(
        "%s will run many times, some of them with changes that may make it compute wrongly",
        operands[0]);
    g_autoptr(ClgModel) model =
        clg_learn_baseline(&session, error) ? record(&session, error) : NULL;
    if (model == NULL && !session.is_interrupted)
        return CLG_EXIT_TROUBLE;
    bool succeeded = model == NULL || clg_make_trials(&session, model, only, error);
    leave_files_right(&session);
    if (model == NULL)
        clg_cli_say("interrupted before anything was tried");
    else
        succeeded &= present(model, trace, succeeded ? error : NULL);
    if (!succeeded)
        return CLG_EXIT_TROUBLE;
    return session.is_interrupted ? STATUS_INTERRUPTED : CLG_EXIT_OK;
}

const ClgSubcommand clg_subcommand_try = {
    .name = "try",
    .operands = "-- PROGRAM [ARG...]",
    .summary = "Apply fixes to a program as it runs, check its results and measure the gain",
    .examples =
        "The program runs many times. It must end by itself, and do the same work each time.\n\n"
        "Examples:\n"
        "  clgantt try -- ./solver --steps 1000\n"
        "  clgantt try --compare out.png -- ./render -o out.png\n"
        "  clgantt try --only wait-in-loop --budget 5min -- python3 train.py",
    .min_operands = 1,
    .max_operands = -1,
    .options = options,
    .options_end_at_operand = true,
    .names_lines = true,
    .run = run_try,
};
