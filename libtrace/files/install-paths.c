#include "libtrace/files/install-paths.h"

#include <glib.h>

static char *program_folder(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    return self != NULL ? g_path_get_dirname(self) : g_strdup(CLG_BINDIR);
}

char *clg_install_program_path(const char *name)
{
    g_autofree char *folder = program_folder();
    return g_build_filename(folder, name, NULL);
}

char *clg_install_library_path(const char *name)
{
    g_autofree char *folder = program_folder();
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    if (g_file_test(beside, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&beside);
    g_autofree char *installed = g_build_filename(CLG_LIBDIR_FROM_BINDIR, name, NULL);
    return g_canonicalize_filename(installed, folder);
}
