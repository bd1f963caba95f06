/* The files that a kernel's source came from. */
#pragma once

#include "libtrace/kernel/file/code.h"

/* Reads source as editors save it: in UTF-8 or UTF-16, with or without a byte order mark, and with
 * any line ends. */
char *clg_source_file_read(const char *path, GError **error);

/* Notes each of the files whose contents are in a unit's source, or hold all of that. */
void clg_code_find_origins(ClgKernelCode *code, const GPtrArray *paths);

typedef struct {
    const char *file; /* a phrase, or NULL if the line came from none */
    uint32_t line;
} ClgSourceLine;

/* Where each line of the text came from, by its #line directives and its origins. The first element
 * is for line 1. */
GArray *clg_text_locate_lines(const ClgSourceText *text);
