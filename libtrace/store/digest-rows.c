/* The bytes of a digest as rows of integers, which btree.h writes and reads without SQLite. */
#include "libtrace/store/store-private.h"

#include <unistd.h>

enum { N_COLUMNS = CLG_TREE_MAX_COLUMNS, ROW_SIZE = (N_COLUMNS - 1) * sizeof(int64_t) };

typedef struct {
    ClgTreeWriter *tree;
    int64_t row[N_COLUMNS];
    uint64_t size;
} Sink;

static void end_row(Sink *sink)
{
    sink->row[0]++;
    clg_tree_writer_add(sink->tree, sink->row);
    memset(sink->row + 1, 0, ROW_SIZE);
}

static void take_bytes(const void *bytes, size_t size, void *data)
{
    Sink *sink = data;
    for (size_t done = 0; done < size;) {
        size_t used = sink->size % ROW_SIZE;
        size_t count = MIN(size - done, ROW_SIZE - used);
        memcpy((char *)(sink->row + 1) + used, (const char *)bytes + done, count);
        done += count;
        sink->size += count;
        if (used + count == ROW_SIZE)
            end_row(sink);
    }
}

void clg_write_digest(ClgStoreWriter *writer, uint32_t root_page, const ClgModel *recorded,
                      const ClgSummary *summary, ClgTask *overview)
{
    Sink sink = {
        .tree = clg_tree_writer_new((ClgTree){writer->descriptor, root_page, true, N_COLUMNS})};
    uint64_t head = clg_digest_write(recorded, summary, overview, take_bytes, &sink);
    end_row(&sink);
    clg_store_writer_finish_tree(writer, sink.tree);
    g_autofree char *row = g_strdup_printf(
        "INSERT INTO stored_digest VALUES (1, '%s', %" G_GUINT64_FORMAT ", %" G_GUINT64_FORMAT ")",
        clg_digest_stamp, head, sink.size - head);
    clg_store_writer_connect(writer);
    clg_store_writer_execute(writer, row);
}

typedef struct {
    ClgByteSource source;
    ClgTree tree;
    uint32_t spans_page;
} Source;

typedef struct {
    uint64_t offset;
    size_t left;
    char *bytes;
} Request;

static bool give_bytes(const int64_t *row, void *data)
{
    Request *request = data;
    if (request->left == 0 || (uint64_t)row[0] != request->offset / ROW_SIZE + 1)
        return false;
    size_t skipped = request->offset % ROW_SIZE;
    size_t count = MIN(request->left, ROW_SIZE - skipped);
    memcpy(request->bytes, (const char *)(row + 1) + skipped, count);
    *request = (Request){request->offset + count, request->left - count, request->bytes + count};
    return true;
}

static bool read_bytes(ClgByteSource *source, uint64_t offset, size_t size, void *bytes)
{
    Request request = {offset, size, bytes};
    return clg_tree_read_some(((Source *)source)->tree, offset / ROW_SIZE + 1,
                              (offset + size - 1) / ROW_SIZE + 1, give_bytes, &request) &&
           request.left == 0;
}

static bool read_spans(ClgByteSource *source, uint64_t first, uint32_t count, ClgGap *gaps)
{
    const Source *own = (Source *)source;
    return clg_load_spans(own->tree.descriptor, own->spans_page, first, count, gaps);
}

static void clear_source(void *data)
{
    Source *source = data;
    close(source->tree.descriptor);
    g_free(source->source.path);
}

ClgArchive *clg_store_open_digest(sqlite3 *database, const char *path, int descriptor,
                                  uint64_t head_offset, uint64_t head_size)
{
    Source *source = g_atomic_rc_box_new(Source);
    *source = (Source){{read_bytes, read_spans, clear_source, g_strdup(path)},
                       {clg_copy_descriptor(descriptor),
                        clg_store_root_page(database, "stored_digest_words"), true, N_COLUMNS},
                       clg_store_root_page(database, "stored_spans")};
    ClgArchive *archive = clg_digest_open(&source->source, head_offset, head_size);
    clg_byte_source_unref(&source->source);
    return archive;
}
