/* The ways for a process to leave on purpose that run no exit handlers: _exit, quick_exit and exec.
 * Each is noted in the spool, so that a process which ends with no such note has crashed or been
 * killed. That takes no signal handler. */
#pragma once

#include <stdbool.h>

/* Only a preloaded recorder is passed these calls; a layer is not. */
bool clg_departures_are_seen(void);
