/* Shares out the descriptors that this process may have. The kernel gives out the lowest free
 * number, so the number of a new descriptor tells how many are in use. */
#pragma once

#include <stdbool.h>

/* Raises the limit as far as it goes. Call it before the others. */
void clg_descriptors_raise_limit(void);

/* Whether a file may stay open, to save opening it again. Those take a quarter of the limit. */
bool clg_descriptor_may_stay(int fd);

/* Whether it leaves a quarter of the limit for files that are opened for a moment. */
bool clg_descriptor_leaves_room(int fd);

/* The same for a perf event, without which a running thread has no stack. It may take half of that
 * quarter. */
bool clg_descriptor_leaves_any_room(int fd);
