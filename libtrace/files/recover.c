#include "libtrace/files/recover.h"

#include "libtrace/files/replace-spool.h"
#include "libtrace/ingest/spool-reader.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/error.h"
#include "libtrace/store/staging.h"
#include "libtrace/store/store.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum {
    WAIT_STEP_US = 10000,
    /* A process that was just killed takes a moment to let go of its file. */
    DYING_STEPS = 50,
    /* How long a spool may be held with no process in it, before that is taken as a wait for one.
     */
    EMPTY_STEPS = 50,
};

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

static bool replace_trace(const char *path, ClgModel *model, const ClgProgress *progress,
                          GError **error)
{
    ClgNote note = {CLG_NONE, clg_model_intern(model, "recovered"),
                    clg_model_intern(model, "The recording was cut off, and this trace was "
                                            "recovered from its spool.")};
    CLG_MODEL_APPEND(model, notes, note);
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

/* Ingest may have died after it wrote the trace; under a bare preload, even before the last calls.
 */
static bool settle_with_trace(const char *path, const char *folder, const ClgProgress *progress,
                              GError **error)
{
    g_autoptr(ClgModel) saved = clg_store_load(path, progress, NULL);
    g_autoptr(ClgModel) spooled = saved != NULL ? clg_spool_read(folder, progress, NULL) : NULL;
    if (spooled == NULL)
        return true;
    bool same = are_one_recording(spooled, saved);
    if (same && spooled->n_calls > saved->n_calls)
        return replace_trace(path, spooled, progress, error);
    if (same && spooled->n_calls == saved->n_calls)
        clg_spool_remove(folder);
    return true;
}

static bool finish_trace(const char *path, const char *folder, const ClgProgress *progress,
                         GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    return is_vacant(path) ? fill_vacancy(path, folder, progress, error)
                           : settle_with_trace(path, folder, progress, error);
}

static bool has_no_process(const char *folder)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    return paths[0] == NULL;
}

bool clg_recover_trace(const char *path, const ClgProgress *progress, GError **error)
{
    g_autofree char *folder = clg_spool_folder_of(path);
    g_autoptr(GError) problem = NULL;
    if (!clg_spool_check_version(folder, &problem)) {
        if (!is_vacant(path))
            return true;
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    clg_staging_remove_leftover(path);
    clg_spool_remove_set_aside(folder);
    for (int step = 0; g_file_test(folder, G_FILE_TEST_IS_DIR); step++) {
        bool in_use = clg_spool_in_use(folder);
        int lock = in_use ? -1 : clg_spool_lock(folder);
        if (lock >= 0) {
            bool finished = finish_trace(path, folder, progress, error);
            close(lock);
            return finished;
        }
        if (!in_use && errno != EWOULDBLOCK && errno != ENOENT) {
            if (!is_vacant(path))
                return true;
            g_set_error(error, CLG_ERROR, CLG_ERROR_IO,
                        "cannot finish %s from its spool: %s; copy both to a folder you can write",
                        path, g_strerror(errno));
            return false;
        }
        if ((in_use && step >= DYING_STEPS) || (step >= EMPTY_STEPS && has_no_process(folder))) {
            g_set_error(error, CLG_ERROR, CLG_ERROR_UNFINISHED,
                        "%s is still being recorded; it is written when the program ends", path);
            return false;
        }
        if (!clg_progress_update(progress, "Waiting for the recording to be written", 0)) {
            g_set_error(error, CLG_ERROR, CLG_ERROR_CANCELLED, "cancelled");
            return false;
        }
        g_usleep(WAIT_STEP_US);
    }
    return true;
}
