/* Builds a captured program again. Its headers are written into the working directory. */
#pragma once

#include "libtrace/kernel/file/capture.h"
#include "libtrace/kernel/replay/opencl.h"

/* With `optimization`, an option such as "-O3", it is built for the simulator. The error's message
 * may go on with the compiler's log, after a newline. */
cl_kernel clg_replay_build(const ClgOpenDevice *open, const ClgCapture *capture,
                           const ClgKernelCode *code, const char *optimization, GError **error);
