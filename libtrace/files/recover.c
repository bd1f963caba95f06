#include "libtrace/files/recover.h"

#include "libtrace/files/replace-spool.h"
#include "libtrace/ingest/spool-reader.h"
#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/error.h"
#include "libtrace/store/staging.h"
#include "libtrace/store/store.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* Whether the file is only there to hold its name for a recording. */
static bool is_vacant(const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return errno == ENOENT;
    g_autoptr(GError) problem = NULL;
    sqlite3_close(clg_store_open(path, &problem));
    return (S_ISREG(status.st_mode) && status.st_size == 0) ||
           g_error_matches(problem, CLG_ERROR, CLG_ERROR_UNFINISHED);
}

static int64_t first_call_ns(const ClgModel *model)
{
    return model->n_calls > 0 ? model->processes[0].monotonic_origin_ns + model->calls[0].begin_ns
                              : 0;
}

static bool are_one_recording(const ClgModel *spooled, const ClgModel *saved)
{
    return spooled->n_processes > 0 && spooled->n_processes == saved->n_processes &&
           spooled->processes[0].pid == saved->processes[0].pid &&
           first_call_ns(spooled) == first_call_ns(saved);
}

void clg_note_recovery(ClgModel *model)
{
    ClgNote note = {CLG_NONE, clg_model_intern(model, "recovered"),
                    clg_model_intern(model, "The recording was cut off, and this trace was "
                                            "recovered from its spool.")};
    CLG_MODEL_APPEND(model, notes, note);
}

static bool replace_trace(const char *path, ClgModel *model, const ClgProgress *progress,
                          GError **error)
{
    clg_note_recovery(model);
    g_autoptr(ClgSummary) summary = clg_spool_replace_with_trace(path, model, progress, error);
    return summary != NULL;
}

static bool fill_vacancy(const char *path, const char *folder, const ClgProgress *progress,
                         GError **error)
{
    g_autoptr(ClgModel) model = clg_spool_read(folder, progress, error);
    if (model == NULL)
        return false;
    if (model->n_processes > 0)
        return replace_trace(path, model, progress, error);
    clg_spool_remove(folder);
    return true;
}

/* The spool's holder may have died after it wrote the trace; under a bare preload, even before the
 * last calls. Returns the spool's model if that has more of the same recording than the trace. */
static ClgModel *read_if_longer(const char *path, const char *folder, const ClgProgress *progress,
                                bool *is_same)
{
    g_autoptr(ClgModel) saved = clg_store_load(path, progress, NULL);
    g_autoptr(ClgModel) spooled = saved != NULL ? clg_spool_read(folder, progress, NULL) : NULL;
    bool are_one = spooled != NULL && are_one_recording(spooled, saved);
    *is_same = are_one && spooled->n_calls == saved->n_calls;
    return are_one && spooled->n_calls > saved->n_calls ? g_steal_pointer(&spooled) : NULL;
}

static bool finish_trace(const char *path, const char *folder, const ClgProgress *progress,
                         GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    if (is_vacant(path))
        return fill_vacancy(path, folder, progress, error);
    bool is_same = false;
    g_autoptr(ClgModel) longer = read_if_longer(path, folder, progress, &is_same);
    if (is_same)
        clg_spool_remove(folder);
    return longer == NULL || replace_trace(path, longer, progress, error);
}

/* For a spool that must stay as it is. */
static ClgTraceState state_if_spool_counts(ClgTraceState state, const char *path,
                                           const char *folder, const ClgProgress *progress)
{
    if (is_vacant(path))
        return state;
    g_autoptr(ClgModel) longer = read_if_longer(path, folder, progress, &(bool){false});
    return longer != NULL ? state : CLG_TRACE_FINISHED;
}

static bool has_no_process(const char *folder)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    return paths[0] == NULL;
}

static void remove_leftovers(const char *path, const char *folder)
{
    clg_staging_remove_leftover(path);
    clg_spool_remove_set_aside(folder);
}

/* Takes the lock of a spool that nobody is known to use, as clg_spool_lock does. */
static int lock_to_finish(const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    return access(parent, W_OK) == 0 ? clg_spool_lock(folder) : -1;
}

bool clg_recover_trace(const char *path, const ClgProgress *progress, ClgTraceState *state,
                       GError **error)
{
    g_autofree char *folder = clg_spool_folder_of(path);
    *state = CLG_TRACE_FINISHED;
    if (!clg_spool_check_version(folder, NULL))
        return !is_vacant(path) || clg_spool_check_version(folder, error);
    for (int step = 0; g_file_test(folder, G_FILE_TEST_IS_DIR); step++) {
        bool in_use = clg_spool_in_use(folder);
        bool is_busy = in_use || clg_spool_is_held(folder);
        g_autofree char *host = in_use ? NULL : clg_spool_other_host(folder);
        int lock = is_busy || host != NULL ? -1 : lock_to_finish(folder);
        if (lock >= 0) {
            remove_leftovers(path, folder);
            bool finished = finish_trace(path, folder, progress, error);
            close(lock);
            return finished;
        }
        if (host != NULL || (!is_busy && errno != EWOULDBLOCK && errno != ENOENT)) {
            *state = state_if_spool_counts(host != NULL ? CLG_TRACE_ELSEWHERE : CLG_TRACE_READ_ONLY,
                                           path, folder, progress);
            return true;
        }
        if (step >= CLG_PATIENCE_STEPS && (in_use || has_no_process(folder))) {
            *state = CLG_TRACE_LIVE;
            return true;
        }
        if (!clg_progress_update(progress, "Waiting for the recording to be written", 0)) {
            g_set_error(error, CLG_ERROR, CLG_ERROR_CANCELLED, "cancelled");
            return false;
        }
        g_usleep(CLG_PATIENCE_STEP_US);
    }
    remove_leftovers(path, folder);
    return true;
}
