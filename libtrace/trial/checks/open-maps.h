/* A buffer that stays mapped while commands use it is host memory that they use in place. */
#pragma once

#include "libtrace/trial/calls/command.h"

void clg_open_maps_add(cl_mem memory, ClgHostRange range);
void clg_open_maps_remove(cl_mem memory);

/* Adds the command's uses of mapped buffers to its uses in place. */
void clg_open_maps_note_uses(ClgEnqueue *enqueue);
