/* A site is a function and the call stack that reached it. */
#pragma once

#include "libtrace/record/writer.h"

/* The site of the call whose caller's stack pointer is `frame`; 0 if recording has stopped. */
ClgSpoolId clg_site_id(ClgWriter *writer, ClgFunction function, void *frame);
