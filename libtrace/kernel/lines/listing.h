/* Puts a kernel's counted lines, and their faults, into a model. */
#pragma once

#include "libtrace/kernel/file/code.h"
#include "libtrace/kernel/lines/faults.h"

/* They are of the model's last examination. `faults` are ClgLineFaults. */
void clg_list_kernel_lines(ClgModel *model, const ClgKernelCode *code, const ClgLineScene *scene,
                           const GArray *faults);
