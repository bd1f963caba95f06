/* Opens a file that anyone may have written. */
#include "libtrace/store/store-private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A trace is replaced, never changed. As immutable it needs no locks, which network file systems
 * may lack. SQLite then looks at no journal, so check_journals does. */
#define READING "mode=ro&immutable=1"

enum {
    MAX_SCHEMA_STEPS = 100000, /* SQLite takes about ten to read one table or view */
    MAX_SQL_LENGTH = 1 << 20,
    LOG_HEADER_SIZE = 32,
};

static bool refuse(GError **error, ClgError code, const char *path, const char *reason)
{
    g_set_error(error, CLG_ERROR, (int)code, "%s %s", path, reason);
    return false;
}

typedef struct {
    const char *noun;
    uint32_t application_id;
    uint32_t format; /* the newest */
    const char *first_table;
    const char *reader; /* the command for it */
} FileKind;

static const FileKind traces = {"trace", CLG_APPLICATION_ID, CLG_FORMAT_VERSION, "stored_trace",
                                "report"};
static const FileKind captures = {"capture", CLG_CAPTURE_APPLICATION_ID, CLG_CAPTURE_FORMAT,
                                  "launch", "kernel"};

static bool refuse_kind(GError **error, const FileKind *kind, const char *path, const char *what)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_NOT_A_TRACE, "%s is not a %s: it is %s", path,
                kind->noun, what);
    return false;
}

static bool cannot_read(GError **error, const char *path)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot read %s: %s", path, g_strerror(errno));
    return false;
}

static bool check_header(const FileKind *kind, const char *path, const ClgFileHeader *header,
                         int64_t size, GError **error)
{
    if (size == 0)
        return refuse_kind(error, kind, path, "empty");
    if (memcmp(header->magic, "SQLite format 3", sizeof header->magic) != 0)
        return refuse_kind(error, kind, path, "no SQLite file");
    if (size < (int64_t)sizeof *header)
        return refuse(error, CLG_ERROR_DAMAGED, path, "is damaged: it is cut short");
    uint32_t id = GUINT32_FROM_BE(header->application_id);
    const FileKind *other = kind == &traces ? &captures : &traces;
    if (id == 0)
        return refuse_kind(
            error, kind, path,
            clg_phrase("another program's SQLite database, or a dumped %s that needs "
                       "'PRAGMA application_id = 0x%x'",
                       kind->noun, kind->application_id));
    if (id != kind->application_id)
        return refuse_kind(error, kind, path,
                           id == other->application_id
                               ? clg_phrase("a %s, for 'clgantt %s'", other->noun, other->reader)
                               : "another program's SQLite database");
    uint32_t version = GUINT32_FROM_BE(header->user_version);
    if (version > kind->format) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_NEWER_FORMAT,
                    "%s needs a newer clgantt: it has format %u, and this one reads up to %u", path,
                    version, kind->format);
        return false;
    }
    if ((uint64_t)size < (uint64_t)clg_file_page_size(header) * GUINT32_FROM_BE(header->n_pages))
        return refuse(error, CLG_ERROR_DAMAGED, path, "is damaged: it is cut short");
    if (size > (int64_t)CLG_MAX_FILE_GIB << 30)
        return refuse(error, CLG_ERROR_TOO_LARGE, path,
                      "is too large: the limit is " G_STRINGIFY(CLG_MAX_FILE_GIB) " GiB");
    return true;
}

/* Whether PATH + SUFFIX holds more than a header. A rollback journal counts only while it starts
 * with its magic number. SQLite keeps both beside the target of a link. */
static bool has_journal(const char *path, const char *suffix)
{
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *journal = g_strconcat(target != NULL ? target : path, suffix, NULL);
    struct stat status;
    if (stat(journal, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size <= LOG_HEADER_SIZE)
        return false;
    int descriptor = open(journal, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return true;
    uint8_t first = 0;
    bool in_use = read(descriptor, &first, 1) != 1 || first != 0;
    close(descriptor);
    return in_use;
}

/* A log beside a file that keeps none is that of an earlier file of the same name. */
static bool check_journals(const char *path, const ClgFileHeader *header, GError **error)
{
    bool has_log = header->write_version == 2 && has_journal(path, "-wal");
    if (!has_log && !has_journal(path, "-journal"))
        return true;
    g_autofree char *quoted = g_shell_quote(path);
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "%s has %s: sqlite3 %s '%s'", path,
                has_log ? "changes in its -wal file; move them into the trace with"
                        : "a half-made change in its -journal file; wait for the program that "
                          "makes it, or undo it with",
                quoted, has_log ? "PRAGMA wal_checkpoint(TRUNCATE)" : "PRAGMA quick_check");
    return false;
}

static bool check_file(const FileKind *kind, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return cannot_read(error, path);
    if (S_ISDIR(status.st_mode))
        return refuse_kind(error, kind, path, "a folder");
    if (!S_ISREG(status.st_mode))
        return refuse_kind(error, kind, path, "a pipe or a device, not a regular file");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return cannot_read(error, path);
    ClgFileHeader header = {0};
    bool ok = read(descriptor, &header, sizeof header) >= 0
                  ? check_journals(path, &header, error) &&
                        check_header(kind, path, &header, status.st_size, error)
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

/* Views of formats 1 and 2 have a word that SQLite knows only from 3.35. This setting makes it pass
 * over what it cannot parse; nothing can be written all the same. */
static void tolerate_old_views(sqlite3 *database, bool is_old)
{
    if (is_old)
        sqlite3_exec(database, "PRAGMA writable_schema = ON", NULL, NULL, NULL);
}

static int give_up(G_GNUC_UNUSED void *data)
{
    return 1;
}

/* Reads the schema, which a crafted file can make endless. */
static bool check_schema(const FileKind *kind, sqlite3 *database, const char *path, GError **error)
{
    sqlite3_progress_handler(database, MAX_SCHEMA_STEPS, give_up, NULL);
    int result = sqlite3_exec(database,
                              "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0;"
                              "PRAGMA cache_size = -2000; SELECT 1 FROM sqlite_master LIMIT 1",
                              NULL, NULL, NULL);
    sqlite3_progress_handler(database, 0, NULL, NULL);
    if (result != SQLITE_OK) {
        clg_store_set_read_error(database, path, error);
        return false;
    }
    if (clg_store_has_table(database, "still_being_recorded"))
        return refuse(error, CLG_ERROR_UNFINISHED, path,
                      "is unfinished: it is still being recorded, or its .spool folder is lost");
    if (!clg_store_has_table(database, kind->first_table))
        return refuse(error, CLG_ERROR_DAMAGED, path,
                      clg_phrase("is damaged: it has no table %s", kind->first_table));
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
    return format;
}

uint32_t clg_store_root_page(sqlite3 *database, const char *table)
{
    sqlite3_stmt *statement = NULL;
    if (database == NULL ||
        sqlite3_prepare_v2(database, "SELECT rootpage FROM sqlite_master WHERE name = ?", -1,
                           &statement, NULL) != SQLITE_OK)
        return 0;
    sqlite3_bind_text(statement, 1, table, -1, SQLITE_STATIC);
    int64_t page = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return (uint32_t)page;
}

static sqlite3 *open_kind(const FileKind *kind, const char *path, GError **error)
{
    if (!check_file(kind, path, error))
        return NULL;
    g_autofree char *uri = clg_store_uri(path, READING);
    sqlite3 *database = NULL;
    if (sqlite3_open_v2(uri, &database,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                        NULL) == SQLITE_OK) {
        restrict_connection(database);
        tolerate_old_views(database, kind == &traces && clg_store_format(database) < 3);
        if (check_schema(kind, database, path, error))
            return database;
    } else {
        clg_store_set_read_error(database, path, error);
    }
    sqlite3_close(database);
    return NULL;
}

sqlite3 *clg_store_open(const char *path, GError **error)
{
    return open_kind(&traces, path, error);
}

sqlite3 *clg_store_open_capture(const char *path, GError **error)
{
    return open_kind(&captures, path, error);
}

bool clg_store_attach(sqlite3 *database, const char *name, const char *path, GError **error)
{
    sqlite3 *checked = clg_store_open(path, error);
    if (checked == NULL)
        return false;
    tolerate_old_views(database, clg_store_format(checked) < 3);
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
