/* /proc gives only the sp and pc of a blocked thread. x86-64 code that was built with frame
 * pointers also needs that register to be unwound, so its value is found on the stack. */
#pragma once

#include "libtrace/inspect/remote-memory.h"

#include <elfutils/libdwfl.h>

/* Returns 0 if the function at `pc` has no frame pointer, or none was found. */
uintptr_t clg_find_frame_pointer(Dwfl *session, ClgRemoteMemory *memory, uintptr_t pc,
                                 uintptr_t sp);
