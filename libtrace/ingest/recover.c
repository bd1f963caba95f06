#include "libtrace/ingest/recover.h"

#include "libtrace/model/error.h"

bool clg_recover_trace(const char *path, G_GNUC_UNUSED const ClgProgress *progress, GError **error)
{
    g_autofree char *spool = g_strconcat(path, ".spool", NULL);
    if (!g_file_test(spool, G_FILE_TEST_IS_DIR))
        return true;
    g_set_error(error, CLG_ERROR, CLG_ERROR_UNFINISHED, "%s is still being recorded", path);
    return false;
}
