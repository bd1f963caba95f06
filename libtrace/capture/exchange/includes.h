/* Finds the files that OpenCL C includes, without a preprocessor. So it also finds those under a
 * false #if, and follows a macro only as far as a path can be put together from its value.
 * Needs only libc. */
#pragma once

#include "libtrace/drivers/build-options.h"

#include <limits.h>

typedef struct {
    const char *options;
    const char *folder; /* the working directory of the build */
    const char *source; /* the text that the compiler was given, for its #defines */
    /* Is asked first for the bare name, as clCompileProgram may have given it, then for paths. */
    bool (*exists)(const char *path, void *data);
    void *data;
} ClgIncludeSearch;

typedef struct {
    ClgWord operand; /* all that follows "#include" on its line, but for comments */
    char path[PATH_MAX];
} ClgInclude;

/* Finds the next directive from `*rest` on that names a file which exists. `includer` is the path
 * of the text, or NULL. */
bool clg_include_next(const ClgIncludeSearch *search, const char *includer, const char **rest,
                      ClgInclude *found);

/* What follows the next directive of that name on its line; NULL if there is none. */
const char *clg_directive_next(const char **rest, const char *name);
