#include "cli/subcommands/subcommand.h"

#include "libtrace/files/recover.h"
#include "libtrace/store/store.h"

ClgModel *clg_cli_load(const char *path, GError **error)
{
    ClgModel *model = NULL;
    if (clg_recover_trace(path, clg_cli_progress(), error))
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
