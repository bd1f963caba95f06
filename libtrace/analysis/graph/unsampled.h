/* Times for the commands that --sampled did not time, so that one analysis serves both modes. */
#pragma once

#include "libtrace/model/model.h"

/* A new reference to the model if it lacks no such times; else a copy in which they are estimated.
 * The commands keep their state, which tells estimates from readings. */
ClgModel *clg_estimate_unsampled(const ClgModel *model);
