/* The steps that fill a ClgAnalysis with where the time went. Each allocates what it fills. */
#pragma once

#include "libtrace/analysis/graph/graph.h"

#include <stdlib.h>

/* Before clg_graph_add_times, which drops the edges to unfinished commands. Returns whether a
 * call is stuck on a command that the device could have been running. */
bool clg_account_stuck_calls(ClgAnalysis *analysis, const ClgGraph *graph);

void clg_account_wall_time(ClgAnalysis *analysis, const ClgGraph *graph, bool device_hung);
void clg_account_critical_path(ClgAnalysis *analysis, const ClgGraph *graph, bool device_hung);
void clg_account_blocked_time(ClgAnalysis *analysis, const ClgGraph *graph);
void clg_account_threads(ClgAnalysis *analysis, const ClgGraph *graph);
void clg_account_load(ClgAnalysis *analysis,
                      const ClgGraph *graph); /* whether the machine was busy */

/* Needs no edges, only gates. */
void clg_account_activity(ClgAnalysis *analysis, const ClgGraph *graph);
void clg_account_overlaps(ClgAnalysis *analysis, const ClgGraph *graph); /* after the activity */

void clg_account_trust(ClgAnalysis *analysis);

/* From the first process's work to the last's; empty and at the end if there is none. */
ClgSpan clg_working_span_of_run(const ClgGraph *graph);

/* A wait that never returned counts as kernel time if the device had work, and else as latency. */
static inline ClgPart clg_part_of_stuck_call(const ClgGraph *graph, ClgIndex call, bool device_hung)
{
    if (clg_call_site(graph->model, call)->kind == CLG_CALL_BUILD)
        return CLG_PART_COMPILATION;
    if (!(graph->call_flags[call] & CLG_IS_WAIT))
        return CLG_PART_HOST_WORK;
    return device_hung ? CLG_PART_KERNELS : CLG_PART_LATENCY;
}

enum { CLG_MOST_GAP_PIECES = 16 };

/* Splits by cause the idle stretch from `idle_since` to the start of a command. Returns the
 * number of pieces, at least one. */
uint32_t clg_gap_explain(const ClgGraph *graph, ClgIndex command, ClgTime idle_since,
                         ClgGap pieces[CLG_MOST_GAP_PIECES]);
