/* The counts of a kernel's lines as a table, the same in every front end. */
#pragma once

#include "libtrace/model/model.h"

enum { CLG_N_LINE_COLUMNS = 9 };

extern const char *const clg_line_titles[CLG_N_LINE_COLUMNS];

/* What one work-item does there; NULL for nothing. */
const char *clg_phrase_line_cell(const ClgModel *model, const ClgKernelLine *line, int column);

/* "One launch takes 2.00 ms alone.", then how near that is to the device's peaks, or why that is
 * not known. */
const char *clg_phrase_examination(const ClgExamination *examination);
