/* The parts of the report after its findings. Each prints nothing if it has nothing to say.
 * `amount` is the most rows that a table may have, unless stated otherwise. */
#pragma once

#include "cli/study.h"
#include "cli/terminal.h"

#define CLG_EVERYTHING UINT32_MAX

typedef void ClgSection(const ClgTerminal *terminal, const ClgStudy *study, uint32_t amount);

/* report-run.c */
ClgSection clg_section_wall_time; /* 1: a sentence; 2: a table */
ClgSection clg_section_trust;     /* the most warnings and notes */

/* report-lanes.c */
ClgSection clg_section_processes;
ClgSection clg_section_devices;
ClgSection clg_section_queues;
ClgSection clg_section_threads;

/* report-groups.c */
ClgSection clg_section_kernels;
ClgSection clg_section_transfers;
ClgSection clg_section_blocking_calls;
ClgSection clg_section_other_calls;

/* report-json.c */
void clg_report_print_json(FILE *stream, const ClgStudy *study);
