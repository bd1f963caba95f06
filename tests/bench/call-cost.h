/* Where the time goes that a call pays for passing through the recorder. */
#pragma once

#include "kernels/example.h"

/* Prints a line for each loop: its name, the nanoseconds of a step that calls the driver directly,
 * and what each other way of calling adds. A last line has the nanoseconds of a reading of the
 * clock, and of the processor's counter. */
void call_cost_print(cl_command_queue queue, cl_kernel kernel, long rounds);
