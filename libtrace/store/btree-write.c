/* Builds a tree from left to right, keeping one unfinished page of each level in memory. */
#include "libtrace/store/btree.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_CELL_SIZE = 16 + 9 * CLG_TREE_MAX_COLUMNS + sizeof(int64_t),
    BATCH_SIZE = 1 << 20,
    LOCK_OFFSET = 1 << 30, /* SQLite leaves the page here unused */
};

typedef struct {
    uint8_t *page; /* NULL until the tree is this tall */
    size_t n_cells;
    size_t last_cell; /* cells fill a page from its end, so this is the lowest offset */
    size_t last_cell_size;
} Level;

struct ClgTreeWriter {
    ClgTree tree;
    uint32_t page_size;
    uint32_t n_pages;
    int64_t last_rowid;
    int error;
    uint8_t *batch; /* finished pages that follow each other, for one write */
    size_t batch_size;
    off_t batch_offset;
    Level levels[CLG_TREE_MAX_DEPTH]; /* the leaves first */
};

static void note_transfer(ClgTreeWriter *writer, ssize_t done, size_t wanted)
{
    if (writer->error == 0 && done != (ssize_t)wanted)
        writer->error = done < 0 ? errno : ENOSPC;
}

ClgTreeWriter *clg_tree_writer_new(ClgTree tree)
{
    ClgTreeWriter *writer = g_new0(ClgTreeWriter, 1);
    ClgFileHeader header = {.page_size = GUINT16_TO_BE(1024)};
    note_transfer(writer, pread(tree.descriptor, &header, sizeof header, 0), sizeof header);
    writer->tree = tree;
    writer->batch = g_malloc(BATCH_SIZE);
    writer->page_size = clg_file_page_size(&header);
    writer->n_pages = GUINT32_FROM_BE(header.n_pages);
    return writer;
}

/* Writes eight bytes at `out`, and returns how many of them count: seven bits each, highest first.
 * The value is below 2^56. */
static inline size_t put_varint(uint8_t *out, uint64_t value)
{
    size_t size = (size_t)(64 - __builtin_clzll(value | 1) + 6) / 7;
    value = (value & 0x000000000fffffff) | (value & 0x00fffffff0000000) << 4;
    value = (value & 0x00003fff00003fff) | (value & 0x0fffc0000fffc000) << 2;
    value = (value & 0x007f007f007f007f) | (value & 0x3f803f803f803f80) << 1;
    uint64_t bytes = GUINT64_TO_BE((value | 0x8080808080808000) << (64 - 8 * size));
    memcpy(out, &bytes, sizeof bytes);
    return size;
}

/* Writes eight bytes at `*out`, moves it past those that count, and returns the value's type. */
static inline uint8_t put_integer(uint8_t **out, int64_t value)
{
    static const struct {
        uint8_t type, size, shift;
    } forms[] = {{1, 1, 56}, {2, 2, 48}, {3, 3, 40}, {4, 4, 32},
                 {5, 6, 16}, {5, 6, 16}, {6, 8, 0},  {6, 8, 0}};
    if ((uint64_t)value <= 1)
        return (uint8_t)(8 + value);
    if (value == CLG_TREE_NULL)
        return 0;
    unsigned top_byte = (63U ^ (unsigned)__builtin_clrsbll(value)) / 8;
    uint64_t bytes = GUINT64_TO_BE((uint64_t)value << forms[top_byte].shift);
    memcpy(*out, &bytes, sizeof bytes);
    *out += forms[top_byte].size;
    return forms[top_byte].type;
}

/* A cell is the size of its record, the rowid if any, and the record: the size of its header, a
 * type for each column, and the values. NULLs at the end are left out. */
static size_t encode_row(const ClgTree *tree, const int64_t *values, uint8_t *restrict cell)
{
    size_t count = tree->n_columns;
    while (count > 1 && values[count - 1] == CLG_TREE_NULL)
        count--;
    uint8_t *record = cell + 1;
    if (tree->has_rowid)
        record += put_varint(record, (uint64_t)values[0]);
    uint8_t *end = record + 1 + count;
    record[0] = (uint8_t)(1 + count);
    record[1] = put_integer(&end, tree->has_rowid ? CLG_TREE_NULL : values[0]);
    for (size_t i = 1; i < count; i++)
        record[1 + i] = put_integer(&end, values[i]);
    size_t record_size = (size_t)(end - record);
    if (record_size >= 0x80) { /* then its size takes two bytes, not the one left for it */
        memmove(cell + 2, cell + 1, (size_t)(end - cell - 1));
        cell[0] = (uint8_t)(0x80 | record_size >> 7);
        cell[1] = record_size & 0x7f;
        return (size_t)(end - cell) + 1;
    }
    cell[0] = (uint8_t)record_size;
    return (size_t)(end - cell);
}

static uint32_t allocate_page(ClgTreeWriter *writer)
{
    if (writer->n_pages == LOCK_OFFSET / writer->page_size)
        writer->n_pages++;
    return ++writer->n_pages;
}

static void write_batch(ClgTreeWriter *writer)
{
    if (writer->error == 0)
        note_transfer(writer,
                      pwrite(writer->tree.descriptor, writer->batch, writer->batch_size,
                             writer->batch_offset),
                      writer->batch_size);
    writer->batch_size = 0;
}

static void write_page(ClgTreeWriter *writer, size_t height, uint32_t number, uint32_t last_child)
{
    Level *level = &writer->levels[height];
    ClgPageHeader header = {
        .kind = (writer->tree.has_rowid ? CLG_PAGE_WITH_ROWID : CLG_PAGE_WITHOUT_ROWID) |
                (height == 0 ? CLG_PAGE_LEAF : 0),
        .n_cells = GUINT16_TO_BE(level->n_cells),
        .first_cell_offset = GUINT16_TO_BE(level->last_cell),
        .last_child = GUINT32_TO_BE(last_child),
    };
    memcpy(level->page, &header, clg_page_header_size(height == 0));
    off_t offset = (off_t)(number - 1) * writer->page_size;
    if (offset != writer->batch_offset + (off_t)writer->batch_size || offset % BATCH_SIZE == 0) {
        write_batch(writer);
        writer->batch_offset = offset;
    }
    memcpy(writer->batch + writer->batch_size, level->page, writer->page_size);
    writer->batch_size += writer->page_size;
    level->n_cells = 0;
    level->last_cell = writer->page_size;
}

static void add_cell(ClgTreeWriter *writer, size_t height, const uint8_t *cell, size_t size);

/* The parent gets the number of a full page and the key that divides it from the next. That key is
 * a copy of the last rowid for a leaf with rowids; any other page gives up its last cell for it. */
static void retire_page(ClgTreeWriter *writer, size_t height)
{
    Level *level = &writer->levels[height];
    uint8_t divider[sizeof(uint32_t) + MAX_CELL_SIZE];
    uint8_t *key = divider + sizeof(uint32_t);
    uint32_t last_child = 0;
    size_t key_size;
    if (height == 0 && writer->tree.has_rowid) {
        key_size = put_varint(key, (uint64_t)writer->last_rowid);
    } else {
        size_t child_size = height > 0 ? sizeof last_child : 0;
        key_size = level->last_cell_size - child_size;
        memcpy(&last_child, level->page + level->last_cell, child_size);
        memcpy(key, level->page + level->last_cell + child_size, key_size);
        level->last_cell += level->last_cell_size;
        level->n_cells--;
    }
    uint32_t number = allocate_page(writer);
    write_page(writer, height, number, GUINT32_FROM_BE(last_child));
    memcpy(divider, &(uint32_t){GUINT32_TO_BE(number)}, sizeof number);
    add_cell(writer, height + 1, divider, sizeof number + key_size);
}

static void add_cell(ClgTreeWriter *writer, size_t height, const uint8_t *cell, size_t size)
{
    Level *level = &writer->levels[height];
    if (level->page == NULL)
        *level = (Level){.page = g_malloc0(writer->page_size), .last_cell = writer->page_size};
    size_t header_size = clg_page_header_size(height == 0);
    if (header_size + (level->n_cells + 1) * sizeof(uint16_t) + size > level->last_cell)
        retire_page(writer, height);
    level->last_cell -= size;
    level->last_cell_size = size;
    memcpy(level->page + level->last_cell, cell, size);
    uint16_t offset = GUINT16_TO_BE(level->last_cell);
    memcpy(level->page + header_size + level->n_cells++ * sizeof offset, &offset, sizeof offset);
}

void clg_tree_writer_add(ClgTreeWriter *writer, const int64_t *values)
{
    uint8_t cell[MAX_CELL_SIZE];
    add_cell(writer, 0, cell, encode_row(&writer->tree, values, cell));
    writer->last_rowid = values[0];
}

int clg_tree_writer_finish(ClgTreeWriter *writer)
{
    uint32_t number = 0;
    for (size_t height = 0; writer->levels[height].page != NULL; height++) {
        uint32_t last_child = number;
        bool root = writer->levels[height + 1].page == NULL;
        number = root ? writer->tree.root_page : allocate_page(writer);
        write_page(writer, height, number, last_child);
        g_free(writer->levels[height].page);
    }
    write_batch(writer);
    g_free(writer->batch);
    uint32_t n_pages = GUINT32_TO_BE(writer->n_pages);
    note_transfer(
        writer,
        pwrite(writer->tree.descriptor, &n_pages, sizeof n_pages, offsetof(ClgFileHeader, n_pages)),
        sizeof n_pages);
    int error = writer->error;
    g_free(writer);
    return error;
}
