/* clgantt snapshot: writes what a running job has recorded so far as an ordinary trace. */
#include "cli/output/new-trace.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/quantity.h"

static char *output;
static char *last;
static gboolean force;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the trace to OUT", "OUT"},
    {"last", 0, 0, G_OPTION_ARG_FILENAME, &last, "Only this much up to the last call, such as 10s",
     "TIME"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &force, "Replace OUT if it exists", NULL},
    {0},
};

/* The job may have ended just before. */
static ClgModel *read_finished(const char *path, ClgTime last_ns, GError **error)
{
    g_autoptr(ClgModel) whole = clg_cli_load(path, CLG_ALL_TIME, error);
    if (whole == NULL || last_ns == 0 || whole->n_calls == 0)
        return g_steal_pointer(&whole);
    ClgModel *part = clg_model_cut_window(
        whole, CLG_WINDOW_OF({whole->calls[whole->n_calls - 1].begin_ns - last_ns, whole->end_ns}));
    part->n_cuts = 0;
    g_clear_pointer(&part->whole_calls, g_free);
    return part;
}

static int run_snapshot(char **operands, GError **error)
{
    const char *path = operands[0];
    ClgTime last_ns = 0;
    if (!clg_quantity_parse_length(last, "--last", &last_ns, error) ||
        !clg_new_trace_check("snapshot", output, force, error))
        return CLG_EXIT_TROUBLE;
    g_autoptr(ClgModel) model = clg_trace_is_live(path)
                                    ? clg_read_live_trace(path, last_ns, clg_cli_progress(), error)
                                    : read_finished(path, last_ns, error);
    if (model == NULL || !clg_new_trace_save(output, force, model, error))
        return CLG_EXIT_TROUBLE;
    clg_cli_say("wrote %s with %s in %s%s", output,
                clg_phrase_counted(model->n_commands, "command"), clg_phrase_time(model->end_ns),
                model->n_processes > 0 ? clg_phrase(", up to %s", clg_phrase_end_by_clock(model))
                                       : "");
    return CLG_EXIT_OK;
}

const ClgSubcommand clg_subcommand_snapshot = {
    .name = "snapshot",
    .operands = "FILE -o OUT",
    .summary = "Write what a running job has recorded so far as a trace",
    .examples = "The job is not paused, and its own trace is as it would have been.\n\n"
                "Examples:\n"
                "  clgantt snapshot run.db -o now.db\n"
                "  clgantt snapshot run.db -o now.db --last 10s\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run_snapshot,
};
