/* The guards are down during OpenCL calls, so they prove something only for a thread that has the
 * program to itself. This finds out whether any other thread of the program's ran meanwhile. */
#pragma once

#include <stdbool.h>

/* This thread enters a call (1) or leaves one (-1). A thread that is started in a call is the
 * driver's, and so is one that such a thread starts. */
void clg_threads_count_call(int change);

/* Memory is at stake from now on, or no longer. A stretch in which the thread may not have been
 * alone is counted in the plan. Callers hold one lock. */
void clg_threads_set_at_stake(bool is_at_stake);

/* The program's code is about to run elsewhere: in a new thread, or in a driver's callback. */
void clg_threads_note_other_code(void);
