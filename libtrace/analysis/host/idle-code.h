/* Sums the idle time of devices by the code that the host was in. Results are arrays of
 * ClgIdleCode, the largest first. */
#pragma once

#include "libtrace/analysis/host/idle.h"
#include "libtrace/model/keys.h"

/* The row that one piece belongs to, with the piece's length. */
ClgIdleCode clg_idle_code_of(const ClgModel *model, const ClgIdlePiece *idle);

/* A row for each stack and state in what clg_walk_idle_time visits, inside OpenCL calls too. */
GArray *clg_sum_idle_stacks(const ClgHost *host, const ClgGraph *graph, const uint8_t *left_out,
                            ClgSpan within);

/* The same for what clg_walk_with_helpers visits. */
GArray *clg_sum_thread_stacks(const ClgHost *host, ClgIndex thread, ClgSpan span);

/* Joins the rows of each line, state and part, and leaves out those inside OpenCL calls. */
GArray *clg_join_idle_lines(const ClgModel *model, const GArray *stacks);

/* What stands for the code of a row that has no frame: the lines of the calls around it. */
ClgKey clg_key_of_stretch(const ClgModel *model, const ClgIdleCode *code);
