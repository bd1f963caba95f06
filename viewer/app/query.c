#include "viewer/app/query.h"

#include "libtrace/files/database.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/error.h"
#include "viewer/app/job.h"

enum {
    STEPS_BETWEEN_CHECKS = 10000,
    LONGEST_CELL = 300, /* bytes */
    MOST_COLUMNS = 100,
};

/* Columns that place a row; -1 where there is none. */
typedef struct {
    int id, begin, end;
    bool is_command;
} TargetColumns;

void clg_query_result_free(ClgQueryResult *result)
{
    g_ptr_array_unref(result->titles);
    g_array_unref(result->is_number);
    g_ptr_array_unref(result->cells);
    g_array_unref(result->targets);
    g_string_chunk_free(result->texts);
    g_free(result);
}

static int find_column(sqlite3_stmt *statement, const char *name)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        if (g_ascii_strcasecmp(sqlite3_column_name(statement, i), name) == 0)
            return i;
    }
    return -1;
}

static TargetColumns find_target_columns(sqlite3_stmt *statement)
{
    TargetColumns columns = {find_column(statement, "command_id"),
                             find_column(statement, "begin_ns"), find_column(statement, "end_ns"),
                             true};
    for (int i = 0; columns.id < 0 && i < sqlite3_column_count(statement); i++) {
        if (g_strcmp0(sqlite3_column_table_name(statement, i), "stored_calls") == 0 &&
            g_strcmp0(sqlite3_column_origin_name(statement, i), "id") == 0)
            columns.id = i;
    }
    if (columns.begin < 0)
        columns.begin = find_column(statement, "start_ns");
    /* The call of a gap only explains it, so its own times come first. */
    if (columns.id < 0 && (columns.begin < 0 || columns.end < 0))
        columns.id =
            MAX(find_column(statement, "call_id"), find_column(statement, "typical_call_id"));
    columns.is_command = find_column(statement, "function") < 0;
    return columns;
}

static ClgTime read_time(sqlite3_stmt *statement, int column)
{
    ClgTime time = sqlite3_column_int64(statement, column);
    return CLAMP(time, 0, CLG_MAX_TIME);
}

/* A column whose name ends in _ns is a length of time or a moment. NULL for any other. */
static char *describe_time(sqlite3_stmt *statement, int column)
{
    static const char *const moments[] = {"at_ns",    "begin_ns",  "end_ns", "queued_ns",
                                          "start_ns", "submit_ns", NULL};
    const char *name = sqlite3_column_name(statement, column);
    ClgTime ns = sqlite3_column_int64(statement, column);
    if (!g_str_has_suffix(name, "_ns") || ns < -CLG_MAX_TIME || ns > CLG_MAX_TIME)
        return NULL;
    return g_strv_contains(moments, name) ? clg_describe_moment(ns) : clg_describe_duration(ns);
}

static void add_row(ClgQueryResult *result, sqlite3_stmt *statement, const TargetColumns *columns)
{
    ClgQueryTarget target = {.is_command = columns->is_command};
    if (columns->id >= 0)
        target.call_id = sqlite3_column_int64(statement, columns->id);
    if (columns->begin >= 0 && columns->end >= 0)
        target.span =
            (ClgSpan){read_time(statement, columns->begin), read_time(statement, columns->end)};
    g_array_append_val(result->targets, target);
    for (int i = 0; i < (int)result->titles->len; i++) {
        int type = sqlite3_column_type(statement, i);
        const char *text = (const char *)sqlite3_column_text(statement, i);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            g_array_index(result->is_number, bool, i) = false;
        g_autofree char *time =
            type == SQLITE_INTEGER || type == SQLITE_FLOAT ? describe_time(statement, i) : NULL;
        text = time != NULL ? time : text;
        g_ptr_array_add(result->cells, text == NULL ? NULL
                                                    : g_string_chunk_insert_len(
                                                          result->texts, text,
                                                          (gssize)strnlen(text, LONGEST_CELL)));
    }
}

static ClgQueryResult *read_rows(sqlite3_stmt *statement)
{
    g_autoptr(ClgQueryResult) result = g_new(ClgQueryResult, 1);
    *result = (ClgQueryResult){g_ptr_array_new_with_free_func(g_free),
                               g_array_new(FALSE, FALSE, sizeof(bool)),
                               g_ptr_array_new(),
                               g_array_new(FALSE, FALSE, sizeof(ClgQueryTarget)),
                               false,
                               g_string_chunk_new(1 << 16)};
    for (int i = 0; i < MIN(sqlite3_column_count(statement), MOST_COLUMNS); i++) {
        g_ptr_array_add(result->titles, g_utf8_make_valid(sqlite3_column_name(statement, i), -1));
        g_array_append_val(result->is_number, (bool){true});
    }
    TargetColumns columns = find_target_columns(statement);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW &&
           result->targets->len < CLG_QUERY_MOST_ROWS)
        add_row(result, statement, &columns);
    result->cut_short = status == SQLITE_ROW;
    return status == SQLITE_ROW || status == SQLITE_DONE ? g_steal_pointer(&result) : NULL;
}

static int is_cancelled(void *cancellable)
{
    return g_cancellable_is_cancelled(cancellable);
}

ClgQueryResult *clg_query_run(const char *path, const char *sql, GCancellable *cancellable,
                              GError **error)
{
    ClgProgress progress = clg_job_progress(cancellable);
    sqlite3 *database = clg_store_open(path, error);
    if (database == NULL || !clg_update_views(database, path, &progress, error)) {
        sqlite3_close(database);
        return NULL;
    }
    sqlite3_progress_handler(database, STEPS_BETWEEN_CHECKS, is_cancelled, cancellable);
    sqlite3_stmt *statement = NULL;
    sqlite3_stmt *another = NULL;
    ClgQueryResult *result = NULL;
    const char *refusal = NULL;
    g_autoptr(GError) problem = NULL;
    if (!clg_store_prepare(database, &sql, &statement, &problem)) {
        refusal = problem->message;
    } else if (sqlite3_prepare_v2(database, sql, -1, &another, NULL) == SQLITE_OK) {
        if (statement == NULL || another != NULL)
            refusal = "type one query";
        else if (!sqlite3_stmt_readonly(statement))
            refusal = "the trace is read-only";
        else
            result = read_rows(statement);
    }
    if (result == NULL)
        g_set_error_literal(error, CLG_ERROR, CLG_ERROR_USAGE,
                            refusal != NULL ? refusal : sqlite3_errmsg(database));
    sqlite3_finalize(another);
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return result;
}
