/* clgantt control: starts and stops the recording of a running job. */
#include "cli/subcommands/subcommand.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/job/stretches.h"
#include "libtrace/model/error.h"

/* One trace that cannot be switched does not keep the others from it. */
static int run_control(char **operands, GError **error)
{
    guint n_traces = g_strv_length(operands) - 1;
    const char *action = operands[n_traces];
    bool records = g_ascii_strcasecmp(action, "start") == 0;
    if (!records && g_ascii_strcasecmp(action, "stop") != 0) {
        clg_refuse_usage(error, "control ends with start or stop, not '%s'", action);
        return CLG_EXIT_TROUBLE;
    }
    int status = CLG_EXIT_OK;
    for (guint i = 0; i < n_traces; i++) {
        g_autofree char *spool = clg_spool_folder_of(operands[i]);
        g_autoptr(GError) problem = NULL;
        bool changed = false;
        if (!clg_stretches_switch(spool, records, &changed, &problem)) {
            clg_cli_say("cannot %s %s: %s", records ? "start" : "stop", operands[i],
                        problem->message);
            status = CLG_EXIT_TROUBLE;
        } else if (!changed) {
            clg_cli_say("%s is %s already", operands[i], records ? "being recorded" : "paused");
        }
    }
    return status;
}

const ClgSubcommand clg_subcommand_control = {
    .name = "control",
    .operands = "FILE... start|stop",
    .summary = "Start or stop the recording of a running job",
    .examples = "Example:\n"
                "  clgantt record --paused -o run.db -- ./server &\n"
                "  clgantt control run.db start; sleep 5; clgantt control run.db stop\n"
                "  clgantt report run.db\n",
    .min_operands = 2,
    .max_operands = -1,
    .run = run_control,
};
