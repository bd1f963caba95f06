#include "libtrace/files/open.h"

#include "libtrace/files/libraries.h"
#include "libtrace/files/save.h"
#include "libtrace/ingest/spool-reader.h"
#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/error.h"

#include <unistd.h>

bool clg_trace_is_live(const char *path)
{
    g_autofree char *folder = clg_spool_folder_of(path);
    return clg_spool_in_use(folder);
}

/* A spool that was removed meanwhile may have been read only in part. */
ClgModel *clg_read_live_trace(const char *path, ClgTime last_ns, const ClgProgress *progress,
                              GError **error)
{
    g_autofree char *folder = clg_spool_folder_of(path);
    g_autoptr(GError) problem = NULL;
    g_autoptr(ClgModel) model = clg_spool_read_live(folder, last_ns, progress, &problem);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return clg_libraries_apply(clg_store_load(path, progress, error));
    if (model != NULL && model->n_calls > 0)
        return clg_libraries_apply(g_steal_pointer(&model));
    g_autofree char *host = clg_spool_other_host(folder);
    if (model == NULL)
        g_propagate_error(error, g_steal_pointer(&problem));
    else if (host != NULL)
        g_set_error(error, CLG_ERROR, CLG_ERROR_UNFINISHED,
                    "%s may still be recording on %s, and holds no OpenCL call yet", path, host);
    else
        g_set_error(error, CLG_ERROR, CLG_ERROR_UNFINISHED,
                    "%s is still being recorded, and holds no OpenCL call yet", path);
    return NULL;
}

bool clg_settle_trace(const char *path, const ClgProgress *progress, bool *is_live, GError **error)
{
    ClgTraceState state;
    bool is_settled = clg_recover_trace(path, progress, &state, error);
    *is_live = state == CLG_TRACE_LIVE || state == CLG_TRACE_ELSEWHERE;
    return is_settled;
}

static ClgModel *read_spool(const char *path, ClgTraceState state, const ClgProgress *progress,
                            GError **error)
{
    if (state != CLG_TRACE_READ_ONLY)
        return clg_read_live_trace(path, 0, progress, error);
    g_autofree char *folder = clg_spool_folder_of(path);
    g_autoptr(ClgModel) model = clg_spool_read(folder, progress, error);
    if (model != NULL && model->n_calls == 0)
        g_set_error(error, CLG_ERROR, CLG_ERROR_UNFINISHED,
                    "%s was cut off before its first OpenCL call", path);
    if (model == NULL || model->n_calls == 0)
        return NULL;
    clg_note_recovery(model);
    return clg_libraries_apply(g_steal_pointer(&model));
}

ClgModel *clg_read_trace(const char *path, ClgSpan wanted, const ClgProgress *progress,
                         ClgTraceState *state, GError **error)
{
    if (!clg_recover_trace(path, progress, state, error))
        return NULL;
    if (*state != CLG_TRACE_FINISHED)
        return read_spool(path, *state, progress, error);
    wanted = clg_libraries_are_named() ? CLG_ALL_TIME : wanted;
    return clg_libraries_apply(clg_store_load_around(path, wanted, progress, error));
}

ClgSummary *clg_read_stored_summary(const char *path, const ClgProgress *progress,
                                    const ClgOverview **overview)
{
    ClgTraceState state;
    g_autofree char *spool = clg_spool_folder_of(path);
    if (clg_libraries_are_named() || !clg_recover_trace(path, progress, &state, NULL) ||
        g_file_test(spool, G_FILE_TEST_EXISTS))
        return NULL;
    return clg_store_load_summary(path, overview);
}

bool clg_trace_file_of_model(ClgTraceFile *file, const ClgModel *live, const ClgProgress *progress,
                             GError **error)
{
    int fd = g_file_open_tmp("clgantt-XXXXXX.db", &file->path, error);
    if (fd < 0)
        return false;
    close(fd);
    file->live = clg_model_ref(live);
    g_autoptr(ClgSummary) summary = clg_save_trace(file->path, live, progress, error);
    return summary != NULL;
}

bool clg_trace_file_find(ClgTraceFile *file, const char *path, const ClgProgress *progress,
                         GError **error)
{
    ClgTraceState state;
    if (!clg_recover_trace(path, progress, &state, error))
        return false;
    if (state == CLG_TRACE_FINISHED) {
        file->path = g_strdup(path);
        return true;
    }
    g_autoptr(ClgModel) model = read_spool(path, state, progress, error);
    return model != NULL && clg_trace_file_of_model(file, model, progress, error);
}

void clg_trace_file_clear(ClgTraceFile *file)
{
    if (file->live != NULL)
        unlink(file->path);
    g_clear_pointer(&file->live, clg_model_unref);
    g_clear_pointer(&file->path, g_free);
}
