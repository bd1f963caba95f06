/* Tells the program's own code from the bindings, wrappers and libraries that it calls through. */
#pragma once

#include "libtrace/model/model.h"

/* Sets each frame's owner from its paths and its name. One that is marked as a library's stays so.
 */
void clg_find_owners(ClgModel *model);

/* Of the frames with the nearest owner, the innermost that has a line, or else a name; CLG_NONE if
 * all are of the runtime. It may lie in a wrapper, so the line to blame is ClgStack.own_frame. */
ClgIndex clg_innermost_own_frame(const ClgModel *model, ClgIndex stack);

/* The next frame outwards that is as good to blame as `frame`. Either may be CLG_NONE. */
ClgIndex clg_own_caller(const ClgModel *model, ClgIndex stack, ClgIndex frame);

/* Whether the module is the C or C++ runtime, or an OpenCL loader. */
bool clg_module_is_runtime(const char *path);

enum { CLG_DEEPEST_PATH = 64 };

/* Lists the frames of the program's own functions in a stack, outermost first, and returns how
 * many. A program that is all installed code counts as its own. */
uint32_t clg_own_path(const ClgModel *model, ClgIndex stack, ClgIndex path[CLG_DEEPEST_PATH]);

/* The OpenCL function that a sampled stack ends in, or NULL. Outside the calls of the trace, that
 * is one which is not logged, such as clGetDeviceInfo or clSetKernelArg. It is "OpenCL" if the name
 * is unknown. */
const char *clg_find_query(const ClgModel *model, ClgIndex stack);

/* What the stack's own frame has called into: such a query, or else the innermost function of a
 * library. NULL if there is none, or for CLG_NONE. */
const char *clg_find_callee(const ClgModel *model, ClgIndex stack);
