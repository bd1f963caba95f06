/* clgantt report: the verdict, the findings and where the time went. */
#include "cli/report/report.h"
#include "cli/subcommands/subcommand.h"

static gboolean as_json;
static gboolean show_all;

static int run_report(char **operands, GError **error)
{
    g_autoptr(ClgSummary) summary = clg_cli_summarise(operands[0], error);
    if (summary == NULL)
        return CLG_EXIT_TROUBLE;
    if (as_json)
        clg_report_print_json(summary, operands[0]);
    else
        clg_report_print_text(summary, show_all);
    return CLG_EXIT_OK;
}

const ClgSubcommand clg_subcommand_report = {
    .name = "report",
    .operands = "FILE",
    .summary = "Say where the time went, which line is to blame, and what a fix would save",
    .examples = "Examples:\n"
                "  clgantt report run.db\n"
                "  clgantt report run.db --range steady\n"
                "  clgantt report run.db --from 31s --to 34s\n"
                "  clgantt report --all run.db | less\n"
                "  clgantt report --json run.db | jq '.findings[0].advice'\n",
    .min_operands = 1,
    .max_operands = 1,
    .options =
        (const GOptionEntry[]){
            {"all", 'a', 0, G_OPTION_ARG_NONE, &show_all,
             "Show every row and the evidence, not just one screen", NULL},
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print everything as JSON", NULL},
            {0},
        },
    .more_options = clg_cli_window_options,
    .names_lines = true,
    .run = run_report,
};
