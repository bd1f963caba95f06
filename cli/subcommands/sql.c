#include "cli/sql/output.h"
#include "cli/sql/query.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/files/database.h"
#include "libtrace/model/error.h"

#include <stdio.h>
#include <unistd.h>

static const char list_views[] =
    "SELECT v.name AS view, group_concat(c.name, ', ') AS columns "
    "FROM (SELECT name, type, rowid AS place FROM sqlite_temp_master UNION ALL "
    "SELECT name, type, rowid + 1e6 FROM sqlite_master "
    "WHERE name NOT IN (SELECT name FROM sqlite_temp_master)) v, pragma_table_info(v.name) c "
    "WHERE v.type = 'view' AND v.name NOT GLOB 'stored_*' GROUP BY v.place";

static gboolean as_csv;
static gboolean as_json;
static gboolean list;
static char **attachments;

static const GOptionEntry options[] = {
    {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print CSV", NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a JSON array of objects", NULL},
    {"list", 0, 0, G_OPTION_ARG_NONE, &list, "List the views and their columns; takes no QUERY",
     NULL},
    {"attach", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &attachments,
     "Offer the views of another trace as NAME.commands and so on", "NAME=FILE"},
    {0},
};

static bool refuse_usage(GError **error, const char *reason)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "%s; see 'clgantt sql --help'", reason);
    return false;
}

static bool attach(sqlite3 *database, const char *argument, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(argument, "=", 2);
    if (g_strv_length(parts) != 2 || *parts[0] == '\0')
        return refuse_usage(error, "--attach takes NAME=FILE");
    g_auto(ClgTraceFile) file = {0};
    return clg_cli_find_file(&file, parts[1], error) &&
           clg_store_attach(database, parts[0], file.path, error);
}

static sqlite3 *open_trace(const char *path, GError **error)
{
    g_auto(ClgTraceFile) file = {0};
    sqlite3 *database =
        clg_cli_find_file(&file, path, error) ? clg_store_open(file.path, error) : NULL;
    for (char **next = attachments; database != NULL && next != NULL && *next != NULL; next++) {
        if (!attach(database, *next, error))
            sqlite3_close(g_steal_pointer(&database));
    }
    if (database != NULL && clg_store_format(database) < CLG_FORMAT_VERSION &&
        isatty(STDERR_FILENO))
        clg_cli_say("%s has an older format, so each query converts it; 'clgantt merge -o NEW %s' "
                    "does that once",
                    path, path);
    if (database != NULL && !clg_update_views(database, file.path, clg_cli_progress(), error))
        sqlite3_close(g_steal_pointer(&database));
    clg_cli_progress_clear();
    return database;
}

static void refuse_query(sqlite3 *database, const char *path, const char *reason, GError **error)
{
    const char *hint = "";
    if (g_str_has_prefix(reason, "no such table") || g_str_has_prefix(reason, "no such column"))
        hint = "; --list shows the views and their columns";
    else if (g_str_has_prefix(reason, "cannot modify") ||
             sqlite3_errcode(database) == SQLITE_READONLY)
        hint = "; a trace is read-only";
    else if (g_str_has_prefix(reason, "too many attached"))
        reason = "a query is read-only and cannot open files; --attach adds another trace";
    g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "cannot query %s: %s%s", path, reason, hint);
}

typedef struct {
    ClgSqlFormat format;
    bool several_traces;
    ClgSqlOutput *output; /* the result being printed, or NULL */
    int n_results;
} Printer;

static void finish_result(Printer *printer, bool whole)
{
    if (printer->output != NULL)
        clg_sql_output_finish(g_steal_pointer(&printer->output), whole);
}

/* With several traces, the statements add their rows to one result for as long as they can. */
static bool print_rows(Printer *printer, const char *path, sqlite3_stmt *statement)
{
    if (sqlite3_column_count(statement) > 0 && printer->output == NULL) {
        if (printer->n_results++ > 0 && printer->format != CLG_SQL_JSON)
            putchar('\n');
        printer->output = clg_sql_output_new(printer->format, statement, printer->several_traces);
    }
    int result = SQLITE_DONE;
    while (!ferror(stdout) && (result = sqlite3_step(statement)) == SQLITE_ROW)
        clg_sql_output_add_row(printer->output, path, statement);
    return result == SQLITE_DONE || result == SQLITE_ROW;
}

static bool run_statements(Printer *printer, sqlite3 *database, const char *path, const char *sql,
                           GError **error)
{
    int n_statements = 0;
    int n_results = 0;
    while (*sql != '\0' && *error == NULL) {
        sqlite3_stmt *statement = NULL;
        g_autoptr(GError) problem = NULL;
        if (!clg_store_prepare(database, &sql, &statement, &problem)) {
            refuse_query(database, path, problem->message, error);
        } else if (statement != NULL) {
            n_statements++;
            bool has_result = sqlite3_column_count(statement) > 0;
            if (has_result && printer->output != NULL &&
                (n_results > 0 || !clg_sql_output_accepts(printer->output, statement)))
                refuse_usage(error, "several traces take one query, with the same columns in each");
            else if (!print_rows(printer, path, statement))
                refuse_query(database, path, sqlite3_errmsg(database), error);
            n_results += has_result;
        }
        sqlite3_finalize(statement);
        if (!printer->several_traces)
            finish_result(printer, *error == NULL);
    }
    return *error == NULL && (n_statements > 0 || refuse_usage(error, "the query is empty"));
}

/* One trace is open at a time, so that there can be any number. */
static bool query_traces(char **paths, guint n_paths, const char *sql, GError **error)
{
    ClgSqlFormat format = as_csv ? CLG_SQL_CSV : as_json ? CLG_SQL_JSON : CLG_SQL_TABLE;
    Printer printer = {.format = format, .several_traces = n_paths > 1};
    bool ok = true;
    for (guint i = 0; i < n_paths && ok; i++) {
        sqlite3 *database = open_trace(paths[i], error);
        ok = database != NULL && run_statements(&printer, database, paths[i], sql, error);
        sqlite3_close(database);
    }
    finish_result(&printer, ok);
    return ok;
}

static bool query(char **operands, GError **error)
{
    guint count = g_strv_length(operands);
    if (as_csv && as_json)
        return refuse_usage(error, "--csv and --json exclude each other");
    if (list)
        return query_traces(operands, count, list_views, error);
    if (count < 2)
        return refuse_usage(error, "sql needs a FILE and a QUERY");
    g_autofree char *sql = clg_sql_query_read(operands[count - 1], error);
    return sql != NULL && query_traces(operands, count - 1, sql, error);
}

static int run_sql(char **operands, GError **error)
{
    return query(operands, error) ? CLG_EXIT_OK : CLG_EXIT_TROUBLE;
}

const ClgSubcommand clg_subcommand_sql = {
    .name = "sql",
    .operands = "FILE... QUERY",
    .summary = "Query traces with SQL, and print a table, CSV or JSON",
    .examples =
        "QUERY is SQL, the name of a view, or - to read it from standard input. With several\n"
        "traces it runs on each, and the first column names the trace.\n\n"
        "Named queries:\n"
        "  top_kernels  transfer_bandwidth  queue_utilisation  device_utilisation\n"
        "  gaps_by_cause  waits_by_site  calls_by_site  queue_overlap  time_split  findings\n\n"
        "Examples:\n"
        "  clgantt sql run.db top_kernels\n"
        "  clgantt sql --csv run-*.db queue_utilisation\n"
        "  clgantt sql run.db 'SELECT name, max(end_ns - start_ns) FROM commands GROUP BY name'\n",
    .min_operands = 1,
    .max_operands = -1,
    .options = options,
    .takes_sql = true,
    .names_lines = true,
    .run = run_sql,
};
