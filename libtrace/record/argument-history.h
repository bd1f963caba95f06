/* Compares a launch's plain arguments with those of the last one like it. The values stay in the
 * program's memory. */
#pragma once

#include "libtrace/record/kernels.h"

/* `call` is being recorded. `global_offset` may be NULL. */
ClgArguments clg_arguments_compare(const ClgInvocation *call, const ClgKernelState *kernel,
                                   uint32_t dimensions, const size_t *global_offset);
