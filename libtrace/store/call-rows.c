/* Calls with their commands, transfers and links, as rows of stored_calls and stored_links, and
 * back. */
#include "libtrace/store/store-private.h"

/* The columns of stored_calls, in the order of tables.sql. One that a file lacks is read as NULL,
 * and one that only the file has is passed over. */
#define COLUMNS(X)                                                                                 \
    X(AT_ID, "id")                                                                                 \
    X(AT_BEGIN, "begin_ns")                                                                        \
    X(AT_DURATION, "duration_ns")                                                                  \
    X(AT_SITE, "site_id")                                                                          \
    X(AT_OBJECT, "object")                                                                         \
    X(AT_SHAPE, "shape_id")                                                                        \
    X(AT_USE_SET, "use_set_id")                                                                    \
    X(AT_STATE, "state")                                                                           \
    X(AT_TO_QUEUED, "to_queued_ns")                                                                \
    X(AT_TO_SUBMIT, "to_submit_ns")                                                                \
    X(AT_TO_START, "to_start_ns")                                                                  \
    X(AT_RUN, "run_ns")                                                                            \
    X(AT_HOST_ADDRESS, "host_address")                                                             \
    X(AT_OFFSET, "offset")                                                                         \
    X(AT_HOST_MEMORY, "host_memory")                                                               \
    X(AT_GLIMPSE, "glimpse")                                                                       \
    X(AT_CONTENT, "content")                                                                       \
    X(AT_HOST_BYTES, "host_bytes")

#define CONSTANT(constant, name) constant,
#define NAME(constant, name) name,
enum { COLUMNS(CONSTANT) N_COLUMNS };
static const char *const column_names[] = {COLUMNS(NAME)};

G_STATIC_ASSERT((int)N_COLUMNS <= CLG_TREE_MAX_COLUMNS);

static int64_t difference(ClgTime later, ClgTime earlier)
{
    return later == CLG_NO_TIME || earlier == CLG_NO_TIME ? CLG_TREE_NULL : later - earlier;
}

static int64_t null_if_zero(int64_t value)
{
    return value == 0 ? CLG_TREE_NULL : value;
}

static void encode_call(const ClgModel *model, ClgIndex index, int64_t *row)
{
    const ClgCall *call = &model->calls[index];
    row[AT_ID] = clg_id_of(index);
    row[AT_BEGIN] = call->begin_ns;
    row[AT_DURATION] = difference(call->end_ns, call->begin_ns);
    row[AT_SITE] = clg_id_of(call->site);
    for (int column = AT_SHAPE; column < N_COLUMNS; column++)
        row[column] = CLG_TREE_NULL;
    if (clg_call_command(model, index) == CLG_NONE) {
        row[AT_OBJECT] = call->object == CLG_NONE ? CLG_TREE_NULL : call->object;
        return;
    }
    const ClgCommand *command = &model->commands[call->object];
    row[AT_OBJECT] = command->error;
    row[AT_SHAPE] = clg_id_of(command->shape);
    row[AT_USE_SET] = clg_id_of(command->use_set);
    row[AT_STATE] = command->state;
    row[AT_TO_QUEUED] = difference(command->queued_ns, call->begin_ns);
    row[AT_TO_SUBMIT] = difference(command->submit_ns, call->begin_ns);
    row[AT_TO_START] = difference(command->start_ns, call->begin_ns);
    row[AT_RUN] = difference(command->end_ns, command->start_ns);
}

static void encode_transfer(const ClgModel *model, const ClgTransfer *transfer, int64_t *row)
{
    bool is_padded =
        (int64_t)transfer->host_bytes != clg_command_shape(model, transfer->command)->bytes;
    row[AT_HOST_ADDRESS] = (int64_t)transfer->host_address;
    row[AT_OFFSET] = transfer->offset;
    row[AT_HOST_MEMORY] = transfer->host_memory;
    row[AT_GLIMPSE] = null_if_zero(transfer->glimpse);
    row[AT_CONTENT] = null_if_zero(transfer->content);
    row[AT_HOST_BYTES] = is_padded ? (int64_t)transfer->host_bytes : CLG_TREE_NULL;
}

void clg_write_calls(ClgStoreWriter *writer, uint32_t root_page, const ClgModel *model)
{
    if (writer->error != NULL)
        return;
    ClgTreeWriter *tree =
        clg_tree_writer_new((ClgTree){writer->descriptor, root_page, true, N_COLUMNS});
    ClgIndex transfer = 0;
    for (ClgIndex index = 0; index < model->n_calls; index++) {
        if (index % CLG_ROWS_PER_REPORT == 0 &&
            !clg_store_writer_report(writer, "Saving", (double)index / model->n_calls))
            break;
        int64_t row[N_COLUMNS];
        encode_call(model, index, row);
        if (transfer < model->n_transfers &&
            model->commands[model->transfers[transfer].command].call == index)
            encode_transfer(model, &model->transfers[transfer++], row);
        clg_tree_writer_add(tree, row);
    }
    clg_store_writer_finish_tree(writer, tree);
}

void clg_write_links(ClgStoreWriter *writer, uint32_t root_page, const ClgModel *model)
{
    if (writer->error != NULL)
        return;
    ClgTreeWriter *tree = clg_tree_writer_new((ClgTree){writer->descriptor, root_page, false, 2});
    for (ClgIndex index = 0; index < model->n_links; index++) {
        const ClgLink *link = &model->links[index];
        clg_tree_writer_add(tree,
                            (int64_t[]){clg_id_of(link->call), (int64_t)link->source - link->call});
    }
    clg_store_writer_finish_tree(writer, tree);
}

typedef struct {
    ClgModel *model;
    int64_t expected;
    int64_t next_id;
    bool is_part;
    const ClgProgress *progress;
    bool cancelled;
    int place_in_file[N_COLUMNS]; /* of each column; -1 if the file lacks it */
} CallLoader;

/* Each of these clears `*fits` if the value does not fit. */

static inline int64_t within(int64_t value, int64_t least, int64_t most, bool *fits)
{
    *fits &= value >= least && value <= most;
    return CLAMP(value, least, most);
}

static inline ClgIndex index_of(int64_t id, bool *fits)
{
    return id == CLG_TREE_NULL ? CLG_NONE : (ClgIndex)within(id, 1, UINT32_MAX, fits) - 1;
}

static inline ClgTime time_after(ClgTime earlier, int64_t ns, bool *fits)
{
    if (ns == CLG_TREE_NULL || earlier == CLG_NO_TIME)
        return CLG_NO_TIME;
    return earlier + within(ns, -CLG_MAX_TIME, CLG_MAX_TIME, fits);
}

static inline int64_t zero_or_up_to(int64_t value, int64_t most, bool *fits)
{
    return value == CLG_TREE_NULL ? 0 : within(value, 0, most, fits);
}

/* `host_bytes` stays CLG_TREE_NULL where it equals the shape's bytes, until the shapes are loaded.
 */
static void decode_transfer(ClgModel *model, const int64_t *row, ClgIndex command, bool *fits)
{
    ClgTransfer transfer = {
        .host_address = (uint64_t)row[AT_HOST_ADDRESS],
        .host_bytes = (uint64_t)row[AT_HOST_BYTES],
        .offset = row[AT_OFFSET],
        .command = command,
        .content = (uint32_t)zero_or_up_to(row[AT_CONTENT], UINT32_MAX, fits),
        .glimpse = (uint32_t)zero_or_up_to(row[AT_GLIMPSE], UINT32_MAX, fits),
        .host_memory = (uint8_t)zero_or_up_to(row[AT_HOST_MEMORY], UINT8_MAX, fits),
    };
    CLG_MODEL_APPEND(model, transfers, transfer);
}

static bool decode_call(const int64_t *row, void *data)
{
    CallLoader *loader = data;
    ClgModel *model = loader->model;
    if (model->n_calls % CLG_ROWS_PER_REPORT == 0 && model->n_calls < loader->expected)
        loader->cancelled = !clg_progress_update(loader->progress, "Loading",
                                                 model->n_calls / (double)loader->expected);
    bool fits =
        row[AT_ID] == loader->next_id++ && model->n_calls < loader->expected && !loader->cancelled;
    ClgCall call = {.begin_ns = within(row[AT_BEGIN], 0, CLG_MAX_TIME, &fits), .object = CLG_NONE};
    call.end_ns = time_after(call.begin_ns, row[AT_DURATION], &fits);
    call.site = index_of(row[AT_SITE], &fits);
    if (row[AT_SHAPE] != CLG_TREE_NULL) {
        ClgCommand command = {.call = model->n_calls};
        command.error = (int16_t)within(row[AT_OBJECT], INT16_MIN, INT16_MAX, &fits);
        command.shape = index_of(row[AT_SHAPE], &fits);
        command.use_set = index_of(row[AT_USE_SET], &fits);
        command.state = (uint8_t)within(row[AT_STATE], 0, UINT8_MAX, &fits);
        command.queued_ns = time_after(call.begin_ns, row[AT_TO_QUEUED], &fits);
        command.submit_ns = time_after(call.begin_ns, row[AT_TO_SUBMIT], &fits);
        command.start_ns = time_after(call.begin_ns, row[AT_TO_START], &fits);
        command.end_ns = time_after(command.start_ns, row[AT_RUN], &fits);
        call.object = CLG_MODEL_APPEND(model, commands, command);
        if (row[AT_HOST_ADDRESS] != CLG_TREE_NULL)
            decode_transfer(model, row, call.object, &fits);
    } else if (row[AT_OBJECT] != CLG_TREE_NULL) {
        call.object = (ClgIndex)within(row[AT_OBJECT], 0, UINT32_MAX, &fits);
    }
    if (fits && loader->is_part) {
        model->whole_calls = clg_model_grow(model->whole_calls, model->n_calls, sizeof(ClgIndex));
        model->whole_calls[model->n_calls] = (ClgIndex)row[AT_ID] - 1;
    }
    if (fits)
        CLG_MODEL_APPEND(model, calls, call);
    return fits;
}

static bool decode_rearranged_call(const int64_t *stored, void *data)
{
    const CallLoader *loader = data;
    int64_t row[N_COLUMNS];
    for (int column = 0; column < N_COLUMNS; column++) {
        int place = loader->place_in_file[column];
        row[column] = place < 0 ? CLG_TREE_NULL : stored[place];
    }
    return decode_call(row, data);
}

/* Fills `place_in_file`, and returns the decoder for such rows. */
static ClgTreeVisitor *match_columns(CallLoader *loader, ClgTree tree, char **columns)
{
    bool in_place = true;
    for (int column = 0; column < N_COLUMNS; column++) {
        int place = (int)tree.n_columns - 1;
        while (place >= 0 && strcmp(columns[place], column_names[column]) != 0)
            place--;
        loader->place_in_file[column] = place;
        in_place &= place == column;
    }
    return in_place ? decode_call : decode_rearranged_call;
}

bool clg_load_calls(ClgModel *model, ClgTree tree, char **columns, int64_t expected,
                    const GArray *blocks, const ClgProgress *progress, bool *cancelled)
{
    CallLoader loader = {model, expected, 1, blocks != NULL, progress, false, {0}};
    ClgTreeVisitor *decode = match_columns(&loader, tree, columns);
    bool whole = blocks != NULL || clg_tree_read(tree, decode, &loader);
    for (guint i = 0; blocks != NULL && i < blocks->len && whole; i++) {
        uint64_t before = (uint64_t)g_array_index(blocks, ClgIndex, i) * CLG_CALLS_PER_BLOCK;
        loader.next_id = (int64_t)before + 1;
        whole = clg_tree_read_some(tree, before + 1, before + CLG_CALLS_PER_BLOCK, decode, &loader);
    }
    *cancelled = loader.cancelled;
    return whole;
}

bool clg_load_some_calls(ClgModel *model, ClgTree tree, char **columns, ClgIndex first,
                         ClgIndex past)
{
    CallLoader loader = {.model = model, .expected = past - first, .next_id = first + 1};
    ClgTreeVisitor *decode = match_columns(&loader, tree, columns);
    return clg_tree_read_some(tree, first + 1, past, decode, &loader) &&
           model->n_calls == past - first;
}

ClgIndex clg_loaded_call(const ClgModel *model, ClgIndex stored)
{
    if (model->whole_calls == NULL || stored == CLG_NONE)
        return stored;
    /* Whole blocks are loaded, so a call keeps its place in its block. */
    uint32_t first = 0;
    for (uint32_t past = (model->n_calls - 1) / CLG_CALLS_PER_BLOCK + 1; first + 1 < past;) {
        uint32_t middle = first + (past - first) / 2;
        *(model->whole_calls[(size_t)middle * CLG_CALLS_PER_BLOCK] <= stored ? &first : &past) =
            middle;
    }
    ClgIndex call = first * CLG_CALLS_PER_BLOCK + stored % CLG_CALLS_PER_BLOCK;
    return call < model->n_calls && model->whole_calls[call] == stored ? call : CLG_NONE;
}

/* A failure, or a command whose end is unknown, bears on any later window of time. Under --sampled
 * and --host-only, a window's own commands tell as much. */
static bool reaches_to_end(const ClgModel *model, ClgIndex call, ClgIndex index)
{
    const ClgSite *site = clg_call_site(model, call);
    if (site->result != 0 || index == CLG_NONE)
        return site->result != 0;
    const ClgCommand *command = &model->commands[index];
    if (command->state == CLG_STATE_NOT_SAMPLED ||
        (command->state == CLG_STATE_UNTIMED &&
         model->processes[model->threads[site->thread].process].host_only))
        return false;
    return command->state == CLG_STATE_FAILED || clg_need_unmet_by(model, command) != CLG_N_NEEDS;
}

static void put_block(ClgInsertion *row, ClgIndex block, const void *data)
{
    const ClgModel *model = data;
    ClgIndex first = block * CLG_CALLS_PER_BLOCK;
    ClgTime reach_ns = 0;
    for (ClgIndex call = first; call < MIN(model->n_calls, first + CLG_CALLS_PER_BLOCK); call++) {
        ClgIndex command = clg_call_command(model, call);
        reach_ns = MAX(reach_ns, clg_call_end(model, call));
        if (command != CLG_NONE)
            reach_ns = MAX(reach_ns, model->commands[command].end_ns);
        if (reaches_to_end(model, call, command))
            reach_ns = model->end_ns;
    }
    clg_insertion_put(row, model->calls[first].begin_ns);
    clg_insertion_put(row, reach_ns);
}

void clg_write_call_blocks(ClgStoreWriter *writer, const ClgModel *model)
{
    clg_store_writer_insert(writer, "call_blocks", "begin_ns, reach_ns",
                            (model->n_calls + CLG_CALLS_PER_BLOCK - 1) / CLG_CALLS_PER_BLOCK,
                            put_block, model);
}

void clg_complete_transfers(ClgModel *model)
{
    for (ClgIndex i = 0; i < model->n_transfers; i++) {
        ClgTransfer *transfer = &model->transfers[i];
        ClgIndex shape = model->commands[transfer->command].shape;
        if ((int64_t)transfer->host_bytes == CLG_TREE_NULL && shape < model->n_shapes)
            transfer->host_bytes = (uint64_t)model->shapes[shape].bytes;
    }
}

typedef struct {
    ClgModel *model;
    ClgLink last; /* as stored */
    uint32_t count;
} LinkLoader;

static bool decode_link(const int64_t *row, void *data)
{
    LinkLoader *loader = data;
    bool fits = loader->count < CLG_MAX_CALLS;
    ClgLink link = {.call = index_of(row[0], &fits)};
    int64_t source = link.call + within(row[1], INT32_MIN, INT32_MAX, &fits);
    link.source = (ClgIndex)within(source, 0, UINT32_MAX, &fits);
    ClgLink last = loader->last;
    if (loader->count++ > 0)
        fits &= link.call > last.call || (link.call == last.call && link.source > last.source);
    loader->last = link;
    ClgModel *model = loader->model;
    if (model->whole_calls != NULL) {
        if (link.call < model->whole_calls[0] || link.call > model->whole_calls[model->n_calls - 1])
            return fits;
        link = (ClgLink){clg_loaded_call(model, link.call), clg_loaded_call(model, link.source)};
        if (link.call == CLG_NONE || link.source == CLG_NONE)
            return fits;
    }
    if (fits)
        CLG_MODEL_APPEND(model, links, link);
    return fits;
}

bool clg_load_links(ClgModel *model, ClgTree tree)
{
    return clg_tree_read(tree, decode_link, &(LinkLoader){.model = model});
}
