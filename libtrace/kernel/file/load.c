#include "libtrace/kernel/file/tables.h"
#include "libtrace/model/error.h"

#include <string.h>

enum { MOST_ARGUMENTS = 4096, LARGEST_SIZE_BITS = 40 };

typedef struct {
    ClgCapture *capture;
    sqlite3_stmt *row;
    int column; /* the next to take */
} Loader;

/* Returns whether the row is sound. */
typedef bool RowReader(Loader *loader);

static int64_t take(Loader *loader)
{
    return sqlite3_column_int64(loader->row, loader->column++);
}

static void take_numbers(Loader *loader, void *numbers, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(int64_t))
        memcpy((char *)numbers + at, &(int64_t){take(loader)}, sizeof(int64_t));
}

static const char *take_text(Loader *loader, const char *for_null)
{
    const char *text = (const char *)sqlite3_column_text(loader->row, loader->column++);
    return text != NULL ? text : for_null;
}

static GBytes *take_bytes(Loader *loader)
{
    const void *bytes = sqlite3_column_blob(loader->row, loader->column);
    return g_bytes_new(bytes, (size_t)sqlite3_column_bytes(loader->row, loader->column++));
}

static bool is_below(int64_t value, int64_t limit)
{
    return value >= 0 && value < limit;
}

static bool lies_within(int64_t offset, int64_t length, int64_t size)
{
    return offset >= 0 && offset <= size && length >= 0 && length <= size - offset;
}

static bool read_launch(Loader *loader)
{
    ClgCapture *capture = loader->capture;
    if (capture->kernel != NULL)
        return false;
    ClgSavedLaunch *launch = &capture->launch;
    take_numbers(loader, launch, sizeof *launch);
    capture->kernel = g_strdup(take_text(loader, ""));
    capture->device = g_strdup(take_text(loader, ""));
    capture->platform = g_strdup(take_text(loader, ""));
    capture->code->link_options = g_strdup(take_text(loader, NULL));
    bool is_sound =
        is_below(launch->dimensions - 1, 3) && is_below(launch->device_type, CLG_DEVICE_OTHER + 1);
    for (int i = 0; is_sound && i < launch->dimensions; i++)
        is_sound = is_below(launch->global[i], (int64_t)1 << LARGEST_SIZE_BITS) &&
                   is_below(launch->local[i], 1 << 20) &&
                   (launch->local[i] == 0) == (launch->local[0] == 0);
    return is_sound;
}

static bool read_unit(Loader *loader)
{
    int64_t kind = take(loader);
    if (!is_below(kind, CLG_CODE_BINARY + 1))
        return false;
    ClgCodeUnit *unit = clg_code_add_unit(loader->capture->code, (ClgCodeKind)kind);
    g_free(unit->options);
    g_free(unit->folder);
    unit->options = g_strdup(take_text(loader, ""));
    unit->folder = g_strdup(take_text(loader, ""));
    unit->binary = kind != CLG_CODE_SOURCE ? take_bytes(loader) : NULL;
    return true;
}

static bool read_source(Loader *loader)
{
    const GPtrArray *units = loader->capture->code->units;
    int64_t index = take(loader);
    ClgCodeUnit *unit = is_below(index, units->len) ? units->pdata[index] : NULL;
    const char *path = take_text(loader, NULL);
    return unit != NULL && unit->kind == CLG_CODE_SOURCE &&
           clg_unit_add_text(unit, path, take_text(loader, "")) != NULL;
}

static bool read_origin(Loader *loader)
{
    ClgSourceText *text = clg_code_text(loader->capture->code, (uint32_t)take(loader));
    ClgOrigin origin;
    take_numbers(loader, &origin, offsetof(ClgOrigin, path));
    origin.path = (char *)(uintptr_t)take_text(loader, "");
    if (text == NULL || !lies_within(origin.offset, origin.length, (int64_t)strlen(text->text)))
        return false;
    clg_text_add_origin(text, origin);
    return true;
}

static bool read_storage(Loader *loader)
{
    ClgSavedStorage storage = {.size = take(loader)};
    storage.address = take(loader);
    if (storage.size < 1 || loader->capture->storages->len == CLG_MOST_SAVED_OBJECTS ||
        !lies_within((int64_t)clg_capture_count_bytes(loader->capture), storage.size,
                     (int64_t)CLG_LARGEST_CAPTURE_GIB << 30))
        return false;
    storage.before = storage.after = g_malloc0((size_t)storage.size);
    g_array_append_val(loader->capture->storages, storage);
    return true;
}

static bool read_chunk(Loader *loader)
{
    int64_t index = take(loader);
    bool is_after = take(loader) != 0;
    int64_t offset = take(loader);
    const void *bytes = sqlite3_column_blob(loader->row, loader->column);
    int size = sqlite3_column_bytes(loader->row, loader->column);
    if (!is_below(index, loader->capture->storages->len) || size == 0)
        return false;
    ClgSavedStorage *storage = clg_capture_storage(loader->capture, index);
    if (!lies_within(offset, size, storage->size))
        return false;
    if (is_after)
        clg_storage_set_after(storage, offset, bytes, (size_t)size);
    else
        memcpy(storage->before + offset, bytes, (size_t)size);
    if (!is_after && storage->after != storage->before)
        memcpy(storage->after + offset, bytes, (size_t)size);
    return true;
}

static bool read_object(Loader *loader)
{
    ClgCapture *capture = loader->capture;
    ClgSavedObject object;
    take_numbers(loader, &object, sizeof object);
    g_array_append_val(capture->objects, object);
    return capture->objects->len <= CLG_MOST_SAVED_OBJECTS &&
           is_below(object.kind, CLG_SAVED_ALLOCATION + 1) &&
           is_below(object.storage, capture->storages->len) &&
           (object.buffer == -1 || is_below(object.buffer, capture->objects->len - 1)) &&
           lies_within(object.offset, object.size,
                       clg_capture_storage(capture, object.storage)->size);
}

static bool read_argument(Loader *loader)
{
    ClgCapture *capture = loader->capture;
    ClgSavedArgument argument;
    take_numbers(loader, &argument, sizeof argument);
    g_array_append_val(capture->arguments, argument);
    g_ptr_array_add(capture->values, take_bytes(loader));
    return capture->arguments->len <= MOST_ARGUMENTS &&
           is_below(argument.kind, CLG_SAVED_SAMPLER + 1) &&
           (argument.kind != CLG_SAVED_MEMORY ||
            (is_below(argument.object, capture->objects->len) &&
             lies_within(argument.offset, 0, clg_capture_object(capture, argument.object)->size)));
}

static const struct {
    const char *name;
    const char *columns;
    RowReader *read;
} tables[] = {
    {"launch", CLG_LAUNCH_COLUMNS ", kernel, device, platform, link_options", read_launch},
    {"units", "kind, options, folder, binary", read_unit},
    {"sources", "unit, path, text", read_source},
    {"origins", "source, offset, length, first_line, path", read_origin},
    {"storages", "size, address", read_storage},
    {"contents", "storage, is_after, offset, bytes", read_chunk},
    {"objects", CLG_OBJECT_COLUMNS, read_object},
    {"arguments", CLG_ARGUMENT_COLUMNS ", value", read_argument},
};

static bool read_table(sqlite3 *database, ClgCapture *capture, size_t table)
{
    g_autofree char *sql = g_strdup_printf("SELECT %s FROM %s ORDER BY rowid",
                                           tables[table].columns, tables[table].name);
    g_autoptr(sqlite3_stmt) statement = NULL;
    if (!clg_store_has_table(database, tables[table].name) ||
        sqlite3_prepare_v2(database, sql, -1, &statement, NULL) != SQLITE_OK)
        return false;
    int result = SQLITE_ROW;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW &&
           tables[table].read(&(Loader){capture, statement, 0})) {
    }
    return result == SQLITE_DONE;
}

static bool is_whole(const ClgCapture *capture)
{
    CLG_FOR_EACH (ClgCodeUnit, unit, capture->code->units) {
        if (unit->kind == CLG_CODE_SOURCE && unit->texts->len == 0)
            return false;
    }
    return capture->kernel != NULL && capture->code->units->len > 0;
}

ClgCapture *clg_capture_load(const char *path, GError **error)
{
    g_autoptr(sqlite3) database = clg_store_open_capture(path, error);
    if (database == NULL)
        return NULL;
    g_autoptr(ClgCapture) capture = clg_capture_new();
    size_t done = 0;
    while (done < G_N_ELEMENTS(tables) && read_table(database, capture, done))
        done++;
    if (done == G_N_ELEMENTS(tables) && is_whole(capture))
        return g_steal_pointer(&capture);
    g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED, "%s is damaged: %s", path,
                done < G_N_ELEMENTS(tables)
                    ? clg_phrase("its table %s is malformed", tables[done].name)
                    : "it lacks its launch or its program");
    return NULL;
}
