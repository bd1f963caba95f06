/* clgantt check: a gate for CI. A limit passes only if the trace shows that it was kept. */
#include "cli/check/reading.h"
#include "cli/output/terminal.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/validity.h"

#include <string.h>

static char *baseline_path;

static const char *quantity_words(ClgQuantity quantity)
{
    switch (quantity.unit) {
    case CLG_UNIT_SHARE:
        return clg_phrase("%g%%", 100 * quantity.value);
    case CLG_UNIT_BYTES:
        return clg_phrase_bytes((uint64_t)quantity.value);
    case CLG_UNIT_COUNT:
        return clg_phrase_count((uint64_t)quantity.value);
    default:
        return clg_phrase_time((ClgTime)quantity.value);
    }
}

static const char *reading_words(const ClgReading *reading)
{
    const char *words = reading->found != NULL ? reading->found : "none";
    if (reading->value != 0)
        words = quantity_words((ClgQuantity){reading->unit, (double)reading->value});
    if (reading->whole != NULL && reading->whole_ns != 0 && reading->value != 0)
        words = clg_phrase("%s, %.1f%% of the %s %s", words,
                           100 * (double)reading->value / (double)reading->whole_ns,
                           clg_phrase_time(reading->whole_ns), reading->whole);
    if (reading->n_estimated > 0)
        words = clg_phrase("%s (rests on estimates for %s)", words,
                           clg_phrase_counted(reading->n_estimated, "command"));
    return clg_phrase("%s%s", words,
                      reading->was_busy ? " (the machine was too busy to judge this well)" : "");
}

static void print_outcome(ClgStyle style, const char *outcome, const ClgLimit *limit,
                          const char *text)
{
    ClgTerminal terminal = clg_terminal_for(stdout);
    const char *name =
        limit->subject != NULL ? clg_phrase("%s:%s", limit->name, limit->subject) : limit->name;
    clg_terminal_write(&terminal, style, clg_phrase("%-7s", outcome));
    clg_terminal_write(&terminal, CLG_STYLE_PLAIN,
                       clg_phrase(" %s, limit %s: %s", name, quantity_words(limit->most), text));
    putchar('\n');
}

/* Prints one line and returns the exit status that this limit calls for. */
static int judge(const ClgLimit *limit, ClgReading reading, const char *flaw)
{
    if (flaw != NULL)
        reading.doubt = flaw;
    ClgOutcome outcome = clg_judge_reading(limit, &reading);
    if (outcome == CLG_OUTCOME_FAILED) {
        const char *blame = reading.blame != NULL ? clg_phrase("; %s", reading.blame) : "";
        print_outcome(CLG_STYLE_BAD, "FAILED", limit,
                      clg_phrase("%s%s", reading_words(&reading), blame));
        return CLG_EXIT_CHECK_FAILED;
    }
    if (outcome == CLG_OUTCOME_UNKNOWN) {
        print_outcome(CLG_STYLE_WARNING, "UNKNOWN", limit, reading.doubt);
        return CLG_EXIT_TROUBLE;
    }
    print_outcome(CLG_STYLE_GOOD, "ok", limit, reading_words(&reading));
    return CLG_EXIT_OK;
}

/* A limit on errors that is kept says that the failures are expected. */
static const char *unexcused_flaw(const GArray *limits, const ClgSummary *summary)
{
    for (guint i = 0; i < limits->len && !summary->validity.is_cut_short; i++) {
        const ClgLimit *limit = &g_array_index(limits, ClgLimit, i);
        if (strcmp(limit->name, "errors") == 0 && summary->validity.n_failures <= limit->most.value)
            return NULL;
    }
    return summary->validity.flaw;
}

static const char *misuse_of(const GArray *limits)
{
    bool compares = false;
    for (guint i = 0; i < limits->len; i++) {
        const ClgLimit *limit = &g_array_index(limits, ClgLimit, i);
        if (strcmp(limit->name, "regression") == 0)
            compares = true;
        else if (limit->most.unit == CLG_UNIT_SHARE && strcmp(limit->name, "wall") == 0)
            return "the limit 'wall' takes a time; for a percentage use 'regression'";
        else if (limit->most.unit == CLG_UNIT_SHARE && limit->most.value > 1)
            return clg_phrase("the limit '%s' is over 100%%, so it could never fail", limit->name);
    }
    if (compares == (baseline_path != NULL))
        return NULL;
    return compares ? "the limit 'regression' needs --baseline TRACE"
                    : "--baseline needs a limit such as regression=5%";
}

static GArray *parse_limits(char **words, GError **error)
{
    g_autofree ClgLimitKind *kinds = clg_limit_kinds();
    g_autoptr(GArray) limits = clg_limits_parse(words, kinds, error);
    const char *misuse = limits != NULL ? misuse_of(limits) : NULL;
    if (misuse == NULL)
        return g_steal_pointer(&limits);
    g_set_error_literal(error, CLG_ERROR, CLG_ERROR_USAGE, misuse);
    return NULL;
}

/* What does not decide a limit, but should be in the log of a run that passes. */
static void print_warnings(const ClgSummary *summary)
{
    int32_t exit_status = summary->validity.exit_status;
    if (exit_status != 0 && !summary->validity.is_cut_short)
        clg_cli_say("warning: the traced program ended with status %d", exit_status);
    if (summary->left_out_ns > 0)
        clg_cli_say(
            "warning: the traced program was stopped or not recorded for %s, which is left out",
            clg_phrase_time(summary->left_out_ns));
    for (char **warning = summary->analysis->trust.warnings; *warning != NULL; warning++)
        clg_cli_say("warning: %s", *warning);
}

static int run_check(char **operands, GError **error)
{
    g_autoptr(GArray) limits = parse_limits(operands + 1, error);
    g_autoptr(ClgSummary) summary =
        limits != NULL ? clg_cli_summarise_running(operands[0], error) : NULL;
    if (summary == NULL)
        return CLG_EXIT_TROUBLE;
    g_autoptr(ClgSummary) baseline = NULL;
    if (baseline_path != NULL &&
        (baseline = clg_cli_summarise_running(baseline_path, error)) == NULL)
        return CLG_EXIT_TROUBLE;
    print_warnings(summary);
    g_autoptr(GPtrArray) changes =
        baseline != NULL
            ? clg_list_changes_of_setting(baseline, baseline_path, summary, operands[0])
            : g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++)
        clg_cli_say("warning: %s", (const char *)changes->pdata[i]);
    const char *flaw = unexcused_flaw(limits, summary);
    int status = CLG_EXIT_OK;
    for (guint i = 0; i < limits->len; i++) {
        const ClgLimit *limit = &g_array_index(limits, ClgLimit, i);
        int outcome = judge(limit, clg_read_limit(limit, summary, baseline), flaw);
        if (outcome != CLG_EXIT_OK && status != CLG_EXIT_CHECK_FAILED)
            status = outcome;
    }
    return status;
}

const ClgSubcommand clg_subcommand_check = {
    .name = "check",
    .operands = "FILE LIMIT...",
    .summary = "Fail if a trace breaks a limit: a gate for CI",
    .examples = "Limits, where a VALUE is a time (2ms, 1.5 s) or a percentage (5%):\n"
                "  idle=VALUE         device idle time between first and last command\n"
                "  RULE=VALUE         what one rule's findings save and its leads cost\n"
                "  saving=VALUE       the predicted saving of all findings\n"
                "  wall=TIME          wall time\n"
                "  regression=VALUE   wall time beyond that of the baseline\n"
                "  kernel:NAME=VALUE  the total time of one kernel; without :NAME, of each\n"
                "  memory=SIZE        peak memory, such as 512MiB\n"
                "  errors=COUNT       failed calls and commands; without this, none may fail\n\n"
                "Exits 1 if a limit is broken, and 2 if the trace cannot answer one.\n\n"
                "Examples:\n"
                "  clgantt check run.db idle=20% wait-in-loop=2ms\n"
                "  clgantt check run.db errors=0 kernel:blur=40ms memory=2GiB\n"
                "  clgantt check run.db regression=5% --baseline main.db\n",
    .min_operands = 2,
    .max_operands = -1,
    .options =
        (const GOptionEntry[]){
            {"baseline", 'b', 0, G_OPTION_ARG_FILENAME, &baseline_path,
             "The trace that 'regression' compares with", "TRACE"},
            {0},
        },
    .more_options = clg_cli_window_options,
    .names_lines = true,
    .run = run_check,
};
