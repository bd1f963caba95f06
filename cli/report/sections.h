/* The parts of the report after its findings. Each prints nothing if it has nothing to say.
 * `amount` is the most rows that a table may have, unless stated otherwise. */
#pragma once

#include "cli/output/terminal.h"
#include "libtrace/summary/summary.h"

#define CLG_EVERYTHING UINT32_MAX

typedef void ClgSection(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount);

/* run.c */
ClgSection clg_section_run;
ClgSection clg_section_time;
ClgSection clg_section_critical_path;
ClgSection clg_section_trust; /* the most warnings and notes */

/* lanes.c */
ClgSection clg_section_processes;
ClgSection clg_section_devices;
ClgSection clg_section_queues;
ClgSection clg_section_threads;

/* groups.c */
ClgSection clg_section_kernels; /* the most names, and the most sizes under each */
ClgSection clg_section_transfers;
ClgSection clg_section_blocking_calls;
ClgSection clg_section_other_calls; /* short of everything, only the costly ones */
ClgSection clg_section_minor_faults;

/* host.c */
ClgSection clg_section_steps; /* short of everything, the main loop */
ClgSection clg_section_largest_gap;
ClgSection clg_section_idle_code;
ClgSection clg_section_functions;
ClgSection clg_section_ranges;

/* memory.c */
ClgSection clg_section_memory; /* the most lines: the peak, then buffers */
