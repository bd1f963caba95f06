/* Writes a new database quickly, and puts it in place only when it is whole. */
#include "libtrace/store/staging.h"
#include "libtrace/store/store-private.h"

#include <errno.h>

enum {
    BATCH_ROWS = 64,
    FEWEST_ROWS_TO_BATCH = 1024, /* below this, preparing the long statement costs more */
};

static void fail(ClgStoreWriter *writer, int system_error, const char *reason)
{
    if (writer->error != NULL)
        return;
    bool full = system_error == ENOSPC || system_error == EDQUOT || system_error == EFBIG;
    g_set_error(&writer->error, CLG_ERROR, full ? CLG_ERROR_DISK_FULL : CLG_ERROR_IO,
                "cannot write %s: %s", writer->path,
                system_error != 0 ? g_strerror(system_error) : reason);
}

static void check(ClgStoreWriter *writer, int result)
{
    if (result == SQLITE_OK || result == SQLITE_DONE)
        return;
    int system_error = result == SQLITE_FULL ? ENOSPC : 0;
    if (result == SQLITE_IOERR)
        sqlite3_file_control(writer->database, "main", SQLITE_FCNTL_LAST_ERRNO, &system_error);
    fail(writer, system_error, sqlite3_errmsg(writer->database));
}

void clg_store_writer_open(ClgStoreWriter *writer, const char *path, int page_size)
{
    *writer = (ClgStoreWriter){.path = path, .descriptor = -1, .durable = true};
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        fail(writer, 0, "it is not a regular file");
        return;
    }
    writer->descriptor = clg_staging_begin(path);
    if (writer->descriptor < 0) {
        fail(writer, errno == EEXIST ? 0 : errno, "another process holds its .clgantt-tmp file");
        return;
    }
    clg_store_writer_connect(writer);
    g_autofree char *set_up =
        g_strdup_printf("COMMIT; PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; BEGIN; PRAGMA "
                        "application_id = %d; PRAGMA user_version = %d",
                        page_size, CLG_APPLICATION_ID, CLG_FORMAT_VERSION);
    clg_store_writer_execute(writer, set_up);
}

void clg_store_writer_connect(ClgStoreWriter *writer)
{
    if (writer->error != NULL)
        return;
    /* Nobody else knows the file yet, so it needs neither locks nor a journal. */
    g_autofree char *staged = clg_staging_path(writer->path);
    g_autofree char *uri = clg_store_uri(staged, "nolock=1");
    check(writer,
          sqlite3_open_v2(uri, &writer->database,
                          SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL));
    clg_store_writer_execute(writer, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                     "PRAGMA temp_store = MEMORY; BEGIN");
}

void clg_store_writer_disconnect(ClgStoreWriter *writer)
{
    if (writer->database != NULL)
        clg_store_writer_execute(writer, "COMMIT");
    sqlite3_close(g_steal_pointer(&writer->database));
}

void clg_store_writer_finish_tree(ClgStoreWriter *writer, ClgTreeWriter *tree)
{
    int system_error = clg_tree_writer_finish(tree);
    if (system_error != 0)
        fail(writer, system_error, NULL);
    /* The disk works meanwhile, so that closing has little to wait for. */
    if (writer->durable)
        sync_file_range(writer->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void clg_store_writer_execute(ClgStoreWriter *writer, const char *sql)
{
    if (writer->error == NULL)
        check(writer, sqlite3_exec(writer->database, sql, NULL, NULL, NULL));
}

bool clg_store_writer_report(ClgStoreWriter *writer, const char *stage, double fraction)
{
    if (writer->error == NULL && !clg_progress_update(writer->progress, stage, fraction))
        g_set_error(&writer->error, CLG_ERROR, CLG_ERROR_CANCELLED, "writing %s was cancelled",
                    writer->path);
    return writer->error == NULL;
}

static sqlite3_stmt *prepare_insert(ClgStoreWriter *writer, const char *table, const char *columns,
                                    uint32_t n_rows)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT OR FAIL INTO stored_%s (%s) VALUES ", table, columns);
    for (uint32_t row = 0; row < n_rows; row++) {
        g_string_append(sql, row == 0 ? "(?" : ",(?");
        for (const char *at = columns; (at = strchr(at, ',')) != NULL; at++)
            g_string_append(sql, ",?");
        g_string_append_c(sql, ')');
    }
    sqlite3_stmt *statement = NULL;
    check(writer, sqlite3_prepare_v2(writer->database, sql->str, -1, &statement, NULL));
    return statement;
}

void clg_store_writer_insert(ClgStoreWriter *writer, const char *table, const char *columns,
                             uint32_t n_rows, ClgInsertionFunc *put_row, const void *data)
{
    for (ClgIndex index = 0; index < n_rows && writer->error == NULL;) {
        uint32_t batch = n_rows - index >= FEWEST_ROWS_TO_BATCH ? BATCH_ROWS : 1;
        sqlite3_stmt *statement = prepare_insert(writer, table, columns, batch);
        while (n_rows - index >= batch && writer->error == NULL) {
            ClgInsertion row = {.statement = statement};
            for (uint32_t i = 0; i < batch; i++)
                put_row(&row, index++, data);
            check(writer, sqlite3_step(statement));
            sqlite3_reset(statement);
        }
        sqlite3_finalize(statement);
    }
}

bool clg_store_writer_close(ClgStoreWriter *writer, GError **error)
{
    clg_store_writer_disconnect(writer);
    if (writer->error == NULL) {
        int system_error = clg_staging_commit(writer->path, writer->descriptor, writer->durable);
        if (system_error != 0)
            fail(writer, system_error, NULL);
    } else if (writer->descriptor >= 0) {
        clg_staging_abandon(writer->path, writer->descriptor);
    }
    if (writer->error == NULL)
        return true;
    g_propagate_error(error, writer->error);
    return false;
}
