#include "cli/output/terminal.h"

#include "libtrace/model/describe.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_COLUMNS = 100, DEFAULT_ROWS = 50, FEWEST_COLUMNS = 40, MOST_PROSE_COLUMNS = 120 };

ClgTerminal clg_terminal_for(FILE *stream)
{
    ClgTerminal terminal = {.stream = stream, .columns = DEFAULT_COLUMNS, .rows = DEFAULT_ROWS};
    if (!isatty(fileno(stream)))
        return terminal;
    const char *no_colour = g_getenv("NO_COLOR");
    terminal.colour =
        (no_colour == NULL || *no_colour == '\0') && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0) {
        terminal.columns = MAX(size.ws_col, FEWEST_COLUMNS);
        terminal.rows = size.ws_row;
    }
    return terminal;
}

void clg_terminal_write(const ClgTerminal *terminal, ClgStyle style, const char *text)
{
    static const char *const codes[] = {
        [CLG_STYLE_HEADING] = "1", [CLG_STYLE_FAINT] = "2",    [CLG_STYLE_PLACE] = "36",
        [CLG_STYLE_GOOD] = "32",   [CLG_STYLE_WARNING] = "33", [CLG_STYLE_BAD] = "1;31",
    };
    g_autofree char *printable = clg_describe_printable(text);
    if (terminal->colour && style != CLG_STYLE_PLAIN && *printable != '\0')
        fprintf(terminal->stream, "\033[%sm%s\033[0m", codes[style], printable);
    else
        fputs(printable, terminal->stream);
}

static size_t character_width(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t clg_text_width(const char *text)
{
    size_t width = 0;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

/* The end of the longest start of `text` that fits. */
static const char *end_of_fit(const char *text, size_t columns)
{
    for (; *text != '\0' && character_width(text) <= columns; text = g_utf8_next_char(text))
        columns -= character_width(text);
    return text;
}

char *clg_text_fit(const char *text, size_t columns)
{
    g_autofree char *printable = clg_describe_printable(text);
    if (*end_of_fit(printable, columns) == '\0')
        return g_steal_pointer(&printable);
    int length = (int)(end_of_fit(printable, MAX(columns, 1) - 1) - printable);
    return g_strdup_printf("%.*s…", length, printable);
}

/* Breaks at the last space that does not follow a digit, which keeps "12 ms" on one line. */
static const char *end_of_line(const char *text, size_t columns)
{
    const char *end = end_of_fit(text, columns);
    for (const char *at = end; *end != '\0' && at > text; at--) {
        if (*at == ' ' && !g_ascii_isdigit(at[-1]))
            return at;
    }
    return end;
}

void clg_terminal_paragraph(const ClgTerminal *terminal, ClgStyle style, const char *lead,
                            const char *text, size_t most_lines)
{
    size_t indent = clg_text_width(lead);
    size_t width = MIN(terminal->columns, MOST_PROSE_COLUMNS);
    size_t columns = width - MIN(indent, width / 2);
    g_autofree char *printable = clg_describe_printable(text);
    clg_terminal_write(terminal, style == CLG_STYLE_PLAIN ? CLG_STYLE_HEADING : style, lead);
    const char *rest = printable;
    for (size_t number = 1;; number++) {
        const char *end = number == most_lines ? strchr(rest, '\0') : end_of_line(rest, columns);
        g_autofree char *words = g_strndup(rest, (size_t)(end - rest));
        g_autofree char *line = clg_text_fit(words, columns);
        clg_terminal_write(terminal, style, line);
        fputc('\n', terminal->stream);
        rest = end + strspn(end, " ");
        if (*rest == '\0')
            return;
        fprintf(terminal->stream, "%*s", (int)indent, "");
    }
}

void clg_terminal_title(const ClgTerminal *terminal, ClgStyle style, const char *lead,
                        const char *text, const char *tag)
{
    g_autofree char *bare = g_strconcat(lead, text, NULL);
    g_autofree char *title = clg_describe_printable(bare);
    g_autofree char *mark = g_strdup_printf("[%s]", tag);
    size_t used = clg_text_width(title) + strlen(mark);
    size_t width = MIN(terminal->columns, DEFAULT_COLUMNS);
    if (used >= width) {
        g_autofree char *whole = g_strconcat(text, " ", mark, NULL);
        clg_terminal_paragraph(terminal, style, lead, whole, 0);
        return;
    }
    clg_terminal_write(terminal, style, bare);
    fprintf(terminal->stream, "%*s", (int)(width - used), "");
    clg_terminal_write(terminal, CLG_STYLE_FAINT, mark);
    fputc('\n', terminal->stream);
}
