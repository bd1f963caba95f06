/* A part of a trace as a trace of its own, so that all that works on a model works on any window
 * of time. */
#pragma once

#include "libtrace/model/model.h"

/* Keeps the calls and commands that reach into the window, and the enqueues of those commands, all
 * clipped to it. Time 0 of the result is the window's beginning. Calls and commands are numbered
 * afresh; all other indexes stay, and the driver's raw readings are left out. */
ClgModel *clg_model_cut_window(const ClgModel *whole, ClgSpan window);
