/* What is known, for the whole process, of memory that commands may touch out of sight. */
#pragma once

#include "libtrace/model/kinds.h"

#include <stdbool.h>

/* The program has fetched an extension function that is not wrapped. */
void clg_reach_note_unwrapped(const char *function);

/* Whether such a function may have made memory, or given some to a kernel. */
bool clg_reach_has_blind_spot(void);

/* A device has been given memory that the host can use in place, or that is unknown. */
void clg_reach_note_host_memory(void);

/* The reach of a command whose contents are not recorded. */
ClgReach clg_reach_of_unknown_work(void);
