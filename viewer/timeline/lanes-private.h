#pragma once

#include "viewer/timeline/lanes.h"

/* Fills in the losses of processes and queues. */
void clg_lanes_find_losses(ClgLanes *lanes);
void clg_loss_free(void *loss);
