#include "libtrace/digest/packing.h"

#include "libtrace/model/error.h"
#include "libtrace/model/paging.h"

enum {
    PART_LENGTH = 512, /* elements of a column that are packed together */
    LARGEST_PART = CLG_MOST_COLUMN_FIELDS * 2 * CLG_LONGEST_NUMBER * PART_LENGTH,
    LARGEST_HEAD = 1 << 30,
};

typedef struct {
    void *made;
    GDestroyNotify destroy;
} Owned;

typedef struct {
    void *array;
    uint32_t count;
    ClgColumnLayout layout;
} ReadColumn;

static void free_owned(void *data)
{
    Owned *owned = data;
    owned->destroy(owned->made);
    g_free(owned);
}

void *clg_archive_own(ClgArchive *archive, void *made, GDestroyNotify destroy)
{
    g_ptr_array_add(archive->storage, clg_duplicate(&(Owned){made, destroy}, sizeof(Owned)));
    return made;
}

void clg_byte_source_unref(ClgByteSource *source)
{
    g_atomic_rc_box_release_full(source, source->clear);
}

ClgArchive *clg_archive_new_for_writing(ClgByteSink *sink, void *data)
{
    ClgArchive archive = {.columns = g_hash_table_new(NULL, NULL),
                          .head = g_byte_array_new(),
                          .sink = sink,
                          .sink_data = data};
    return clg_duplicate(&archive, sizeof archive);
}

uint64_t clg_archive_write_head(ClgArchive *archive)
{
    clg_append_checksum(archive->head);
    archive->sink(archive->head->data, archive->head->len, archive->sink_data);
    return archive->n_sunk;
}

ClgArchive *clg_digest_open(ClgByteSource *source, uint64_t head_offset, uint64_t head_size)
{
    uint8_t last;
    if (head_size > LARGEST_HEAD || !source->read(source, head_offset + head_size - 1, 1, &last))
        return NULL;
    g_autoptr(ClgArchive) archive = g_new0(ClgArchive, 1);
    archive->is_reading = true;
    archive->head = g_byte_array_set_size(g_byte_array_new(), (guint)head_size);
    archive->source = g_atomic_rc_box_acquire(source);
    archive->read_columns = g_array_new(FALSE, FALSE, sizeof(ReadColumn));
    archive->storage = g_ptr_array_new_with_free_func(free_owned);
    bool is_sound = source->read(source, head_offset, head_size, archive->head->data) &&
                    clg_checksum_holds(archive->head->data, head_size);
    return is_sound ? g_steal_pointer(&archive) : NULL;
}

void clg_digest_close(ClgArchive *archive)
{
    g_clear_pointer(&archive->columns, g_hash_table_unref);
    g_clear_pointer(&archive->read_columns, g_array_unref);
    g_clear_pointer(&archive->storage, g_ptr_array_unref);
    g_clear_pointer(&archive->source, clg_byte_source_unref);
    g_byte_array_unref(archive->head);
    g_free(archive);
}

void clg_archive_require(ClgArchive *archive, bool holds)
{
    if (!holds && archive->is_reading)
        longjmp(archive->on_damage, 1);
}

uint64_t clg_archive_number(ClgArchive *archive, void *field, size_t size)
{
    if (archive->is_reading) {
        const uint8_t *at = archive->head->data + archive->position;
        uint64_t value = 0;
        REQUIRE(clg_unpack_number(&at, archive->head->data + archive->head->len, &value));
        archive->position = (size_t)(at - archive->head->data);
        clg_field_set(field, size, value);
    } else {
        uint8_t bytes[CLG_LONGEST_NUMBER];
        const uint8_t *end = clg_pack_number(bytes, clg_field_get(field, size));
        g_byte_array_append(archive->head, bytes, (guint)(end - bytes));
    }
    return clg_field_get(field, size);
}

static size_t count_left(const ClgArchive *archive)
{
    return archive->head->len - archive->position;
}

void clg_archive_text(ClgArchive *archive, const char **text)
{
    uint32_t size = !archive->is_reading && *text != NULL ? (uint32_t)strlen(*text) + 1 : 0;
    if (NUMBER(size) == 0)
        return;
    if (!archive->is_reading) {
        g_byte_array_append(archive->head, (const uint8_t *)*text, size);
        return;
    }
    const char *stored = (const char *)archive->head->data + archive->position;
    REQUIRE(size <= count_left(archive) && stored[size - 1] == '\0');
    *text = clg_model_intern(archive->model, stored);
    archive->position += size;
}

void *clg_archive_array(ClgArchive *archive, const void *array, size_t count, size_t element_size)
{
    if (!archive->is_reading)
        return (void *)array;
    REQUIRE(count <= count_left(archive));
    return clg_archive_own(archive, g_malloc0_n(count + 1, element_size), g_free);
}

typedef struct {
    ClgByteSource *source;
    ClgColumnLayout layout;
    uint32_t count;
    uint64_t *offsets;   /* of each part, and of the end */
    uint64_t first_span; /* in their place, for one that is in the trace */
} Column;

static void free_column(void *data)
{
    Column *column = data;
    clg_byte_source_unref(column->source);
    g_free(column->offsets);
    g_free(column);
}

static bool refuse_table(const Column *column, const char *table, GError **error)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED,
                "%s is damaged, or was changed while it was open: %s is malformed",
                column->source->path, table);
    return false;
}

static bool read_spans(void *data, uint32_t first, uint32_t count, void *elements, GError **error)
{
    const Column *column = data;
    size_t element_size = column->layout.element_size;
    g_autofree ClgGap *gaps = g_new0(ClgGap, count);
    bool is_sound =
        column->source->read_spans(column->source, column->first_span + first, count, gaps);
    for (uint32_t i = 0; is_sound && i < count; i++) {
        is_sound = clg_element_fits(&column->layout, &gaps[i]);
        memcpy((char *)elements + i * element_size, &gaps[i], element_size);
    }
    return is_sound || refuse_table(column, "stored_spans", error);
}

static bool read_column(void *data, uint32_t first, uint32_t count, void *elements, GError **error)
{
    const Column *column = data;
    size_t element_size = column->layout.element_size;
    size_t first_part = first / PART_LENGTH;
    size_t past_part = (first + count - 1) / PART_LENGTH + 1;
    const uint64_t *offsets = column->offsets;
    size_t size = offsets[past_part] - offsets[first_part];
    g_autofree uint8_t *bytes = g_malloc(size);
    g_autofree char *all = g_malloc0_n((past_part - first_part) * PART_LENGTH, element_size);
    bool is_sound = column->source->read(column->source, offsets[first_part], size, bytes);
    for (size_t part = first_part; is_sound && part < past_part; part++)
        is_sound = clg_unpack_elements(
            bytes + offsets[part] - offsets[first_part], offsets[part + 1] - offsets[part],
            &column->layout, all + (part - first_part) * PART_LENGTH * element_size,
            (uint32_t)MIN(PART_LENGTH, column->count - part * PART_LENGTH));
    if (is_sound)
        memcpy(elements, all + first % PART_LENGTH * element_size, count * element_size);
    return is_sound || refuse_table(column, "stored_digest_words", error);
}

static void *page_column(ClgArchive *archive, Column column)
{
    column.source = g_atomic_rc_box_acquire(archive->source);
    return clg_paged_new(column.count, column.layout.element_size,
                         (ClgPageSource){column.layout.in_trace ? read_spans : read_column,
                                         free_column, clg_duplicate(&column, sizeof column)});
}

static void write_parts(ClgArchive *archive, const char *array, uint32_t count,
                        const ClgColumnLayout *layout)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    NUMBER(archive->n_sunk);
    for (uint32_t first = 0; first < count; first += PART_LENGTH) {
        clg_pack_elements(bytes, layout, array + first * layout->element_size,
                          MIN(PART_LENGTH, count - first));
        archive->sink(bytes->data, bytes->len, archive->sink_data);
        archive->n_sunk += NUMBER(bytes->len);
    }
}

static void *page_parts(ClgArchive *archive, uint32_t count, const ClgColumnLayout *layout)
{
    size_t n_parts = (count - 1) / PART_LENGTH + 1;
    uint64_t *offsets = clg_archive_array(archive, NULL, n_parts, sizeof *offsets);
    NUMBER(offsets[0]);
    for (size_t part = 0; part < n_parts; part++) {
        guint size;
        BELOW(size, LARGEST_PART);
        offsets[part + 1] = offsets[part] + size;
    }
    return page_column(
        archive, (Column){.layout = *layout,
                          .count = count,
                          .offsets = clg_duplicate(offsets, (n_parts + 1) * sizeof *offsets)});
}

/* A short array lies in the head, as a page of memory for each of thousands would be too much. */
static void *archive_short_column(ClgArchive *archive, const void *array, uint32_t count,
                                  const ClgColumnLayout *layout)
{
    guint size = 0;
    if (!archive->is_reading) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        clg_pack_elements(bytes, layout, array, count);
        NUMBER(bytes->len);
        g_byte_array_append(archive->head, bytes->data, bytes->len);
        return (void *)array;
    }
    BELOW(size, count_left(archive));
    void *read = g_malloc0_n(count, layout->element_size);
    bool is_sound =
        clg_unpack_elements(archive->head->data + archive->position, size, layout, read, count);
    archive->position += size;
    if (!is_sound)
        g_clear_pointer(&read, g_free);
    REQUIRE(is_sound);
    return read;
}

void *clg_archive_loose_column(ClgArchive *archive, const void *array, uint32_t count,
                               const ClgColumnLayout *layout)
{
    uint64_t first_span = archive->n_spans;
    archive->n_spans += layout->in_trace ? count : 0;
    if (count == 0)
        return (void *)array;
    if (count <= CLG_BLOCK_SIZE * 2)
        return archive_short_column(archive, array, count, layout);
    if (archive->is_reading && layout->in_trace)
        return page_column(archive,
                           (Column){.layout = *layout, .count = count, .first_span = first_span});
    if (archive->is_reading)
        return page_parts(archive, count, layout);
    if (!layout->in_trace)
        write_parts(archive, array, count, layout);
    return (void *)array;
}

static bool is_same_column(const ReadColumn *column, uint32_t count, const ClgColumnLayout *layout)
{
    bool is_same = column->count == count && column->layout.element_size == layout->element_size;
    for (size_t i = 0; i < G_N_ELEMENTS(layout->fields); i++) {
        ClgColumnField a = column->layout.fields[i];
        ClgColumnField b = layout->fields[i];
        is_same &= a.offset == b.offset && a.size == b.size && a.past == b.past &&
                   a.is_free == b.is_free && a.may_be_none == b.may_be_none;
    }
    return is_same;
}

void *clg_archive_column(ClgArchive *archive, const void *array, uint32_t count,
                         const ClgColumnLayout *layout)
{
    if (count == 0)
        return NULL;
    guint earlier =
        archive->is_reading ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(archive->columns, array));
    if (NUMBER(earlier) > 0 && archive->is_reading) {
        REQUIRE(earlier <= archive->read_columns->len);
        const ReadColumn *column = &g_array_index(archive->read_columns, ReadColumn, earlier - 1);
        REQUIRE(is_same_column(column, count, layout));
        return column->array;
    }
    if (earlier > 0)
        return (void *)array;
    ReadColumn column = {clg_archive_loose_column(archive, array, count, layout), count, *layout};
    if (archive->is_reading) {
        g_array_append_val(archive->read_columns, column);
        return clg_archive_own(archive, column.array, clg_array_free);
    }
    g_hash_table_insert(archive->columns, column.array,
                        GUINT_TO_POINTER(g_hash_table_size(archive->columns) + 1));
    return column.array;
}
