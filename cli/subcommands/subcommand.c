#include "cli/subcommands/subcommand.h"

#include "libtrace/files/recover.h"
#include "libtrace/ingest/spool-folder.h"
#include "libtrace/store/store.h"
#include "libtrace/summary/selection.h"

static char *from;
static char *to;
static char *range;

/* Values are taken as bytes, so that "5 µs" also passes in the C locale. */
const GOptionEntry clg_cli_window_options[] = {
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &from,
     "Only from this time of the trace on, such as 1.5s or 200ms", "TIME"},
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "Only up to this time", "TIME"},
    {"range", 0, 0, G_OPTION_ARG_FILENAME, &range,
     "Only the NVTX ranges of this name, or 'steady': the main loop after its warm-up", "NAME"},
    G_OPTION_ENTRY_NULL,
};

bool clg_cli_recover(const char *path, GError **error)
{
    bool recovered = clg_recover_trace(path, clg_cli_progress(), error);
    clg_cli_progress_clear();
    g_autofree char *spool = clg_spool_folder_of(path);
    if (recovered && g_file_test(spool, G_FILE_TEST_IS_DIR))
        clg_cli_say("%s is left alone, as it would replace %s; to read it, rename it to "
                    "NEW.spool and open NEW",
                    spool, path);
    return recovered;
}

ClgModel *clg_cli_load(const char *path, GError **error)
{
    ClgModel *model = NULL;
    if (clg_cli_recover(path, error))
        model = clg_store_load(path, clg_cli_progress(), error);
    clg_cli_progress_clear();
    return model;
}

ClgSummary *clg_cli_summarise(const char *path, GError **error)
{
    ClgSelection selection;
    if (!clg_selection_parse(&selection, from, to, range, error))
        return NULL;
    g_autoptr(ClgModel) model = clg_cli_load(path, error);
    g_auto(ClgTimeWindow) window = CLG_WHOLE_TRACE;
    if (model == NULL || !clg_selection_find(selection, model, path, &window, error))
        return NULL;
    ClgSummary *summary = clg_summary_new(model, window, clg_cli_progress());
    clg_cli_progress_clear();
    return summary;
}

ClgSummary *clg_cli_summarise_running(const char *path, GError **error)
{
    ClgSummary *summary = clg_cli_summarise(path, error);
    if (summary != NULL)
        summary = clg_summary_drop_stops(summary, clg_cli_progress());
    clg_cli_progress_clear();
    return summary;
}
