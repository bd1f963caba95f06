#include "cli/subcommands/subcommand.h"

#include "libtrace/files/recover.h"
#include "libtrace/ingest/spool-folder.h"
#include "libtrace/store/store.h"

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
    g_autoptr(ClgModel) model = clg_cli_load(path, error);
    if (model == NULL)
        return NULL;
    ClgSummary *summary = clg_summary_new(model, CLG_WHOLE_TRACE, clg_cli_progress());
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
