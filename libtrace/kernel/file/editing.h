/* Puts a file that the user has edited into a captured program. */
#pragma once

#include "libtrace/kernel/file/code.h"

/* The file replaces what it is most like: the source, a part that came from one file, or a header.
 * The headers that lie beside it are read afresh. */
bool clg_code_edit(ClgKernelCode *code, const char *path, GError **error);

/* The text that most likely defines the kernel; NULL if there is no source. */
const ClgSourceText *clg_code_find_kernel(const ClgKernelCode *code, const char *name);
