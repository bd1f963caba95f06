/* The host's side of reads and writes. Hashes end here: the model gets labels in their place. */
#include "libtrace/ingest/reader-private.h"

#include <stdlib.h>

typedef struct {
    uint64_t glimpse;
    uint64_t content;
} Hashes;

typedef struct {
    const ClgSource *source;
    Hashes *hashes; /* for each transfer */
    ClgIndex guess; /* the transfer after the last that was found */
} Matching;

static ClgIndex command_of(const ClgSource *source, const ClgRecordHead *record)
{
    ClgIndex call = clg_source_call(source, record->id);
    return call != CLG_NONE ? clg_call_command(source->reader->model, call) : CLG_NONE;
}

static void read_transfer(const ClgRecordHead *head, void *data)
{
    const ClgSource *source = data;
    ClgModel *model = source->reader->model;
    const ClgTransferRecord *record = (const ClgTransferRecord *)head;
    ClgIndex command = command_of(source, head);
    if (command == CLG_NONE || record->host_address > INT64_MAX ||
        record->host_bytes > CLG_MAX_TIME || record->host_memory > CLG_HOST_MEMORY_PINNED)
        return;
    ClgTransfer transfer = {
        .host_address = record->host_address,
        .host_bytes = record->host_bytes,
        .offset = record->offset >= 0 && record->offset <= CLG_MAX_TIME ? record->offset : -1,
        .command = command,
        .host_memory = (uint8_t)record->host_memory,
    };
    ClgCommandKind kind = clg_command_shape(model, command)->kind;
    if (kind == CLG_COMMAND_READ || kind == CLG_COMMAND_WRITE)
        CLG_MODEL_APPEND(model, transfers, transfer);
}

static int compare_transfers(const void *first, const void *second)
{
    const ClgTransfer *a = first;
    const ClgTransfer *b = second;
    return (a->command > b->command) - (a->command < b->command);
}

static void order_transfers(ClgModel *model)
{
    ClgTransfer *transfers = model->transfers;
    uint32_t kept = 1;
    while (kept < model->n_transfers && transfers[kept - 1].command < transfers[kept].command)
        kept++;
    if (kept == model->n_transfers)
        return;
    qsort(transfers, model->n_transfers, sizeof *transfers, compare_transfers);
    kept = 1;
    for (uint32_t i = 1; i < model->n_transfers; i++) {
        if (transfers[i].command != transfers[kept - 1].command)
            transfers[kept++] = transfers[i];
    }
    model->n_transfers = kept;
}

static void read_content(const ClgRecordHead *head, void *data)
{
    Matching *matching = data;
    const ClgModel *model = matching->source->reader->model;
    const ClgContentRecord *record = (const ClgContentRecord *)head;
    ClgIndex command = command_of(matching->source, head);
    const ClgTransfer *transfer = &model->transfers[matching->guess % model->n_transfers];
    if (transfer->command != command)
        transfer = clg_command_transfer(model, command);
    if (transfer == NULL || model->commands[command].state == CLG_STATE_FAILED)
        return;
    ClgIndex index = (ClgIndex)(transfer - model->transfers);
    /* A pause hides commands, so bytes that are equal across it prove nothing. */
    uint64_t odd =
        2 * (uint64_t)clg_reader_stretch(matching->source->reader,
                                         model->calls[model->commands[command].call].begin_ns) +
        1;
    matching->hashes[index] = (Hashes){record->glimpse * odd, record->content * odd};
    matching->guess = index + 1;
}

static uint32_t label_of(GHashTable *labels, uint64_t *hash)
{
    if (*hash == 0)
        return 0;
    uint32_t label = GPOINTER_TO_UINT(g_hash_table_lookup(labels, hash));
    if (label == 0) {
        label = g_hash_table_size(labels) + 1;
        g_hash_table_insert(labels, hash, GUINT_TO_POINTER(label));
    }
    return label;
}

void clg_read_transfers(ClgReader *reader)
{
    ClgModel *model = reader->model;
    for (guint i = 0; i < reader->sources->len; i++) {
        ClgSource *source = reader->sources->pdata[i];
        clg_spool_scan_visit(source->scan, CLG_KIND(TRANSFER), read_transfer, source);
    }
    if (model->n_transfers == 0)
        return;
    order_transfers(model);

    g_autofree Hashes *hashes = g_new0(Hashes, model->n_transfers);
    for (guint i = 0; i < reader->sources->len; i++) {
        Matching matching = {reader->sources->pdata[i], hashes, 0};
        clg_spool_scan_visit(matching.source->scan, CLG_KIND(CONTENT), read_content, &matching);
    }
    g_autoptr(GHashTable) labels = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < model->n_transfers; i++) {
        model->transfers[i].glimpse = label_of(labels, &hashes[i].glimpse);
        model->transfers[i].content = label_of(labels, &hashes[i].content);
    }
}
