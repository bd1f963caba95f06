/* Examined kernels, as `clgantt kernel`, `clgantt try` and the report show them. */
#pragma once

#include "cli/output/json.h"
#include "cli/output/terminal.h"

/* "relax.cl:12", or "kernel relax:12" if the source came from no file. */
const char *clg_phrase_kernel_line(const ClgExamination *examination, const ClgKernelLine *line);

/* Its text without indentation. */
const char *clg_phrase_kernel_text(const ClgKernelLine *line);

/* Each with its line, after an empty one. They are numbered on from `number`. */
void clg_print_kernel_leads(const ClgTerminal *terminal, const ClgModel *model, uint32_t *number);

/* A line for each kernel, with how near it is to the device's peaks or why that is not known. */
void clg_section_examinations(const ClgTerminal *terminal, const ClgSummary *summary,
                              uint32_t amount);

/* Its members, with its lines, leads and local sizes. */
void clg_json_examination(JsonBuilder *json, const ClgModel *model, ClgIndex index);
