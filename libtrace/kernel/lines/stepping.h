/* Steps through a few work-groups of a launch in the simulator, for a bounded number of
 * instructions. A process can do this once. */
#pragma once

#include "libtrace/kernel/lines/simulator.h"
#include "libtrace/kernel/lines/tally.h"

/* The simulator's build must give each text this name, with its number for clg_code_text. */
#define CLG_SIMULATED_NAME "text-"

/* `end` is called in place of the launch's return, with NULL or with why it failed, and must not
 * return. Sizes are 1 past the launch's dimensions. `tally` must be zeros. */
const ClgSimulatorListener *clg_stepping_prepare(const uint64_t global[3], const uint64_t local[3],
                                                 ClgKernelTally *tally,
                                                 void (*end)(const char *failure));
