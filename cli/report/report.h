/* The report on a trace, on standard output. */
#pragma once

#include "libtrace/summary/summary.h"

/* One screen; or with `all`, every row and the evidence. */
void clg_report_print_text(const ClgSummary *summary, bool all);
void clg_report_print_json(const ClgSummary *summary, const char *path);
