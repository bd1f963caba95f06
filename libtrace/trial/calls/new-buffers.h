/* A new buffer holds anything, and programs often read or map parts that they never wrote. So in
 * every run whose data is compared, it starts as zeros. */
#pragma once

#include "libtrace/trial/calls/call.h"

/* Returns `buffer`, which may be NULL. `host` is the array that it was made from, if any. */
cl_mem clg_clear_new_buffer(ClgInvocation *call, cl_context context, size_t size, const void *host,
                            cl_mem buffer);
