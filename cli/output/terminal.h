/* Text for people. Whatever is written here is first made printable, so it may come from a trace.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef enum {
    CLG_STYLE_PLAIN,
    CLG_STYLE_HEADING,
    CLG_STYLE_FAINT,
    CLG_STYLE_PLACE,
    CLG_STYLE_GOOD,
    CLG_STYLE_WARNING,
    CLG_STYLE_BAD,
} ClgStyle;

typedef struct {
    FILE *stream;
    bool colour;
    size_t columns;
    size_t rows;
    bool shows_all; /* nothing is left out, and a table may be wider than `columns` */
} ClgTerminal;

/* A file or pipe gets no colour and a fixed size. NO_COLOR and TERM=dumb also turn colour off. */
ClgTerminal clg_terminal_for(FILE *stream);

void clg_terminal_write(const ClgTerminal *terminal, ClgStyle style, const char *text);

/* Writes `lead` and then `text`, wrapped at spaces and indented by the width of `lead`. Text past
 * `most_lines` (0 for no limit) is cut. Ends the line. */
void clg_terminal_paragraph(const ClgTerminal *terminal, ClgStyle style, const char *lead,
                            const char *text, size_t most_lines);

/* The same with `tag` at the right margin, or after the text if there is no room. */
void clg_terminal_title(const ClgTerminal *terminal, ClgStyle style, const char *lead,
                        const char *text, const char *tag);

/* The columns that printable text takes. */
size_t clg_text_width(const char *text);

/* `text` made printable, and cut with an ellipsis if it is wider than `columns`. */
char *clg_text_fit(const char *text, size_t columns);
