#include "libtrace/kernel/file/tables.h"
#include "libtrace/model/error.h"
#include "libtrace/store/staging.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const char schema[] =
    "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
    "PRAGMA application_id = " G_STRINGIFY(
        CLG_CAPTURE_APPLICATION_ID) ";"
                                    "PRAGMA user_version = " G_STRINGIFY(
                                        CLG_CAPTURE_FORMAT) "; BEGIN;"
                                                            "CREATE TABLE launch "
                                                            "(" CLG_LAUNCH_COLUMNS
                                                            ", kernel, device, platform, "
                                                            "link_options);"
                                                            "CREATE TABLE units (kind, options, "
                                                            "folder, binary);"
                                                            "CREATE TABLE sources (unit, path, "
                                                            "text);"
                                                            "CREATE TABLE origins (source, offset, "
                                                            "length, first_line, path);"
                                                            "CREATE TABLE storages (size, address);"
                                                            "CREATE TABLE contents (storage, "
                                                            "is_after, offset, bytes);"
                                                            "CREATE TABLE objects "
                                                            "(" CLG_OBJECT_COLUMNS ");"
                                                            "CREATE TABLE arguments "
                                                            "(" CLG_ARGUMENT_COLUMNS ", value);";

typedef struct {
    sqlite3 *database;
    int result; /* the first failure */
} Writer;

/* In every table, numbers come first, then texts, and perhaps bytes. */
typedef struct {
    const void *numbers;
    size_t numbers_size;
    int n_texts;
    const char *texts[4];
    bool has_bytes;
    const void *bytes;
    size_t n_bytes;
} Row;

#define NUMBERS(...)                                                                               \
    (int64_t[]){__VA_ARGS__}, sizeof(int64_t[])                                                    \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

static void insert(Writer *writer, const char *table, Row row)
{
    int n_numbers = (int)(row.numbers_size / sizeof(int64_t));
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (?", table);
    for (int i = 1; i < n_numbers + row.n_texts + row.has_bytes; i++)
        g_string_append(sql, ", ?");
    g_string_append_c(sql, ')');
    g_autoptr(sqlite3_stmt) statement = NULL;
    if (writer->result == SQLITE_OK)
        writer->result = sqlite3_prepare_v2(writer->database, sql->str, -1, &statement, NULL);
    if (writer->result != SQLITE_OK)
        return;
    int column = 0;
    for (int i = 0; i < n_numbers; i++)
        sqlite3_bind_int64(statement, ++column, ((const int64_t *)row.numbers)[i]);
    for (int i = 0; i < row.n_texts; i++)
        sqlite3_bind_text(statement, ++column, row.texts[i], -1, SQLITE_STATIC);
    if (row.has_bytes)
        writer->result =
            sqlite3_bind_blob64(statement, ++column, row.bytes, row.n_bytes, SQLITE_STATIC);
    int stepped = sqlite3_step(statement);
    writer->result = stepped != SQLITE_DONE ? stepped : writer->result;
}

static Row with_bytes(Row row, GBytes *bytes)
{
    row.has_bytes = true;
    row.bytes = bytes != NULL ? g_bytes_get_data(bytes, &row.n_bytes) : NULL;
    return row;
}

static void write_code(Writer *writer, const ClgKernelCode *code)
{
    int64_t n_units = 0;
    int64_t n_texts = 0;
    CLG_FOR_EACH (ClgCodeUnit, unit, code->units) {
        insert(writer, "units",
               with_bytes((Row){NUMBERS(unit->kind), 2, .texts = {unit->options, unit->folder}},
                          unit->binary));
        CLG_FOR_EACH (ClgSourceText, text, unit->texts) {
            insert(writer, "sources",
                   (Row){NUMBERS(n_units), 2, .texts = {text->path, text->text}});
            for (guint i = 0; i < text->origins->len; i++) {
                ClgOrigin origin = g_array_index(text->origins, ClgOrigin, i);
                insert(writer, "origins",
                       (Row){NUMBERS(n_texts, origin.offset, origin.length, origin.first_line), 1,
                             .texts = {origin.path}});
            }
            n_texts++;
        }
        n_units++;
    }
}

/* Chunks of zeros are left out of `before`, and those that did not change out of `after`. */
static void write_storage(Writer *writer, const ClgSavedStorage *storage, int64_t id)
{
    insert(writer, "storages", (Row){NUMBERS(storage->size, storage->address), .n_texts = 0});
    for (int64_t at = 0; at < storage->size; at += CLG_CHUNK_BYTES) {
        size_t size = (size_t)MIN(CLG_CHUNK_BYTES, storage->size - at);
        const uint8_t *before = storage->before + at;
        const uint8_t *after = storage->after + at;
        if (*before != 0 || memcmp(before, before + 1, size - 1) != 0)
            insert(writer, "contents", (Row){NUMBERS(id, 0, at), .has_bytes = true, before, size});
        if (after != before && memcmp(before, after, size) != 0)
            insert(writer, "contents", (Row){NUMBERS(id, 1, at), .has_bytes = true, after, size});
    }
}

static int write_all(const ClgCapture *capture, const char *path)
{
    g_autofree char *plain_path = g_canonicalize_filename(path, NULL); /* so that it is no URI */
    g_autoptr(sqlite3) database = NULL;
    Writer writer = {NULL,
                     sqlite3_open_v2(plain_path, &database, SQLITE_OPEN_READWRITE, "unix-none")};
    writer.database = database;
    if (writer.result == SQLITE_OK)
        writer.result = sqlite3_exec(database, schema, NULL, NULL, NULL);
    insert(&writer, "launch",
           (Row){&capture->launch, sizeof capture->launch, 4,
                 .texts = {capture->kernel, capture->device, capture->platform,
                           capture->code->link_options}});
    write_code(&writer, capture->code);
    for (guint i = 0; i < capture->storages->len; i++)
        write_storage(&writer, clg_capture_storage(capture, i), i);
    for (guint i = 0; i < capture->objects->len; i++)
        insert(&writer, "objects",
               (Row){clg_capture_object(capture, i), sizeof(ClgSavedObject), .n_texts = 0});
    for (guint i = 0; i < capture->arguments->len; i++)
        insert(&writer, "arguments",
               with_bytes(
                   (Row){clg_capture_argument(capture, i), sizeof(ClgSavedArgument), .n_texts = 0},
                   capture->values->pdata[i]));
    return writer.result == SQLITE_OK ? sqlite3_exec(database, "COMMIT", NULL, NULL, NULL)
                                      : writer.result;
}

bool clg_capture_save(const ClgCapture *capture, const char *path, GError **error)
{
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    int descriptor = clg_staging_begin(path);
    umask(mask);
    const char *problem = descriptor < 0 ? g_strerror(errno) : NULL;
    if (problem == NULL) {
        g_autofree char *staged = clg_staging_path(path);
        int result = fchmod(descriptor, S_IRUSR | S_IWUSR) == 0 || errno == EPERM
                         ? write_all(capture, staged)
                         : SQLITE_PERM;
        if (result != SQLITE_OK) {
            problem = sqlite3_errstr(result);
            clg_staging_abandon(path, descriptor);
        } else if ((result = clg_staging_commit(path, descriptor, true)) != 0) {
            problem = g_strerror(result);
        }
    }
    if (problem != NULL)
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot write %s: %s", path, problem);
    return problem == NULL;
}
