/* The tracks of the program's own code: functions, states, ranges and steps. */
#pragma once

#include "cli/export/chrome-events.h"

void clg_chrome_write_host(ClgEventWriter *writer, const ClgSummary *summary);
