/* clgantt view: opens the viewer's window. */
#include "cli/launch/viewer-program.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/model/words.h"
#include "libtrace/store/store.h"

/* Refuses what is plainly no trace before a window flashes up. */
static bool check_trace(const char *path, GError **error)
{
    if (clg_trace_is_live(path))
        return true;
    g_auto(ClgTraceFile) file = {0};
    sqlite3 *database =
        clg_cli_find_file(&file, path, error) ? clg_store_open(file.path, error) : NULL;
    sqlite3_close(database);
    return database != NULL;
}

static int run_view(char **operands, GError **error)
{
    if (!clg_viewer_program_check("view", error))
        return CLG_EXIT_TROUBLE;
    for (char **path = operands; *path != NULL; path++) {
        if (!check_trace(*path, error))
            return CLG_EXIT_TROUBLE;
    }
    g_autoptr(GPtrArray) options = clg_words_new();
    clg_words_add(options, "--exit-if-unreadable");
    clg_viewer_program_exec("clgantt-viewer", options, operands, error);
    return CLG_EXIT_TROUBLE;
}

const ClgSubcommand clg_subcommand_view = {
    .name = "view",
    .operands = "[FILE [SECOND]]",
    .summary = "Explore a trace in a window",
    .examples = "Examples:\n"
                "  clgantt view run.db\n"
                "  clgantt view before.db after.db\n\n"
                "In the window, ? lists the keys.\n",
    .min_operands = 0,
    .max_operands = 2,
    .names_lines = true,
    .run = run_view,
};
