/* clgantt diff: what changed between two traces. */
#include "cli/diff/print.h"
#include "cli/subcommands/subcommand.h"

static gboolean as_json;
static gboolean show_all;

static int run_diff(char **operands, GError **error)
{
    g_autoptr(ClgSummary) before = clg_cli_summarise_running(operands[0], error);
    g_autoptr(ClgSummary) after =
        before != NULL ? clg_cli_summarise_running(operands[1], error) : NULL;
    if (after == NULL)
        return CLG_EXIT_TROUBLE;
    g_autoptr(ClgComparison) comparison = clg_comparison_new(before, after, operands);
    if (as_json)
        clg_comparison_print_json(comparison, stdout);
    else
        clg_comparison_print_text(comparison, show_all);
    return CLG_EXIT_OK;
}

const ClgSubcommand clg_subcommand_diff = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Show what changed between two traces, and whether a fix saved what was predicted",
    .examples = "Examples:\n"
                "  clgantt diff slow.db fixed.db\n"
                "  clgantt diff --json slow.db fixed.db | jq .saving\n",
    .min_operands = 2,
    .max_operands = 2,
    .options =
        (const GOptionEntry[]){
            {"all", 'a', 0, G_OPTION_ARG_NONE, &show_all,
             "Show every row, not just the largest changes", NULL},
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print everything as JSON", NULL},
            {0},
        },
    .more_options = clg_cli_window_options,
    .names_lines = true,
    .run = run_diff,
};
