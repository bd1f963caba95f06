/* Strings in the spool. Each is written once, and named by its id from then on. */
#pragma once

#include "libtrace/spool/spool.h"

/* Keeps the first 8 KiB. Returns 0 for NULL, and if nothing is being recorded. */
ClgSpoolId clg_text_id(const char *text);
