/* Tells the program's own code from the bindings, wrappers and libraries that it calls through. */
#pragma once

#include "libtrace/model/model.h"

/* The innermost frame that is most plainly the program's, or CLG_NONE. */
ClgIndex clg_find_own_frame(const ClgModel *model, ClgIndex first, uint32_t count);

/* Whether the module is the C or C++ runtime, or an OpenCL loader. */
bool clg_module_is_runtime(const char *path);
