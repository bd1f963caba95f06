/* Prints the rows of queries to standard output, as they come. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>

typedef enum {
    CLG_SQL_TABLE,
    CLG_SQL_CSV,
    CLG_SQL_JSON,
} ClgSqlFormat;

/* One result: the rows that one statement gives on each of the traces. */
typedef struct ClgSqlOutput ClgSqlOutput;

/* Takes the column names from `statement`. With `labelled`, the column `trace` comes first. */
ClgSqlOutput *clg_sql_output_new(ClgSqlFormat format, sqlite3_stmt *statement, bool labelled);

/* Whether another trace's statement has the same columns. */
bool clg_sql_output_accepts(const ClgSqlOutput *output, sqlite3_stmt *statement);

void clg_sql_output_add_row(ClgSqlOutput *output, const char *label, sqlite3_stmt *statement);

/* Prints what is left, and frees the output. After a failure pass `whole` as false: JSON is then
 * left open, so that no reader takes it for the whole result. */
void clg_sql_output_finish(ClgSqlOutput *output, bool whole);
