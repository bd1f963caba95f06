#include "libtrace/files/recover.h"

#include "libtrace/files/replace-spool.h"
#include "libtrace/ingest/spool-folder.h"
#include "libtrace/ingest/spool-reader.h"
#include "libtrace/model/error.h"

#include <errno.h>
#include <unistd.h>

enum {
    WAIT_STEP_US = 10000,
    /* A process that was just killed takes a moment to let go of its file. */
    DYING_STEPS = 50,
    /* How long a spool may be held with no process in it, before that is taken as a wait for one.
     */
    EMPTY_STEPS = 50,
};

static bool finish_trace(const char *path, const char *folder, const ClgProgress *progress,
                         GError **error)
{
    g_autoptr(ClgModel) model = clg_spool_read(folder, progress, error);
    if (model == NULL)
        return false;
    if (model->n_processes == 0) {
        clg_spool_remove(folder);
        return true;
    }
    ClgNote note = {CLG_NONE, clg_model_intern(model, "recovered"),
                    clg_model_intern(model, "The recording was cut off, and this trace was "
                                            "recovered from its spool.")};
    CLG_MODEL_APPEND(model, notes, note);
    g_autoptr(ClgSummary) summary = clg_spool_replace_with_trace(path, model, progress, error);
    return summary != NULL;
}

static bool has_no_process(const char *folder)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    return paths[0] == NULL;
}

bool clg_recover_trace(const char *path, const ClgProgress *progress, GError **error)
{
    g_autofree char *folder = clg_spool_folder_of(path);
    for (int step = 0; g_file_test(folder, G_FILE_TEST_IS_DIR); step++) {
        bool in_use = clg_spool_in_use(folder);
        int lock = in_use ? -1 : clg_spool_lock(folder);
        if (lock >= 0) {
            bool finished = !g_file_test(folder, G_FILE_TEST_IS_DIR) ||
                            finish_trace(path, folder, progress, error);
            close(lock);
            return finished;
        }
        if (!in_use && errno != EWOULDBLOCK && errno != ENOENT) {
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
