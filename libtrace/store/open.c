/* Opens a file that anyone may have written. */
#include "libtrace/store/store-private.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A trace is replaced, never changed. As immutable it needs no locks, which network file systems
 * may lack, and no journal that lies beside it is looked at. */
#define READING "mode=ro&immutable=1"

enum {
    MAX_SCHEMA_STEPS = 100000, /* SQLite takes about ten to read one table or view */
    MAX_SQL_LENGTH = 1 << 20,
};

static bool refuse(GError **error, ClgError code, const char *path, const char *reason)
{
    g_set_error(error, CLG_ERROR, (int)code, "%s %s", path, reason);
    return false;
}

static bool cannot_read(GError **error, const char *path)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot read %s: %s", path, g_strerror(errno));
    return false;
}

static bool check_header(const char *path, const ClgFileHeader *header, int64_t size,
                         GError **error)
{
    if (size == 0)
        return refuse(error, CLG_ERROR_NOT_A_TRACE, path, "is not a trace: it is empty");
    if (memcmp(header->magic, "SQLite format 3", sizeof header->magic) != 0)
        return refuse(error, CLG_ERROR_NOT_A_TRACE, path, "is not a trace: it is no SQLite file");
    if (size < (int64_t)sizeof *header)
        return refuse(error, CLG_ERROR_DAMAGED, path, "is damaged: it is cut short");
    if (header->application_id == 0)
        return refuse(error, CLG_ERROR_NOT_A_TRACE, path,
                      "is not a trace: it is another program's SQLite database, or a dumped trace "
                      "that needs 'PRAGMA application_id = " G_STRINGIFY(CLG_APPLICATION_ID) "'");
    if (GUINT32_FROM_BE(header->application_id) != CLG_APPLICATION_ID)
        return refuse(error, CLG_ERROR_NOT_A_TRACE, path,
                      "is not a trace: it is another program's SQLite database");
    uint32_t version = GUINT32_FROM_BE(header->user_version);
    if (version > CLG_FORMAT_VERSION) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_NEWER_FORMAT,
                    "%s needs a newer clgantt: it has format %u, and this one reads up to %d", path,
                    version, CLG_FORMAT_VERSION);
        return false;
    }
    if ((uint64_t)size < (uint64_t)clg_file_page_size(header) * GUINT32_FROM_BE(header->n_pages))
        return refuse(error, CLG_ERROR_DAMAGED, path, "is damaged: it is cut short");
    if (size > (int64_t)CLG_MAX_FILE_GIB << 30)
        return refuse(error, CLG_ERROR_TOO_LARGE, path,
                      "is too large: the limit is " G_STRINGIFY(CLG_MAX_FILE_GIB) " GiB");
    return true;
}

static bool check_file(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return cannot_read(error, path);
    if (S_ISDIR(status.st_mode))
        return refuse(error, CLG_ERROR_NOT_A_TRACE, path, "is not a trace: it is a folder");
    if (!S_ISREG(status.st_mode))
        return refuse(error, CLG_ERROR_NOT_A_TRACE, path,
                      "is not a trace: it is a pipe or a device, not a regular file");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return cannot_read(error, path);
    ClgFileHeader header = {0};
    bool ok = read(descriptor, &header, sizeof header) >= 0
                  ? check_header(path, &header, status.st_size, error)
                  : cannot_read(error, path);
    close(descriptor);
    return ok;
}

char *clg_store_uri(const char *path, const char *parameters)
{
    g_autofree char *escaped = g_uri_escape_string(path, NULL, FALSE);
    return g_strconcat("file:", g_path_is_absolute(path) ? "" : "./", escaped, "?", parameters,
                       NULL);
}

void clg_store_set_read_error(sqlite3 *database, const char *path, GError **error)
{
    int result = sqlite3_errcode(database);
    if (result == SQLITE_IOERR || result == SQLITE_CANTOPEN)
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot read %s: %s", path,
                    sqlite3_errmsg(database));
    else
        g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED, "%s is damaged: %s", path,
                    sqlite3_errmsg(database));
}

static void restrict_connection(sqlite3 *database)
{
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, CLG_MAX_TEXT_MIB << 20);
    sqlite3_limit(database, SQLITE_LIMIT_SQL_LENGTH, MAX_SQL_LENGTH);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0); /* also stops VACUUM INTO from writing */
    sqlite3_drop_modules(database, (const char *[]){"json_each", "json_tree", NULL});
}

static int give_up(G_GNUC_UNUSED void *data)
{
    return 1;
}

/* Reads the schema, which a crafted file can make endless. */
static bool check_schema(sqlite3 *database, const char *path, GError **error)
{
    sqlite3_progress_handler(database, MAX_SCHEMA_STEPS, give_up, NULL);
    int result = sqlite3_exec(database,
                              "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0;"
                              "PRAGMA cache_size = -2000; SELECT 1 FROM sqlite_schema LIMIT 1",
                              NULL, NULL, NULL);
    sqlite3_progress_handler(database, 0, NULL, NULL);
    if (result != SQLITE_OK) {
        clg_store_set_read_error(database, path, error);
        return false;
    }
    if (clg_store_has_table(database, "still_being_recorded"))
        return refuse(error, CLG_ERROR_UNFINISHED, path,
                      "is unfinished: it is still being recorded, or its .spool folder is lost");
    if (!clg_store_has_table(database, "stored_trace"))
        return refuse(error, CLG_ERROR_DAMAGED, path, "is damaged: it has no table stored_trace");
    return true;
}

bool clg_store_has_table(sqlite3 *database, const char *name)
{
    return sqlite3_table_column_metadata(database, "main", name, NULL, NULL, NULL, NULL, NULL,
                                         NULL) == SQLITE_OK;
}

static int note_format(void *format, G_GNUC_UNUSED int count, char **values,
                       G_GNUC_UNUSED char **names)
{
    *(uint32_t *)format = (uint32_t)g_ascii_strtoull(values[0], NULL, 10);
    return 0;
}

uint32_t clg_store_format(sqlite3 *database)
{
    uint32_t format = 0;
    sqlite3_exec(database, "PRAGMA user_version", note_format, &format, NULL);
    /* A dump loses the pragma, and the tables tell. */
    return format > 0 ? format : 1U + clg_store_has_table(database, "stored_stops");
}

uint32_t clg_store_root_page(sqlite3 *database, const char *table)
{
    sqlite3_stmt *statement = NULL;
    if (database == NULL ||
        sqlite3_prepare_v2(database, "SELECT rootpage FROM sqlite_schema WHERE name = ?", -1,
                           &statement, NULL) != SQLITE_OK)
        return 0;
    sqlite3_bind_text(statement, 1, table, -1, SQLITE_STATIC);
    int64_t page = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return (uint32_t)page;
}

sqlite3 *clg_store_open_tables(const char *path, GError **error)
{
    if (!check_file(path, error))
        return NULL;
    g_autofree char *uri = clg_store_uri(path, READING);
    sqlite3 *database = NULL;
    if (sqlite3_open_v2(uri, &database,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                        NULL) == SQLITE_OK) {
        restrict_connection(database);
        if (check_schema(database, path, error))
            return database;
    } else {
        clg_store_set_read_error(database, path, error);
    }
    sqlite3_close(database);
    return NULL;
}

static int notice_recursion(void *found, int action, G_GNUC_UNUSED const char *first,
                            G_GNUC_UNUSED const char *second, G_GNUC_UNUSED const char *schema,
                            G_GNUC_UNUSED const char *view)
{
    *(bool *)found |= action == SQLITE_RECURSIVE;
    return SQLITE_OK;
}

/* No view of ours is recursive, and one that is may never end. */
static bool has_recursive_view(sqlite3 *database)
{
    bool found = false;
    sqlite3_set_authorizer(database, notice_recursion, &found);
    sqlite3_stmt *queries = NULL;
    sqlite3_prepare_v2(database,
                       "SELECT printf('SELECT * FROM \"%w\"', name) FROM sqlite_schema "
                       "WHERE type LIKE 'view'",
                       -1, &queries, NULL);
    while (!found && sqlite3_step(queries) == SQLITE_ROW) {
        sqlite3_stmt *query = NULL;
        sqlite3_prepare_v2(database, (const char *)sqlite3_column_text(queries, 0), -1, &query,
                           NULL);
        sqlite3_finalize(query);
    }
    sqlite3_finalize(queries);
    sqlite3_set_authorizer(database, NULL, NULL);
    return found;
}

/* Lays today's views over the tables of an older format. */
static bool update_views(sqlite3 *database)
{
    if (clg_store_format(database) == CLG_FORMAT_VERSION)
        return true;
    g_autoptr(GString) sql = g_string_new(clg_views_sql);
    g_string_replace(sql, "CREATE VIEW", "CREATE TEMP VIEW", 0);
    g_string_prepend(sql, clg_from_format_1_sql);
    g_string_prepend(sql, "PRAGMA temp_store = MEMORY;");
    return sqlite3_exec(database, sql->str, NULL, NULL, NULL) == SQLITE_OK;
}

sqlite3 *clg_store_open(const char *path, GError **error)
{
    sqlite3 *database = clg_store_open_tables(path, error);
    if (database != NULL && has_recursive_view(database)) {
        refuse(error, CLG_ERROR_DAMAGED, path,
               "has a recursive view, which may never end; drop it, or query with sqlite3");
        sqlite3_close(g_steal_pointer(&database));
    } else if (database != NULL && !update_views(database)) {
        clg_store_set_read_error(database, path, error);
        sqlite3_close(g_steal_pointer(&database));
    }
    return database;
}

bool clg_store_attach(sqlite3 *database, const char *name, const char *path, GError **error)
{
    sqlite3 *checked = clg_store_open(path, error);
    if (checked == NULL)
        return false;
    sqlite3_close(checked);
    g_autofree char *uri = clg_store_uri(path, READING);
    char *sql = sqlite3_mprintf("ATTACH %Q AS %Q", uri, name);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, INT_MAX);
    int result = sqlite3_exec(database, sql, NULL, NULL, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_free(sql);
    if (result != SQLITE_OK)
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "cannot attach %s: %s", path,
                    sqlite3_errmsg(database));
    return result == SQLITE_OK;
}
