#include "cli/output/table.h"

#include "libtrace/model/describe.h"

enum { COLUMN_GAP = 2, READABLE_NAME = 26, NARROWEST_NAME = 10 };

typedef struct {
    ClgColumnKind kind;
    const char *title;
    size_t cell_width;
    bool filled;
} Column;

typedef struct {
    const char *text;
    ClgStyle style;
} Cell;

struct ClgTextTable {
    GArray *columns;
    GArray *cells;
    GStringChunk *strings;
};

ClgTextTable *clg_text_table_new(void)
{
    ClgTextTable *table = g_new(ClgTextTable, 1);
    table->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    table->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    table->strings = g_string_chunk_new(BUFSIZ);
    return table;
}

void clg_text_table_free(ClgTextTable *table)
{
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->strings);
    g_free(table);
}

static const char *keep_printable(ClgTextTable *table, const char *text)
{
    g_autofree char *printable = clg_describe_printable(text != NULL ? text : "");
    return g_string_chunk_insert(table->strings, printable);
}

static Column *column_at(const ClgTextTable *table, size_t index)
{
    return &g_array_index(table->columns, Column, index);
}

void clg_text_table_add_column(ClgTextTable *table, ClgColumnKind kind, const char *title)
{
    Column column = {.kind = kind, .title = keep_printable(table, title)};
    g_array_append_val(table->columns, column);
}

void clg_text_table_add_columns(ClgTextTable *table, ClgColumnKind kind, const char *const *titles,
                                size_t count)
{
    for (size_t i = 0; i < count; i++)
        clg_text_table_add_column(table, kind, titles[i]);
}

void clg_text_table_add_cell(ClgTextTable *table, ClgStyle style, const char *text)
{
    Column *column = column_at(table, table->cells->len % table->columns->len);
    Cell cell = {keep_printable(table, text), style};
    if (column->kind == CLG_COLUMN_PLACE && style == CLG_STYLE_PLAIN)
        cell.style = CLG_STYLE_PLACE;
    size_t width = clg_text_width(cell.text);
    column->cell_width = MAX(column->cell_width, width);
    column->filled |= text != NULL;
    g_array_append_val(table->cells, cell);
}

void clg_text_table_add_cells(ClgTextTable *table, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        clg_text_table_add_cell(table, CLG_STYLE_PLAIN, texts[i]);
}

#define HIDDEN SIZE_MAX /* as a width */

static size_t total_width(const ClgTextTable *table, const size_t *widths)
{
    size_t total = 0;
    for (size_t i = 0; i < table->columns->len; i++)
        total += widths[i] == HIDDEN ? 0 : widths[i] + (total > 0 ? COLUMN_GAP : 0);
    return total;
}

/* Takes from the widest name, one character at a time, until the table fits or none can give. */
static void cut_names(const ClgTextTable *table, size_t *widths, size_t room, size_t narrowest)
{
    for (size_t total = total_width(table, widths); total > room; total--) {
        size_t *widest = NULL;
        for (size_t i = 0; i < table->columns->len; i++) {
            if (column_at(table, i)->kind >= CLG_COLUMN_NAME && widths[i] != HIDDEN &&
                widths[i] > (widest != NULL ? *widest : narrowest))
                widest = &widths[i];
        }
        if (widest == NULL)
            return;
        --*widest;
    }
}

static size_t *choose_widths(const ClgTextTable *table, size_t room, size_t indent)
{
    size_t count = table->columns->len;
    size_t *widths = g_new0(size_t, count);
    for (size_t i = 0; i < count; i++) {
        const Column *column = column_at(table, i);
        widths[i] = MAX(clg_text_width(column->title), column->cell_width + (i == 0 ? indent : 0));
        if (!column->filled && table->cells->len > 0)
            widths[i] = HIDDEN;
    }
    cut_names(table, widths, room, READABLE_NAME);
    for (size_t i = count; i-- > 0;) {
        if (column_at(table, i)->kind == CLG_COLUMN_EXTRA && total_width(table, widths) > room)
            widths[i] = HIDDEN;
    }
    cut_names(table, widths, room, NARROWEST_NAME);
    return widths;
}

/* Spaces are owed until text follows them, so that no line ends in any. */
static void print_row(const ClgTextTable *table, const ClgTerminal *terminal, const Cell *cells,
                      const size_t *widths, size_t indent)
{
    size_t owed = indent;
    for (size_t i = 0; i < table->columns->len; i++) {
        if (widths[i] == HIDDEN)
            continue;
        size_t room = widths[i] - (i == 0 ? indent : 0);
        g_autofree char *text = clg_text_fit(cells[i].text, room);
        size_t padding = room - clg_text_width(text);
        ClgColumnKind kind = column_at(table, i)->kind;
        size_t before = kind == CLG_COLUMN_NUMBER || kind == CLG_COLUMN_EXTRA ? padding : 0;
        owed += before;
        if (*text != '\0') {
            fprintf(terminal->stream, "%*s", (int)owed, "");
            clg_terminal_write(terminal, cells[i].style, text);
            owed = 0;
        }
        owed += padding - before + COLUMN_GAP;
    }
    fputc('\n', terminal->stream);
}

void clg_text_table_print(const ClgTextTable *table, const ClgTerminal *terminal, size_t indent)
{
    size_t count = table->columns->len;
    if (count == 0)
        return;
    size_t room = terminal->shows_all ? SIZE_MAX : terminal->columns;
    g_autofree size_t *widths = choose_widths(table, room, indent);
    g_autofree Cell *titles = g_new(Cell, count);
    for (size_t i = 0; i < count; i++)
        titles[i] = (Cell){column_at(table, i)->title, CLG_STYLE_HEADING};
    print_row(table, terminal, titles, widths, 0);
    for (size_t first = 0; first + count <= table->cells->len; first += count)
        print_row(table, terminal, &g_array_index(table->cells, Cell, first), widths, indent);
}
