/* The option --library, which holds for every trace that this process reads or records. */
#pragma once

#include "libtrace/model/model.h"

extern const GOptionEntry clg_library_options[];

bool clg_libraries_are_named(void);

/* Adds the words that give the same option to another program. */
void clg_libraries_spell(GPtrArray *words);

/* Marks the code under the named paths as a library's, and chooses the lines to blame again. The
 * model must hold all its calls. Returns it; NULL for NULL. Safe on any thread. */
ClgModel *clg_libraries_apply(ClgModel *model);

/* Says on standard error, once, which paths have matched nothing in the traces so far. */
void clg_libraries_warn(void);
