#include "libtrace/analysis/graph/repeats.h"

enum { MOST_RANGES = 16, MOST_READS = 8 };

/* A range of a memory object, as a transfer left it. */
typedef struct {
    const ClgTransfer *transfer; /* NULL for no range */
    ClgIndex memory;
    uint32_t content; /* the last label in its run of transfers that looked alike */
    int64_t offset;
    int64_t bytes;
} Range;

typedef struct {
    Range *ranges; /* the last few; most objects need only one */
    uint8_t n_ranges;
    uint8_t next;
    bool is_output; /* the host has fetched something new from it */
} Object;

/* The last commands, plus one, to change a cell by other means than a write to a known range. */
typedef struct {
    ClgIndex surely;
    ClgIndex perhaps;
    ClgIndex written_through; /* the memory object of its last write, plus one */
} Cell;

typedef struct {
    Range reads[MOST_READS];
    uint32_t next;
    ClgIndex unseen_writer; /* the last command that may write unlisted memory, plus one */
} Process;

typedef struct {
    Range last_write;
    uint32_t n_proven;
    uint32_t n_refuted; /* looked alike, and were not */
} Site;

typedef struct {
    const ClgModel *model;
    const ClgStorage *storage;
    ClgRepeat *repeats;
    Object *objects;
    Cell *cells;
    Process *processes;
    Site *sites;

} Search;

static Site *site_of(const Search *search, ClgIndex command)
{
    return &search->sites[search->model->calls[search->model->commands[command].call].site];
}

static Process *process_of(const Search *search, ClgIndex command)
{
    return &search->processes[clg_queue_of_command(search->model, command)->process];
}

static bool is_read(const Search *search, const Range *range)
{
    return clg_command_shape(search->model, range->transfer->command)->kind == CLG_COMMAND_READ;
}

/* Whether the range may still be as its transfer left it. Sets a command that may have changed it.
 */
static bool may_be_intact(const Search *search, const Range *range, ClgIndex *suspect)
{
    ClgIndex since = range->transfer->command + 1;
    ClgIndex perhaps = process_of(search, since - 1)->unseen_writer;
    ClgCells cells = search->storage->cells[range->memory];
    for (uint32_t i = cells.first; i < cells.past; i++) {
        if (search->cells[i].surely > since)
            return false;
        perhaps = MAX(perhaps, search->cells[i].perhaps);
    }
    *suspect = perhaps > since ? perhaps - 1 : CLG_NONE;
    return true;
}

/* Notes `range` as a repeat of `earlier`, if both hold the same bytes as far as the trace shows. */
static bool compare(Search *search, Range *range, const Range *earlier, ClgRepeatKind kind)
{
    const ClgTransfer *transfer = range->transfer;
    ClgIndex suspect = CLG_NONE;
    if (earlier->transfer == NULL || earlier->bytes != range->bytes || transfer->glimpse == 0 ||
        earlier->transfer->glimpse != transfer->glimpse ||
        !may_be_intact(search, earlier, &suspect))
        return false;
    /* Small buffers that a kernel may write are mostly flags and sums, which the host resets. */
    if (suspect != CLG_NONE && (kind == CLG_REPEAT_ROUND_TRIP || range->bytes < CLG_SMALLEST_DATA))
        return false;
    Site *site = site_of(search, transfer->command);
    bool is_compared = range->content != 0 && earlier->content != 0;
    if (is_compared && range->content != earlier->content) {
        site->n_refuted++;
        return false;
    }
    /* A label that was handed on says nothing of the transfers on the way. Those of this site are
     * among its finding's doubts; another site's may have left other bytes. */
    is_compared &=
        earlier->transfer->content != 0 || site_of(search, earlier->transfer->command) == site;
    bool is_proven = is_compared || (kind == CLG_REPEAT_READ && suspect == CLG_NONE);
    site->n_proven += is_proven;
    range->content = MAX(range->content, earlier->content);
    search->repeats[transfer - search->model->transfers] =
        (ClgRepeat){earlier->transfer->command, suspect, (uint8_t)kind, is_proven};
    return true;
}

static bool is_on_same_device(const Search *search, const Range *a, const Range *b)
{
    const ClgQueue *first = clg_queue_of_command(search->model, a->transfer->command);
    const ClgQueue *second = clg_queue_of_command(search->model, b->transfer->command);
    return first->device == second->device && first->context == second->context;
}

static const Range *find_same_range(const Search *search, const Range *range)
{
    static const Range none;
    const Range *ranges = search->objects[range->memory].ranges;
    for (int i = 0; i < search->objects[range->memory].n_ranges; i++) {
        if (ranges[i].transfer != NULL && ranges[i].offset == range->offset)
            return &ranges[i];
    }
    return &none;
}

static bool is_still_known(const Search *search, const Range *range)
{
    return find_same_range(search, range)->transfer == range->transfer;
}

/* A few equal bytes, such as a flag that reads 0 and is set to 0, are no round trip. */
static bool find_round_trip(Search *search, Range *range)
{
    Process *process = process_of(search, range->transfer->command);
    for (uint32_t i = 1; range->bytes >= CLG_SMALLEST_DATA && i <= MOST_READS; i++) {
        Range *read = &process->reads[(process->next - i) % MOST_READS];
        if (read->transfer != NULL && is_on_same_device(search, read, range) &&
            is_still_known(search, read) && compare(search, range, read, CLG_REPEAT_ROUND_TRIP)) {
            read->transfer = NULL;
            return true;
        }
    }
    return false;
}

/* A new buffer that takes the place of the site's last one is as good as that one. */
static const Range *find_earlier_write(const Search *search, const Range *range)
{
    ClgIndex command = range->transfer->command;
    const Range *last = &site_of(search, command)->last_write;
    bool replaces = search->storage->first_user[range->memory] == command &&
                    last->transfer != NULL && last->offset == range->offset &&
                    search->storage->last_user[last->memory] < command &&
                    is_on_same_device(search, last, range) && is_still_known(search, last);
    return replaces ? last : find_same_range(search, range);
}

static void remember(Search *search, const Range *range)
{
    Object *object = &search->objects[range->memory];
    Range *slot = NULL;
    for (int i = 0; i < object->n_ranges; i++) {
        Range *old = &object->ranges[i];
        bool overlaps =
            old->offset - range->offset < range->bytes && range->offset - old->offset < old->bytes;
        if (old->transfer != NULL &&
            (is_read(search, range) ? old->offset == range->offset : overlaps))
            old->transfer = NULL;
        if (old->transfer == NULL)
            slot = old;
    }
    if (slot == NULL && object->n_ranges < MOST_RANGES) {
        object->ranges = g_renew(Range, object->ranges, object->n_ranges + 1U);
        slot = &object->ranges[object->n_ranges++];
    }
    *(slot != NULL ? slot : &object->ranges[object->next++ % MOST_RANGES]) = *range;
}

static void visit_read(Search *search, Range *range)
{
    if (!compare(search, range, find_same_range(search, range), CLG_REPEAT_READ))
        search->objects[range->memory].is_output = true;
    Process *process = process_of(search, range->transfer->command);
    process->reads[process->next++ % MOST_READS] = *range;
    remember(search, range);
}

static void visit_write(Search *search, Range *range)
{
    ClgIndex command = range->transfer->command;
    const Range *earlier = find_earlier_write(search, range);
    bool is_rewritten = earlier->transfer != NULL && !is_read(search, earlier);
    if (!is_rewritten || !compare(search, range, earlier, CLG_REPEAT_WRITE))
        find_round_trip(search, range);
    site_of(search, command)->last_write = *range;
    remember(search, range);
    ClgCells cells = search->storage->cells[range->memory];
    for (Cell *cell = &search->cells[cells.first]; cell < &search->cells[cells.past]; cell++) {
        if (cell->written_through != range->memory + 1)
            *cell = (Cell){command + 1, cell->perhaps, range->memory + 1};
    }
}

/* A kernel writes something. So it surely writes its only writable buffer; and if it has none, the
 * program's flags are wrong, and it may write any. */
static void visit_other(Search *search, ClgIndex command, const ClgUse *uses, uint32_t n_uses)
{
    ClgCommandKind kind = clg_command_shape(search->model, command)->kind;
    uint32_t n_written = 0;
    for (uint32_t i = 0; i < n_uses; i++)
        n_written += (uses[i].access & CLG_ACCESS_WRITE) != 0;
    for (uint32_t i = 0; i < n_uses; i++) {
        if (kind != CLG_COMMAND_KERNEL && (uses[i].access & CLG_ACCESS_READ))
            search->objects[uses[i].memory].is_output = true;
        if (!(uses[i].access & CLG_ACCESS_WRITE) && (kind != CLG_COMMAND_KERNEL || n_written > 0))
            continue;
        ClgCells cells = search->storage->cells[uses[i].memory];
        for (Cell *cell = &search->cells[cells.first]; cell < &search->cells[cells.past]; cell++)
            *(kind != CLG_COMMAND_KERNEL || n_written == 1 ? &cell->surely : &cell->perhaps) =
                command + 1;
    }
}

/* No range for a part of an image or a rectangle, nor for memory that the host changes in place. */
static Range describe_range(const Search *search, const ClgGraph *graph,
                            const ClgTransfer *transfer, ClgIndex memory)
{
    const ClgModel *model = search->model;
    int64_t bytes = clg_command_shape(model, transfer->command)->bytes;
    bool is_whole = (uint64_t)bytes == model->memories[memory].size;
    bool is_known = bytes > 0 && (transfer->offset >= 0 || is_whole) &&
                    model->commands[transfer->command].state != CLG_STATE_FAILED &&
                    !(graph->host_effects[transfer->command] & CLG_EFFECT_WRITES_IN_PLACE);
    return (Range){is_known ? transfer : NULL, memory, transfer->content, MAX(0, transfer->offset),
                   bytes};
}

static void visit_commands(Search *search, const ClgGraph *graph)
{
    const ClgModel *model = search->model;
    const ClgTransfer *next = model->transfers;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        bool has_transfer =
            next < model->transfers + model->n_transfers && next->command == command;
        const ClgTransfer *transfer = has_transfer ? next++ : NULL;
        const ClgShape *shape = clg_command_shape(model, command);
        bool is_opaque = clg_storage_is_opaque(search->storage, command);
        if (is_opaque || shape->reach == CLG_REACH_DEVICE)
            process_of(search, command)->unseen_writer = command + 1;
        uint32_t n_uses = 0;
        const ClgUse *uses = is_opaque ? NULL : clg_uses_of_command(model, command, &n_uses);
        Range range = {0};
        if (transfer != NULL && n_uses == 1)
            range = describe_range(search, graph, transfer, uses->memory);
        if (range.transfer == NULL)
            visit_other(search, command, uses, n_uses);
        else if (shape->kind == CLG_COMMAND_READ)
            visit_read(search, &range);
        else
            visit_write(search, &range);
    }
}

/* Drops what the trace as a whole speaks against. Returns whether anything is left. */
static bool drop_doubtful(Search *search)
{
    const ClgModel *model = search->model;
    bool any = false;
    for (ClgIndex i = 0; i < model->n_transfers; i++) {
        ClgRepeat *repeat = &search->repeats[i];
        if (repeat->kind == CLG_REPEAT_NONE)
            continue;
        const Site *site = site_of(search, model->transfers[i].command);
        uint32_t n_uses = 0;
        const ClgUse *use = clg_uses_of_command(model, repeat->earlier, &n_uses);
        if ((!repeat->is_proven && (site->n_proven == 0 || site->n_refuted > 0)) ||
            (repeat->suspect != CLG_NONE && search->objects[use->memory].is_output))
            repeat->kind = CLG_REPEAT_NONE;
        any |= repeat->kind != CLG_REPEAT_NONE;
    }
    return any;
}

ClgRepeat *clg_find_repeats(const ClgGraph *graph, const ClgStorage *storage)
{
    const ClgModel *model = graph->model;
    if (model->n_transfers < 2)
        return NULL;
    g_autofree ClgRepeat *repeats = g_new0(ClgRepeat, model->n_transfers);
    g_autofree Object *objects = g_new0(Object, model->n_memories + 1);
    g_autofree Cell *cells = g_new0(Cell, storage->n_cells + 1);
    g_autofree Process *processes = g_new0(Process, model->n_processes + 1);
    g_autofree Site *sites = g_new0(Site, model->n_sites + 1);
    Search search = {model, storage, repeats, objects, cells, processes, sites};
    visit_commands(&search, graph);
    for (ClgIndex i = 0; i < model->n_memories; i++)
        g_free(objects[i].ranges);
    return drop_doubtful(&search) ? g_steal_pointer(&repeats) : NULL;
}
