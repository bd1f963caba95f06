/* Reads and writes whole tables of integers as pages of an SQLite file, without SQLite, which takes
 * several times as long for each row. Only a few tables are large enough to need this.
 * The format is fixed and public: https://www.sqlite.org/fileformat.html */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define CLG_TREE_NULL INT64_MIN

enum {
    /* With so many, a row never spills out of its page, even of the 512 bytes that VACUUM can
     * choose. A table without rowids has room for 11. */
    CLG_TREE_MAX_COLUMNS = 48,
    CLG_TREE_MAX_DEPTH = 20,
};

/* The start of the file. Numbers are big-endian. */
typedef struct {
    char magic[16];
    uint16_t page_size;    /* 1 stands for 65536 */
    uint8_t write_version; /* 2 with a write-ahead log */
    uint8_t other_1[9];
    uint32_t n_pages;
    uint8_t other_2[28];
    uint32_t user_version;
    uint32_t other_3;
    uint32_t application_id;
} ClgFileHeader;

static inline uint32_t clg_file_page_size(const ClgFileHeader *header)
{
    uint32_t size = GUINT16_FROM_BE(header->page_size);
    return size == 1 ? 65536 : size;
}

/* The start of a page; the offsets of its cells follow. A leaf has no `last_child`. */
typedef struct __attribute__((packed)) {
    uint8_t kind;
    uint16_t first_free_block;
    uint16_t n_cells;
    uint16_t first_cell_offset;
    uint8_t fragmented_bytes;
    uint32_t last_child;
} ClgPageHeader;

enum {
    CLG_PAGE_WITHOUT_ROWID = 2,
    CLG_PAGE_WITH_ROWID = 5,
    CLG_PAGE_LEAF = 8, /* a bit, added to one of the above */
};

static inline size_t clg_page_header_size(bool leaf)
{
    return leaf ? offsetof(ClgPageHeader, last_child) : sizeof(ClgPageHeader);
}

typedef struct {
    int descriptor;
    uint32_t root_page;
    bool has_rowid; /* then the first column is the INTEGER PRIMARY KEY */
    unsigned n_columns;
} ClgTree;

typedef struct ClgTreeWriter ClgTreeWriter;

/* Fills an empty table of a file that SQLite has closed. Rows must come in the order of the
 * primary key. `clg_tree_writer_finish` frees the writer, and returns 0 or the first errno. */
ClgTreeWriter *clg_tree_writer_new(ClgTree tree);
void clg_tree_writer_add(ClgTreeWriter *writer, const int64_t *values);
int clg_tree_writer_finish(ClgTreeWriter *writer);

/* Returns false to stop. A crafted file can repeat pages without end, so this must refuse a row
 * whose key is not above the last one. */
typedef bool ClgTreeVisitor(const int64_t *values, void *data);

/* Returns false if stopped, or if the table is malformed or holds anything but integers. */
bool clg_tree_read(ClgTree tree, ClgTreeVisitor *visit, void *data);

/* The same for the rows with an id from `first` to `last`, of a table that has rowids. */
bool clg_tree_read_some(ClgTree tree, uint64_t first, uint64_t last, ClgTreeVisitor *visit,
                        void *data);
