/* A trace in the JSON of the Trace Event Format, which Perfetto and chrome://tracing open. */
#pragma once

#include "libtrace/summary/summary.h"

#include <stdio.h>

/* Streams the events; memory grows with sites and shapes, but not with calls or commands. Stops
 * early after a write error, which the caller finds with ferror. */
void clg_chrome_trace_write(FILE *stream, const ClgSummary *summary, const ClgProgress *progress);
