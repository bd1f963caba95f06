/* clgantt check: a gate for CI. A limit passes only if the trace shows that it was kept. */
#include "cli/check/limit.h"
#include "cli/output/terminal.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/validity.h"

#include <string.h>

enum { TOLERATED_UNTIMED_PART = 100 };

static char *baseline_path;

typedef struct {
    ClgTime value_ns;  /* or CLG_NO_TIME if the trace cannot tell */
    ClgTime whole_ns;  /* what a percentage is of */
    const char *whole; /* that, in words */
    const char *blame; /* what to look at if the limit is broken, or NULL */
    const char *doubt; /* why the true value may be higher, or NULL */
    bool found;        /* a finding or lead, which breaks a limit of 0 even if it takes no time */
} Reading;

static const char *missing_times(const ClgSummary *summary)
{
    const uint32_t *states = summary->analysis->trust.n_by_state;
    uint32_t missing = states[CLG_STATE_UNTIMED] + states[CLG_STATE_BAD_TIMES];
    if (missing <= summary->model->n_commands / TOLERATED_UNTIMED_PART)
        return NULL;
    return clg_phrase("the trace has no times for %s of its %s", clg_phrase_count(missing),
                      clg_phrase_counted(summary->model->n_commands, "command"));
}

static Reading read_idle(const ClgSummary *summary)
{
    ClgIdleness idleness = summary->idleness;
    const char *doubt = missing_times(summary);
    if (doubt == NULL && idleness.n_devices == 0)
        doubt = "no command ran";
    return (Reading){.value_ns = doubt == NULL ? idleness.idle_ns : CLG_NO_TIME,
                     .whole_ns = idleness.span_ns,
                     .whole = "from first to last command",
                     .doubt = doubt};
}

/* A rule's findings and leads; or for NULL, all findings. */
static Reading read_saving(const ClgSummary *summary, const char *rule)
{
    const ClgAnalysis *analysis = summary->analysis;
    Reading reading = {.value_ns = clg_summary_saving(summary, rule),
                       .whole_ns = analysis->wall_ns,
                       .whole = "of wall time"};
    if (rule != NULL)
        reading.value_ns += clg_summary_cost(summary, rule);
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis) && reading.blame == NULL; i++) {
        const ClgFinding *finding = analysis->ranking[i];
        if (rule == NULL ? !finding->is_lead : strcmp(finding->rule, rule) == 0)
            reading.blame =
                clg_phrase("%s%sat %s", rule == NULL ? finding->rule : "", rule == NULL ? " " : "",
                           clg_phrase_place(clg_frame_at(summary->model, finding->frame)));
    }
    reading.found = reading.blame != NULL;
    if (rule == NULL || !clg_rule_was_checked(analysis, rule))
        reading.doubt = missing_times(summary);
    if (reading.doubt == NULL && rule != NULL && !clg_rule_was_checked(analysis, rule))
        reading.doubt = "the trace has no device times";
    return reading;
}

static Reading read_regression(const ClgSummary *summary, const ClgSummary *baseline)
{
    const ClgAnalysis *now = summary->analysis;
    const ClgAnalysis *then = baseline->analysis;
    const char *flaw = baseline->validity.flaw;
    const char *doubt = flaw != NULL ? clg_phrase("in the baseline, %s", flaw)
                                     : clg_find_mismatch(baseline, summary);
    ClgPart grown = 0;
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        if (now->part_ns[part] - then->part_ns[part] > now->part_ns[grown] - then->part_ns[grown])
            grown = part;
    }
    return (Reading){.value_ns = doubt == NULL ? now->wall_ns - then->wall_ns : CLG_NO_TIME,
                     .whole_ns = then->wall_ns,
                     .whole = "in the baseline",
                     .blame = clg_part_words(grown),
                     .doubt = doubt};
}

static Reading read_limit(const char *name, const ClgSummary *summary, const ClgSummary *baseline)
{
    if (strcmp(name, "idle") == 0)
        return read_idle(summary);
    if (strcmp(name, "wall") == 0)
        return (Reading){.value_ns = summary->analysis->wall_ns};
    if (baseline != NULL && strcmp(name, "regression") == 0)
        return read_regression(summary, baseline);
    return read_saving(summary, strcmp(name, "saving") == 0 ? NULL : name);
}

static const char *reading_words(const Reading *reading)
{
    const char *value = reading->value_ns == 0 ? "none" : clg_phrase_time(reading->value_ns);
    if (reading->whole == NULL || reading->whole_ns == 0 || reading->value_ns == 0)
        return value;
    return clg_phrase("%s, %.1f%% of the %s %s", value,
                      100 * (double)reading->value_ns / (double)reading->whole_ns,
                      clg_phrase_time(reading->whole_ns), reading->whole);
}

static void print_outcome(ClgStyle style, const char *outcome, const ClgLimit *limit,
                          const char *text)
{
    ClgTerminal terminal = clg_terminal_for(stdout);
    const char *value = limit->is_share ? clg_phrase("%g%%", 100 * limit->value)
                                        : clg_phrase_time((ClgTime)limit->value);
    clg_terminal_write(&terminal, style, clg_phrase("%-7s", outcome));
    clg_terminal_write(&terminal, CLG_STYLE_PLAIN,
                       clg_phrase(" %s, limit %s: %s", limit->name, value, text));
    putchar('\n');
}

/* Prints one line and returns the exit status that this limit calls for. */
static int check_limit(const ClgLimit *limit, const ClgSummary *summary, const ClgSummary *baseline)
{
    Reading reading = read_limit(limit->name, summary, baseline);
    double allowed = limit->value * (limit->is_share ? (double)reading.whole_ns : 1);
    bool exceeded = reading.value_ns != CLG_NO_TIME && (double)reading.value_ns > allowed;
    if (exceeded || (reading.found && allowed == 0)) {
        const char *blame = reading.blame != NULL ? clg_phrase("; chiefly %s", reading.blame) : "";
        print_outcome(CLG_STYLE_BAD, "FAILED", limit,
                      clg_phrase("%s%s", reading_words(&reading), blame));
        return CLG_EXIT_CHECK_FAILED;
    }
    const char *flaw = summary->validity.flaw;
    if (flaw != NULL || reading.doubt != NULL) {
        print_outcome(CLG_STYLE_WARNING, "UNKNOWN", limit, flaw != NULL ? flaw : reading.doubt);
        return CLG_EXIT_TROUBLE;
    }
    print_outcome(CLG_STYLE_GOOD, "ok", limit, reading_words(&reading));
    return CLG_EXIT_OK;
}

static const char *misuse_of(const GArray *limits)
{
    bool compares = false;
    for (guint i = 0; i < limits->len; i++) {
        const ClgLimit *limit = &g_array_index(limits, ClgLimit, i);
        if (strcmp(limit->name, "regression") == 0)
            compares = true;
        else if (limit->is_share && strcmp(limit->name, "wall") == 0)
            return "the limit 'wall' takes a time; for a percentage use 'regression'";
        else if (limit->is_share && limit->value > 1)
            return clg_phrase("the limit '%s' is over 100%%, so it could never fail", limit->name);
    }
    if (compares == (baseline_path != NULL))
        return NULL;
    return compares ? "the limit 'regression' needs --baseline TRACE"
                    : "--baseline needs a limit such as regression=5%";
}

static GArray *parse_limits(char **words, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "idle", "wall", "regression", "saving", NULL);
    g_strv_builder_addv(builder, (const char **)clg_rule_names());
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autoptr(GArray) limits = clg_limits_parse(words, (const char *const *)names, error);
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
    if (exit_status != 0 && summary->validity.flaw == NULL)
        clg_cli_say("warning: the traced program ended with status %d", exit_status);
    for (char **warning = summary->analysis->trust.warnings; *warning != NULL; warning++)
        clg_cli_say("warning: %s", *warning);
}

static int run_check(char **operands, GError **error)
{
    g_autoptr(GArray) limits = parse_limits(operands + 1, error);
    g_autoptr(ClgSummary) summary = limits != NULL ? clg_cli_summarise(operands[0], error) : NULL;
    if (summary == NULL)
        return CLG_EXIT_TROUBLE;
    g_autoptr(ClgSummary) baseline = NULL;
    if (baseline_path != NULL && (baseline = clg_cli_summarise(baseline_path, error)) == NULL)
        return CLG_EXIT_TROUBLE;
    print_warnings(summary);
    int status = CLG_EXIT_OK;
    for (guint i = 0; i < limits->len; i++) {
        int outcome = check_limit(&g_array_index(limits, ClgLimit, i), summary, baseline);
        if (outcome != CLG_EXIT_OK && status != CLG_EXIT_CHECK_FAILED)
            status = outcome;
    }
    return status;
}

const ClgSubcommand clg_subcommand_check = {
    .name = "check",
    .operands = "FILE LIMIT...",
    .summary = "Fail if a trace breaks a limit: a gate for CI",
    .examples =
        "Limits, each a time (2ms, 1.5 s) or a percentage (5%):\n"
        "  idle=VALUE        device idle time between first and last command\n"
        "  RULE=VALUE        what the findings and leads of a rule, such as leak, save or cost\n"
        "  saving=VALUE      the predicted saving of all findings\n"
        "  wall=TIME         wall time\n"
        "  regression=VALUE  wall time beyond that of the baseline\n\n"
        "Exits 1 if a limit is broken, and 2 if the trace cannot answer one.\n\n"
        "Examples:\n"
        "  clgantt check run.db idle=20% wait-in-loop=2ms\n"
        "  clgantt check run.db regression=5% --baseline main.db\n",
    .min_operands = 2,
    .max_operands = -1,
    .options =
        (const GOptionEntry[]){
            {"baseline", 'b', 0, G_OPTION_ARG_FILENAME, &baseline_path,
             "The trace that 'regression' compares with", "TRACE"},
            G_OPTION_ENTRY_NULL,
        },
    .run = run_check,
};
