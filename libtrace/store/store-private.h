/* What the parts of the store share: the constants of the file format, and the writer. */
#pragma once

#include "libtrace/analysis/statistics.h"
#include "libtrace/model/error.h"
#include "libtrace/store/store.h"

#define CLG_APPLICATION_ID 0x434c4754 /* "CLGT" */
#define CLG_FORMAT_VERSION 1

/* The columns of stored_calls after its id, in order. */
#define CLG_CALL_COLUMNS                                                                           \
    "begin_ns, duration_ns, site_id, object, shape_id, use_set_id, state, "                        \
    "to_queued_ns, to_submit_ns, to_start_ns, run_ns"

/* tables.sql, views.sql and queries.sql. */
extern const char clg_schema_sql[];

/* A URI that names exactly this file, whatever characters its path has. */
char *clg_store_uri(const char *path, const char *parameters);

/* Sets an error from the connection's last one, met while reading `path`. */
void clg_store_set_read_error(sqlite3 *database, const char *path, GError **error);

/* False also for a view of that name. */
bool clg_store_has_table(sqlite3 *database, const char *name);

/* Writes a database beside `path`. After a failure, further calls do nothing. */
typedef struct {
    const char *path;
    char *temporary_path;
    int descriptor;
    sqlite3 *database;
    const ClgProgress *progress;
    const char *stage;
    uint64_t rows_written;
    uint64_t rows_expected;
    GError *error;
} ClgWriter;

/* The row being inserted. Its values are put in the order of its columns. */
typedef struct {
    sqlite3_stmt *statement;
    int parameter;
} ClgRow;

typedef void ClgRowFunc(ClgRow *row, ClgIndex index, const void *data);

void clg_writer_open(ClgWriter *writer, const char *path, int page_size);
void clg_writer_execute(ClgWriter *writer, const char *sql);
void clg_writer_insert(ClgWriter *writer, const char *table, const char *columns, uint32_t n_rows,
                       ClgRowFunc *put_row, const void *data);
void clg_writer_report(ClgWriter *writer, const char *stage, double fraction);

/* Moves the file into place, or removes it if anything failed. */
bool clg_writer_close(ClgWriter *writer, GError **error);

void clg_write_model(ClgWriter *writer, const ClgModel *model);
void clg_write_analysis(ClgWriter *writer, const ClgAnalysis *analysis);
void clg_write_statistics(ClgWriter *writer, const ClgAnalysis *analysis, ClgGrouping grouping,
                          const ClgStatistics *statistics);

/* CLG_NO_TIME becomes NULL. */
static inline void clg_row_put(ClgRow *row, int64_t value)
{
    if (value == CLG_NO_TIME)
        sqlite3_bind_null(row->statement, ++row->parameter);
    else
        sqlite3_bind_int64(row->statement, ++row->parameter, value);
}

static inline void clg_row_put_id(ClgRow *row, ClgIndex index)
{
    clg_row_put(row, index == CLG_NONE ? CLG_NO_TIME : (int64_t)index + 1);
}

static inline void clg_row_put_text(ClgRow *row, const char *text)
{
    sqlite3_bind_text(row->statement, ++row->parameter, text, -1, SQLITE_TRANSIENT);
}
