#include "cli/launch/viewer-program.h"

#include "libtrace/files/install-paths.h"
#include "libtrace/files/libraries.h"
#include "libtrace/model/error.h"
#include "libtrace/model/words.h"

#include <errno.h>
#include <unistd.h>

#ifndef HAVE_VIEWER
#define HAVE_VIEWER 0
#endif

bool clg_viewer_program_check(const char *subcommand, GError **error)
{
    if (!HAVE_VIEWER)
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE,
                    "'%s' was not built, as clgantt was configured with --disable-viewer; copy the "
                    "trace to a machine with the viewer, or use 'report' or 'export'",
                    subcommand);
    return HAVE_VIEWER;
}

void clg_viewer_program_exec(const char *name, GPtrArray *options, char **paths, GError **error)
{
    g_autofree char *program = clg_install_program_path(name);
    g_auto(GStrv) option_words = clg_words_end(options);
    g_autoptr(GPtrArray) builder = clg_words_new();
    clg_words_add(builder, program);
    clg_words_add_all(builder, (const char **)option_words);
    clg_libraries_spell(builder);
    clg_words_add(builder, "--");
    clg_words_add_all(builder, (const char **)paths);
    g_auto(GStrv) words = clg_words_end(builder);
    execv(program, words);
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot run %s: %s", program, g_strerror(errno));
}
