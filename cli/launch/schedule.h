/* The options of `record` that choose which time is recorded and kept. */
#pragma once

#include "libtrace/spool/control.h"

#include <glib.h>

extern const GOptionEntry clg_schedule_options[];

/* An option that was not given takes its variable, as under a bare preload. */
bool clg_schedule_read(ClgSchedule *schedule, GError **error);
