#include "libtrace/files/scratch.h"

#include "libtrace/files/install-paths.h"
#include "libtrace/model/error.h"

#include <errno.h>
#include <unistd.h>

char *clg_scratch_new(const char *purpose, GError **error)
{
    g_autofree char *pattern = g_strdup_printf("clgantt-%s-XXXXXX", purpose);
    g_autofree char *folder = g_dir_make_tmp(pattern, error);
    return folder != NULL ? g_canonicalize_filename(folder, NULL) : NULL;
}

void clg_scratch_remove(char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        unlink(path);
    }
    rmdir(folder);
    g_free(folder);
}

char *clg_scratch_preload(const char *folder, const char *library, GError **error)
{
    g_autofree char *path = clg_install_library_path(library);
    g_autofree char *link = g_build_filename(folder, library, NULL);
    if (access(path, R_OK) != 0 || symlink(path, link) != 0) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot use %s: %s", path, g_strerror(errno));
        return NULL;
    }
    const char *others = g_getenv("LD_PRELOAD");
    return others != NULL && *others != '\0' ? g_strjoin(":", others, link, NULL) : g_strdup(link);
}
