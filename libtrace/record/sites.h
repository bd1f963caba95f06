/* A site is a function and the call stack that reached it. */
#pragma once

#include "libtrace/record/writer.h"

/* The site of the call whose caller's stack pointer is `frame`. It is 0 if recording has stopped,
 * and in a signal handler, which this finds out with no lock and no allocation. */
ClgSpoolId clg_site_id(ClgWriter *writer, ClgFunction function, const void *frame);
