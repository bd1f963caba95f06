/* What the things that a line does take on a kind of device, in a unit of no meaning. They serve
 * only to tell which lines matter. */
#pragma once

#include "libtrace/kernel/lines/tally.h"

/* Any device but a CPU is taken for a GPU. */
const double *clg_prices_for(ClgDeviceType target);

double clg_line_cost(const ClgLineTally *line, const double *prices);
double clg_kernel_cost(const ClgKernelTally *tally, const double *prices);
