/* The head of the report: what went wrong, the verdict and the findings. `record` ends with a short
 * form of it. */
#pragma once

#include "cli/output/terminal.h"
#include "libtrace/summary/summary.h"

enum { CLG_LARGEST_CAUSES = 3 }; /* findings and leads on the first screen */

/* A few lines: what went wrong, the verdict, the top findings and warnings about the trace. */
void clg_report_print_summary(FILE *stream, const ClgSummary *summary);

void clg_report_print_verdict(const ClgTerminal *terminal, const ClgSummary *summary);

/* The `clgantt try` that would tell more, if one would. */
void clg_report_print_next_step(const ClgTerminal *terminal, const ClgSummary *summary);

/* See clg_list_mishaps and clg_list_probes. */
void clg_report_print_mishaps(const ClgTerminal *terminal, const ClgSummary *summary,
                              uint32_t most);
void clg_report_print_probes(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t most);

typedef enum {
    CLG_DEPTH_TITLE,    /* title, figure and line */
    CLG_DEPTH_STEP,     /* also the advice, with its condition */
    CLG_DEPTH_MESSAGE,  /* also what happens there */
    CLG_DEPTH_EVIDENCE, /* also the evidence and the call stack */
} ClgDepth;

/* `index` is in the ranking. */
void clg_report_print_finding(const ClgTerminal *terminal, const ClgAnalysis *analysis,
                              uint32_t index, ClgDepth depth);

/* Prints at most `most` warnings, and says how many are left. */
void clg_report_print_warnings(const ClgTerminal *terminal, const ClgAnalysis *analysis,
                               uint32_t most);

/* The frame's line without its indentation, joined to the next ones while it is plainly
 * unfinished; or NULL if it cannot be read. */
const char *clg_report_source_line(const ClgModel *model, const ClgFinding *finding);

/* "   a.c:12 | x++;" under a title. `line` may be NULL. */
void clg_report_print_quotation(const ClgTerminal *terminal, const char *place, const char *line);

/* The same for a frame, whose line is read from its file. */
void clg_report_print_source_line(const ClgTerminal *terminal, const ClgModel *model,
                                  const ClgFrame *frame);
