/* Tells the program's own code from the bindings, wrappers and libraries that it calls through. */
#pragma once

#include "libtrace/model/model.h"

/* The innermost frame that is most plainly the program's, or CLG_NONE. */
ClgIndex clg_find_own_frame(const ClgModel *model, ClgIndex first, uint32_t count);

/* Whether the module is the C or C++ runtime, or an OpenCL loader. */
bool clg_module_is_runtime(const char *path);

enum { CLG_DEEPEST_PATH = 64 };

/* Lists the frames of the program's own functions in a stack, outermost first, and returns how
 * many. A program that is all installed code counts as its own. */
uint32_t clg_own_path(const ClgModel *model, ClgIndex stack, ClgIndex path[CLG_DEEPEST_PATH]);

/* The innermost function of a library that the stack's own frame has called into, or NULL. */
const char *clg_find_callee(const ClgModel *model, ClgIndex stack);
