/* The line by which a loop is named. */
#pragma once

#include "libtrace/summary/loops.h"

/* Returns the line that leads to the loop's first call, or CLG_NONE. It lies in the outermost
 * function whose line changes within a step, since that function holds the loop. The loop's steps
 * must have been measured. */
ClgIndex clg_find_loop_frame(const ClgHost *host, const ClgLoop *loop);
