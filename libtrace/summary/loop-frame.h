/* The line by which a loop is named. */
#pragma once

#include "libtrace/summary/loops.h"

/* The line that leads to the loop's first call, in the outermost function that is on different
 * lines within one step; or CLG_NONE. The loop must have been measured. */
ClgIndex clg_find_loop_frame(const ClgHost *host, const ClgLoop *loop);
