/* The long tables of a model, read through SQLite and checked when they are touched. */
#include "libtrace/model/paging.h"
#include "libtrace/store/store-private.h"

typedef struct {
    const ClgModel *model; /* which owns the arrays, and so outlives them */
    char *path;
    sqlite3 *database;
    GStringChunk *strings; /* the model's own may be in use by another thread */
} Connection;

typedef struct {
    Connection *connection;
    const ClgStoredArray *table;
} Source;

static void clear_connection(void *data)
{
    Connection *connection = data;
    sqlite3_close(connection->database);
    g_string_chunk_free(connection->strings);
    g_free(connection->path);
}

static void free_source(void *data)
{
    Source *source = data;
    g_atomic_rc_box_release_full(source->connection, clear_connection);
    g_free(source);
}

/* The element before the first is read too, as order is checked against it. */
static bool read_elements(void *data, uint32_t first, uint32_t count, void *elements,
                          GError **error)
{
    const Connection *connection = ((const Source *)data)->connection;
    const ClgStoredArray *table = ((const Source *)data)->table;
    ClgIndex from = MAX(first, 1) - 1;
    ClgModel part = {.strings = connection->strings};
    bool is_whole = clg_load_some_elements(connection->database, connection->path, table, from,
                                           first + count, &part, error);
    g_autofree char *loaded = CLG_MEMBER(char *, &part, table->array_offset);
    if (!is_whole)
        return false;
    /* In this copy of the model, they have their own indexes, and the array ends with them. */
    ClgModel placed = *connection->model;
    CLG_MEMBER(void *, &placed, table->array_offset) =
        (void *)((uintptr_t)loaded - from * table->element_size);
    CLG_MEMBER(uint32_t, &placed, table->count_offset) = first + count;
    g_autofree char *flaw = clg_store_find_flaw_from(&placed, table, first);
    if (flaw != NULL)
        g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED, "%s is damaged: %s", connection->path,
                    flaw);
    memcpy(elements, clg_stored_array_element(table, &placed, first), count * table->element_size);
    return flaw == NULL;
}

void clg_page_long_tables(ClgModel *model, const char *path, sqlite3 *database)
{
    enum { STRING_BLOCK_SIZE = 4096 };
    Connection *connection = g_atomic_rc_box_new(Connection);
    *connection =
        (Connection){model, g_strdup(path), database, g_string_chunk_new(STRING_BLOCK_SIZE)};
    for (const ClgStoredArray *table = clg_stored_arrays; table->name != NULL; table++) {
        uint32_t count = clg_model_count(model, table->count_offset);
        if (!table->is_long || count == 0)
            continue;
        Source source = {g_atomic_rc_box_acquire(connection), table};
        CLG_MEMBER(void *, model, table->array_offset) = clg_paged_new(
            count, table->element_size,
            (ClgPageSource){read_elements, free_source, clg_duplicate(&source, sizeof source)});
    }
    g_atomic_rc_box_release_full(connection, clear_connection);
}
