/* Walks a tree in order. The file is untrusted, and SQLite may have rearranged it (VACUUM). */
#include "libtrace/store/btree.h"

#include <string.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 512,
    /* Zeroes behind each page let a cell be decoded first, and checked against the end once. */
    SLACK = 512,
};

typedef struct {
    ClgTree tree;
    uint32_t page_size;
    ClgTreeVisitor *visit;
    void *data;
    uint64_t first, last;
    int64_t *pages_left; /* a crafted file can repeat pages that hold no wanted row */
} Reader;

/* Reads at most eight bytes, which hold any id or size that is within the limits. */
static inline uint64_t take_varint(const uint8_t **at)
{
    uint64_t value = 0;
    for (int i = 0; i < 8; i++) {
        uint8_t byte = *(*at)++;
        value = value << 7 | (byte & 0x7fU);
        if (byte < 0x80)
            return value;
    }
    return INT64_MAX;
}

static inline uint32_t read_page_number(const uint8_t *at)
{
    uint32_t number;
    memcpy(&number, at, sizeof number);
    return GUINT32_FROM_BE(number);
}

static bool read_row(const Reader *reader, const uint8_t *at, const uint8_t *page_end)
{
    static const uint8_t sizes[] = {0, 1, 2, 3, 4, 6, 8};
    uint64_t record_size = take_varint(&at);
    uint64_t rowid = reader->tree.has_rowid ? take_varint(&at) : 0;
    if (rowid < reader->first || rowid > reader->last)
        return true;
    const uint8_t *record = at;
    unsigned count = record[0] - 1U;
    if (count > reader->tree.n_columns)
        return false;

    int64_t values[CLG_TREE_MAX_COLUMNS];
    at += 1 + count;
    for (unsigned i = 0; i < reader->tree.n_columns; i++) {
        uint8_t type = i < count ? record[1 + i] : 0;
        if (type == 0) {
            values[i] = CLG_TREE_NULL;
        } else if (type < G_N_ELEMENTS(sizes)) {
            int64_t bytes;
            memcpy(&bytes, at, sizeof bytes);
            values[i] = GINT64_FROM_BE(bytes) >> (64 - 8 * sizes[type]);
            at += sizes[type];
        } else if (type == 8 || type == 9) {
            values[i] = type - 8;
        } else {
            return false;
        }
    }
    if (reader->tree.has_rowid)
        values[0] = (int64_t)rowid;
    return at <= page_end && (uint64_t)(at - record) == record_size &&
           reader->visit(values, reader->data);
}

static bool read_page(const Reader *reader, uint32_t number, int depth)
{
    size_t size = reader->page_size;
    g_autofree uint8_t *page = g_malloc(size + SLACK);
    memset(page + size, 0, SLACK);
    if (depth == CLG_TREE_MAX_DEPTH || --*reader->pages_left < 0 || number < 2 ||
        pread(reader->tree.descriptor, page, size, (off_t)(number - 1) * (off_t)size) !=
            (ssize_t)size)
        return false;

    ClgPageHeader header;
    memcpy(&header, page, sizeof header);
    bool leaf = header.kind & CLG_PAGE_LEAF;
    bool has_rowid = reader->tree.has_rowid;
    size_t n_cells = GUINT16_FROM_BE(header.n_cells);
    const uint8_t *offsets = page + clg_page_header_size(leaf);
    if ((header.kind & ~CLG_PAGE_LEAF) !=
            (has_rowid ? CLG_PAGE_WITH_ROWID : CLG_PAGE_WITHOUT_ROWID) ||
        n_cells > (size - sizeof header) / 2 || (n_cells == 0 && depth > 0))
        return false;

    for (size_t i = 0; i < n_cells; i++) {
        size_t offset = (size_t)offsets[2 * i] << 8 | offsets[2 * i + 1];
        if (offset >= size)
            return false;
        const uint8_t *cell = page + offset;
        const uint8_t *key = cell + 4;
        uint64_t last_below = !leaf && has_rowid ? take_varint(&key) : reader->first;
        if (!leaf && last_below >= reader->first &&
            !read_page(reader, read_page_number(cell), depth + 1))
            return false;
        if (!leaf && last_below > reader->last)
            return true;
        /* Without rowids, the keys of inner pages are rows too. */
        if ((leaf || !has_rowid) && !read_row(reader, leaf ? cell : cell + 4, page + size))
            return false;
    }
    return leaf || read_page(reader, GUINT32_FROM_BE(header.last_child), depth + 1);
}

bool clg_tree_read_some(ClgTree tree, uint64_t first, uint64_t last, ClgTreeVisitor *visit,
                        void *data)
{
    ClgFileHeader header;
    if (pread(tree.descriptor, &header, sizeof header, 0) != sizeof header)
        return false;
    int64_t pages_left = lseek(tree.descriptor, 0, SEEK_END) / SMALLEST_PAGE;
    Reader reader = {tree, clg_file_page_size(&header), visit, data, first, last, &pages_left};
    return reader.page_size >= SMALLEST_PAGE && read_page(&reader, tree.root_page, 0);
}

bool clg_tree_read(ClgTree tree, ClgTreeVisitor *visit, void *data)
{
    return clg_tree_read_some(tree, 0, UINT64_MAX, visit, data);
}
