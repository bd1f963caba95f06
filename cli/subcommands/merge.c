#include "libtrace/store/merge.h"
#include "cli/output/new-trace.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/model/describe.h"

#include <stdio.h>

static char *output;
static gboolean force;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the merged trace to OUT", "OUT"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &force, "Replace OUT if it exists", NULL},
    {0},
};

static void print_outcome(const ClgModel *model, guint n_inputs)
{
    g_autofree char *name = clg_describe_printable(output);
    g_autofree char *commands = clg_describe_count(model->n_commands);
    g_autofree char *length = clg_describe_duration(model->end_ns);
    printf("Merged %u %s into %s: %u %s, %s %s, %s.\n", n_inputs,
           n_inputs == 1 ? "trace" : "traces", name, model->n_processes,
           model->n_processes == 1 ? "process" : "processes", commands,
           model->n_commands == 1 ? "command" : "commands", length);
    for (ClgIndex note = 0; note < model->n_notes; note++) {
        if (strcmp(model->notes[note].topic, CLG_MERGE_TOPIC) == 0)
            puts(model->notes[note].text);
    }
}

static int run_merge(char **operands, GError **error)
{
    if (!clg_new_trace_check("merge", output, force, error))
        return CLG_EXIT_TROUBLE;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)clg_model_unref);
    for (char **path = operands; *path != NULL; path++) {
        ClgModel *input = clg_cli_load(*path, CLG_ALL_TIME, error);
        if (input == NULL)
            return CLG_EXIT_TROUBLE;
        g_ptr_array_add(inputs, input);
    }
    g_autoptr(ClgModel) merged = clg_merge(inputs, error);
    if (merged == NULL || !clg_new_trace_save(output, force, merged, error))
        return CLG_EXIT_TROUBLE;
    print_outcome(merged, inputs->len);
    return CLG_EXIT_OK;
}

const ClgSubcommand clg_subcommand_merge = {
    .name = "merge",
    .operands = "-o OUT FILE...",
    .summary = "Join traces, such as those of MPI ranks, on one timeline",
    .examples = "Traces of one host are aligned exactly, and different hosts by wall clock.\n\n"
                "Example:\n"
                "  mpirun -n 4 clgantt record -o run-%r.db -- ./program\n"
                "  clgantt merge -o all.db run-*.db\n"
                "  clgantt report all.db\n",
    .min_operands = 1,
    .max_operands = -1,
    .options = options,
    .run = run_merge,
};
