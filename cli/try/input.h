/* Gives every run the same standard input. A file is opened again. A pipe is passed on to the first
 * run and kept for the others, so one that never ends does no harm. In place of a terminal, a run
 * reads one empty line. */
#pragma once

#include <stdbool.h>

typedef struct ClgInput ClgInput;

/* `copy` is the path of a file that may be made. */
ClgInput *clg_input_new(const char *copy);
void clg_input_free(ClgInput *input);

/* A descriptor for one run, which the caller closes; or -1 with errno set. */
int clg_input_open(ClgInput *input);

/* Call it when that run has ended. Returns whether it read what stood in for a terminal. */
bool clg_input_close(ClgInput *input);
