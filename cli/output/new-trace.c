#include "cli/output/new-trace.h"

#include "cli/output/messages.h"
#include "libtrace/files/recover.h"
#include "libtrace/files/save.h"
#include "libtrace/model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

static bool refuse_output(const char *output, int system_error, GError **error)
{
    if (system_error == EEXIST)
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "%s already exists; --force replaces it",
                    output);
    else
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot write %s: %s", output,
                    g_strerror(system_error));
    return false;
}

bool clg_new_trace_check(const char *command, const char *output, bool force, GError **error)
{
    if (output == NULL) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "%s needs -o OUT; see 'clgantt %s --help'",
                    command, command);
        return false;
    }
    if (!force && g_file_test(output, G_FILE_TEST_EXISTS))
        return refuse_output(output, EEXIST, error);
    g_autofree char *folder = g_path_get_dirname(output);
    if (g_file_test(output, G_FILE_TEST_IS_DIR))
        return refuse_output(output, EISDIR, error);
    if (access(folder, W_OK | X_OK) != 0)
        return refuse_output(output, errno, error);
    /* The output may be a recording that is still to be written. */
    ClgTraceState state;
    if (!clg_recover_trace(output, clg_cli_progress(), &state, error))
        return false;
    if (state != CLG_TRACE_LIVE && state != CLG_TRACE_ELSEWHERE)
        return true;
    g_set_error(error, CLG_ERROR, CLG_ERROR_UNFINISHED, "cannot write %s: %s", output,
                state == CLG_TRACE_LIVE ? "it is still being recorded"
                                        : "another host may still be recording it");
    return false;
}

bool clg_new_trace_save(const char *output, bool force, const ClgModel *model, GError **error)
{
    if (!force) {
        /* Claims the name, which another process may have taken while the inputs loaded. */
        int descriptor = open(output, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0)
            return refuse_output(output, errno, error);
        close(descriptor);
    }
    g_autoptr(ClgSummary) summary = clg_save_trace(output, model, clg_cli_progress(), error);
    clg_cli_progress_clear();
    if (summary == NULL && !force)
        g_unlink(output);
    return summary != NULL;
}
