#include "cli/subcommands/subcommand.h"

#include "cli/memory/large-blocks.h"
#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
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
    {0},
};

/* `read` is what was read from the trace's spool in its place, or NULL. */
static void tell_of_spool(const char *path, const ClgModel *read)
{
    g_autofree char *spool = clg_spool_folder_of(path);
    g_autofree char *host = clg_spool_other_host(spool);
    bool is_there = g_file_test(spool, G_FILE_TEST_IS_DIR);
    if (read != NULL && host != NULL)
        clg_cli_say("%s may still be recording on %s, so its spool is only read; this is %s of it, "
                    "up to %s. 'clgantt snapshot' saves a copy",
                    path, host, clg_phrase_time(read->end_ns), clg_phrase_end_by_clock(read));
    else if (read != NULL && (!is_there || clg_spool_in_use(spool) || clg_spool_is_held(spool)))
        clg_cli_say("%s is still being recorded; this is %s of it, up to %s", path,
                    clg_phrase_time(read->end_ns), clg_phrase_end_by_clock(read));
    else if (read != NULL)
        clg_cli_say("%s was cut off, and its folder is read-only to you, so this is read from its "
                    "spool. 'clgantt snapshot' saves a copy",
                    path);
    else if (host != NULL)
        clg_cli_say("%s is left alone, as a process on %s may still write to it", spool, host);
    else if (is_there)
        clg_cli_say("%s is left alone, as it would replace %s; to read it, rename it to "
                    "NEW.spool and open NEW",
                    spool, path);
}

bool clg_cli_find_file(ClgTraceFile *file, const char *path, GError **error)
{
    clg_keep_large_blocks_beside(path);
    bool found = clg_trace_file_find(file, path, clg_cli_progress(), error);
    clg_cli_progress_clear();
    if (found)
        tell_of_spool(path, file->live);
    return found;
}

ClgModel *clg_cli_load(const char *path, ClgSpan wanted, GError **error)
{
    clg_keep_large_blocks_beside(path);
    ClgTraceState state;
    ClgModel *model = clg_read_trace(path, wanted, clg_cli_progress(), &state, error);
    clg_cli_progress_clear();
    if (model != NULL || g_error_matches(*error, CLG_ERROR, CLG_ERROR_NOT_A_TRACE))
        tell_of_spool(path, state != CLG_TRACE_FINISHED ? model : NULL);
    return model;
}

ClgSummary *clg_cli_summarise(const char *path, GError **error)
{
    ClgSelection selection;
    if (!clg_selection_parse(&selection, from, to, range, error))
        return NULL;
    clg_keep_large_blocks_beside(path);
    const ClgOverview *overview;
    ClgSummary *stored = clg_selection_is_whole(selection)
                             ? clg_read_stored_summary(path, clg_cli_progress(), &overview)
                             : NULL;
    clg_cli_progress_clear();
    if (stored != NULL)
        return stored;
    g_autoptr(ClgModel) model = clg_cli_load(path, clg_selection_extent(selection), error);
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
    if (summary != NULL && clg_left_out_time(summary->analysis->part_ns) > 0) {
        g_autoptr(ClgSummary) whole = summary;
        summary = clg_summary_without_stops(whole, clg_cli_progress());
    }
    clg_cli_progress_clear();
    return summary;
}
