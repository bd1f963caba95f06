/* The trials of a trace, as `clgantt try` and the report print them. */
#pragma once

#include "cli/output/terminal.h"
#include "libtrace/summary/summary.h"

/* The verdict, each change that is faster with its edit, and then the others. */
void clg_report_print_trials_page(const ClgSummary *summary);

/* The same as a section of the report, which has the verdict and the note on the checks elsewhere.
 */
void clg_section_trials(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount);
