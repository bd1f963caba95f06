/* Aligned columns of text. Cells are copied and made printable. */
#pragma once

#include "cli/output/terminal.h"

typedef enum {
    CLG_COLUMN_TEXT,   /* left-aligned, never cut */
    CLG_COLUMN_NUMBER, /* right-aligned, never cut */
    CLG_COLUMN_EXTRA,  /* as a number, but left out rather than cut names short */
    CLG_COLUMN_NAME,   /* left-aligned, and cut if the table is wider than the terminal */
    CLG_COLUMN_PLACE,  /* as a name, in the colour of source lines */
} ClgColumnKind;

typedef struct ClgTextTable ClgTextTable;

ClgTextTable *clg_text_table_new(void);
void clg_text_table_free(ClgTextTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgTextTable, clg_text_table_free)

/* All columns come before the first cell. */
void clg_text_table_add_column(ClgTextTable *table, ClgColumnKind kind, const char *title);

#define CLG_TEXTS(...)                                                                             \
    (const char *[]){__VA_ARGS__}, sizeof(const char *[]){__VA_ARGS__} / sizeof(const char *)

/* Adds several columns: CLG_TEXT_TABLE_ADD_NUMBERS(table, "count", "total"). */
#define CLG_TEXT_TABLE_ADD_NUMBERS(table, ...)                                                     \
    clg_text_table_add_columns(table, CLG_COLUMN_NUMBER, CLG_TEXTS(__VA_ARGS__))
#define CLG_TEXT_TABLE_ADD_EXTRAS(table, ...)                                                      \
    clg_text_table_add_columns(table, CLG_COLUMN_EXTRA, CLG_TEXTS(__VA_ARGS__))
void clg_text_table_add_columns(ClgTextTable *table, ClgColumnKind kind, const char *const *titles,
                                size_t count);

/* Cells fill the table row by row. A column that has only NULL cells is left out. */
void clg_text_table_add_cell(ClgTextTable *table, ClgStyle style, const char *text);

/* Adds plain cells: CLG_TEXT_TABLE_ADD(table, name, count). */
#define CLG_TEXT_TABLE_ADD(table, ...) clg_text_table_add_cells(table, CLG_TEXTS(__VA_ARGS__))
void clg_text_table_add_cells(ClgTextTable *table, const char *const *texts, size_t count);

/* Prints the titles, then the rows; `indent` moves the first cell of each row under its title. */
void clg_text_table_print(const ClgTextTable *table, const ClgTerminal *terminal, size_t indent);
