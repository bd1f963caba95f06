/* What must hold for a fix to leave the program's result as it is. A fix is safe only if the trace
 * shows all that its commands can reach; anything less becomes the finding's condition. */
#pragma once

#include "libtrace/analysis/findings/rule.h"

/* For a fix that removes waits or moves them later. Adds the conditions, and returns the sentences
 * that end the advice, each after a space: what else must change. */
const char *clg_safety_of_waits(ClgDraft *draft);

/* For a fix that lets the finding's commands overtake each other. */
void clg_safety_of_reordering(ClgDraft *draft);

/* For a fix that moves the pieces of a series with its last, and so later than they were. */
void clg_safety_of_merging(ClgDraft *draft);

/* For a fix that only takes events out of wait lists, which may have ordered more than two
 * commands. */
void clg_safety_of_cutting_events(ClgDraft *draft);

/* For a fix that keeps a program where it was built anew. */
void clg_safety_of_keeping_programs(ClgDraft *draft);
