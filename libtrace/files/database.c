#include "libtrace/files/database.h"

#include "libtrace/files/libraries.h"
#include "libtrace/files/open.h"

bool clg_update_views(sqlite3 *database, const char *path, const ClgProgress *progress,
                      GError **error)
{
    if (clg_store_format(database) == CLG_FORMAT_VERSION && !clg_libraries_are_named())
        return true;
    g_autoptr(ClgModel) model = clg_libraries_apply(clg_store_load(path, progress, error));
    g_auto(ClgTraceFile) copy = {0};
    return model != NULL && clg_trace_file_of_model(&copy, model, progress, error) &&
           clg_store_overlay(database, copy.path, error);
}
