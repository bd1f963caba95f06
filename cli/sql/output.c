#include "cli/sql/output.h"

#include "cli/output/json.h"
#include "cli/output/table.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/words.h"

#include <math.h>
#include <unistd.h>

enum { ROWS_PER_TABLE = 100000 }; /* a longer result is printed in parts, to bound memory */

typedef struct {
    int type;    /* SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT or SQLITE_NULL */
    char *text;  /* valid UTF-8, or NULL for SQLITE_NULL */
    double real; /* of SQLITE_FLOAT, whose text is rounded */
} Cell;

struct ClgSqlOutput {
    ClgSqlFormat format;
    bool labelled;
    bool to_terminal;
    GPtrArray *names;
    uint64_t n_rows;
    ClgTextTable *table;
};

static Cell read_cell(sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return (Cell){.type = type};
    double real = type == SQLITE_FLOAT ? sqlite3_column_double(statement, column) : 0;
    const unsigned char *bytes = sqlite3_column_text(statement, column);
    int size = sqlite3_column_bytes(statement, column);
    if (type != SQLITE_BLOB)
        return (Cell){type, g_utf8_make_valid((const char *)bytes, size), real};
    GString *hex = g_string_new(NULL);
    for (int i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", bytes[i]);
    return (Cell){SQLITE_TEXT, g_string_free(hex, FALSE), 0};
}

/* A spreadsheet would run text that starts like a formula, so that gets an apostrophe. Semicolons
 * and tabs are quoted too, since they part fields in some locales. */
static void print_csv_text(const ClgSqlOutput *output, const char *text)
{
    g_autofree char *printable = output->to_terminal ? clg_describe_printable(text) : NULL;
    g_autoptr(GString) field = g_string_new(printable != NULL ? printable : text);
    if (strspn(text, "\t\r") > 0 || strspn(text + strspn(text, " \n\t\r"), "=+-@") > 0)
        g_string_prepend_c(field, '\'');
    bool quoted = field->len == 0 || strpbrk(field->str, "\",;\t\r\n") != NULL;
    clg_replace(field, "\"", "\"\"");
    printf(quoted ? "\"%s\"" : "%s", field->str);
}

static void print_csv_row(const ClgSqlOutput *output, const Cell *cells)
{
    for (guint i = 0; i < output->names->len; i++) {
        if (i > 0)
            putchar(',');
        if (cells[i].type == SQLITE_TEXT)
            print_csv_text(output, cells[i].text);
        else if (cells[i].text != NULL)
            fputs(cells[i].text, stdout);
    }
    putchar('\n');
}

static void print_json_row(const ClgSqlOutput *output, const Cell *cells)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    clg_json_begin_object(json, NULL);
    for (guint i = 0; i < output->names->len; i++) {
        const char *name = output->names->pdata[i];
        const Cell *cell = &cells[i];
        if (cell->type == SQLITE_TEXT)
            clg_json_string(json, name, cell->text);
        else if (cell->type == SQLITE_INTEGER)
            json_builder_add_int_value(json_builder_set_member_name(json, name),
                                       g_ascii_strtoll(cell->text, NULL, 10));
        else if (cell->type == SQLITE_FLOAT && isfinite(cell->real))
            json_builder_add_double_value(json_builder_set_member_name(json, name), cell->real);
        else
            clg_json_null(json, name);
    }
    json_builder_end_object(json);
    g_autofree char *text = clg_json_to_text(json, false);
    printf("%s\n  %s", output->n_rows == 0 ? "[" : ",", text);
}

/* The first row decides how columns are aligned. It is NULL for an empty result. */
static void start_table(ClgSqlOutput *output, const Cell *cells)
{
    output->table = clg_text_table_new();
    for (guint i = 0; i < output->names->len; i++) {
        const char *name = output->names->pdata[i];
        int type = cells != NULL ? cells[i].type : SQLITE_NULL;
        bool number = type == SQLITE_NULL ? g_str_has_suffix(name, "_ns") : type != SQLITE_TEXT;
        clg_text_table_add_column(output->table, number ? CLG_COLUMN_NUMBER : CLG_COLUMN_TEXT,
                                  name);
    }
}

static void print_table(ClgSqlOutput *output)
{
    ClgTerminal terminal = clg_terminal_for(stdout);
    clg_text_table_print(output->table, &terminal, 0);
    g_clear_pointer(&output->table, clg_text_table_free);
}

static void add_table_row(ClgSqlOutput *output, const Cell *cells)
{
    if (output->n_rows % ROWS_PER_TABLE == 0) {
        if (output->table != NULL)
            print_table(output);
        start_table(output, cells);
    }
    for (guint i = 0; i < output->names->len; i++)
        clg_text_table_add_cell(output->table,
                                cells[i].text != NULL ? CLG_STYLE_PLAIN : CLG_STYLE_FAINT,
                                cells[i].text != NULL ? cells[i].text : "NULL");
}

/* A join can give two columns one name, and a JSON reader would drop one: the second is "id:2". */
static void add_name(GPtrArray *names, const char *wanted)
{
    g_autofree char *valid = g_utf8_make_valid(wanted, -1);
    char *name = g_strdup(valid);
    for (int n = 2; g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL); n++) {
        g_free(name);
        name = g_strdup_printf("%s:%d", valid, n);
    }
    g_ptr_array_add(names, name);
}

static void print_csv_header(const ClgSqlOutput *output)
{
    g_autofree Cell *cells = g_new0(Cell, output->names->len);
    for (guint i = 0; i < output->names->len; i++)
        cells[i] = (Cell){SQLITE_TEXT, output->names->pdata[i], 0};
    print_csv_row(output, cells);
}

ClgSqlOutput *clg_sql_output_new(ClgSqlFormat format, sqlite3_stmt *statement, bool labelled)
{
    ClgSqlOutput *output = g_new(ClgSqlOutput, 1);
    *output = (ClgSqlOutput){
        format, labelled, isatty(STDOUT_FILENO), g_ptr_array_new_with_free_func(g_free), 0, NULL};
    if (labelled)
        add_name(output->names, "trace");
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        add_name(output->names, sqlite3_column_name(statement, column));
    return output;
}

bool clg_sql_output_accepts(const ClgSqlOutput *output, sqlite3_stmt *statement)
{
    return sqlite3_column_count(statement) + output->labelled == (int)output->names->len;
}

void clg_sql_output_add_row(ClgSqlOutput *output, const char *label, sqlite3_stmt *statement)
{
    int count = (int)output->names->len;
    g_autofree Cell *cells = g_new0(Cell, output->names->len);
    if (output->labelled)
        cells[0] = (Cell){SQLITE_TEXT, g_utf8_make_valid(label, -1), 0};
    for (int i = output->labelled; i < count; i++)
        cells[i] = read_cell(statement, i - output->labelled);

    if (output->format == CLG_SQL_TABLE) {
        add_table_row(output, cells);
    } else if (output->format == CLG_SQL_JSON) {
        print_json_row(output, cells);
    } else {
        if (output->n_rows == 0)
            print_csv_header(output);
        print_csv_row(output, cells);
    }
    output->n_rows++;
    for (int i = 0; i < count; i++)
        g_free(cells[i].text);
}

void clg_sql_output_finish(ClgSqlOutput *output, bool whole)
{
    if (whole && output->format == CLG_SQL_JSON)
        puts(output->n_rows == 0 ? "[]" : "\n]");
    if (whole && output->format == CLG_SQL_CSV && output->n_rows == 0)
        print_csv_header(output);
    if (whole && output->format == CLG_SQL_TABLE && output->n_rows == 0)
        start_table(output, NULL);
    if (output->table != NULL)
        print_table(output);
    g_ptr_array_unref(output->names);
    g_free(output);
}
