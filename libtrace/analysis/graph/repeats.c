#include "libtrace/analysis/graph/repeats.h"

/* A smaller transfer may hold flags or sums, whose bytes are often equal by chance. */
#define SMALLEST_DATA 4096

enum { MOST_RANGES = 16, MOST_READS = 8 };

/* A range of a memory object, as a transfer left it. */
typedef struct {
    const ClgTransfer *transfer; /* NULL for no range */
    ClgIndex memory;
    uint32_t content; /* its content label, or that of the last transfer that it repeats */
    int64_t offset;
    int64_t bytes;
    bool is_placed; /* false if the offset is unknown, or the host changes the bytes in place */
} Range;

typedef struct {
    Range *ranges; /* the last few; most objects need only one */
    uint8_t n_ranges;
    uint8_t next;
    bool is_output;         /* the host has fetched something new from it */
    int64_t forgotten_from; /* the first and last offset of ranges that there was no room for */
    int64_t forgotten_to;
    bool has_forgotten;
    ClgIndex last_transfer; /* the command, plus one */
} Object;

/* The last commands, plus one, to change a cell by other means than a write to a known range. */
typedef struct {
    ClgIndex surely;
    ClgIndex perhaps;
    /* The memory object, plus one, of all transfers since `surely`; CLG_NONE if there are
     * several. */
    ClgIndex known_through;
} Cell;

typedef struct {
    Range reads[MOST_READS];
    uint32_t next;
    ClgIndex unseen_writer;  /* the last command that may write unlisted memory, plus one */
    uint32_t newest_glimpse; /* the largest label so far */
    bool lacks_glimpses;     /* of some transfer so far */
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
    uint8_t *forgotten_reads; /* a bit for the glimpse of each */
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

/* Whether a memory object may still be as a command left it. Sets one that may have changed it. */
static bool may_be_intact(const Search *search, ClgIndex memory, ClgIndex command,
                          ClgIndex *suspect)
{
    ClgIndex since = command + 1;
    ClgIndex perhaps = process_of(search, command)->unseen_writer;
    ClgCells cells = search->storage->cells[memory];
    for (uint32_t i = cells.first; i < cells.past; i++) {
        if (search->cells[i].surely > since)
            return false;
        perhaps = MAX(perhaps, search->cells[i].perhaps);
    }
    *suspect = perhaps > since ? perhaps - 1 : CLG_NONE;
    return true;
}

static ClgRepeat *repeat_of(const Search *search, const Range *range)
{
    return &search->repeats[range->transfer - search->model->transfers];
}

static uint8_t doubt_about(ClgRepeatKind kind)
{
    return kind == CLG_REPEAT_ROUND_TRIP ? CLG_MAY_RETURN : CLG_MAY_REPEAT;
}

static bool are_known_to_differ(const ClgTransfer *a, const ClgTransfer *b)
{
    return a->glimpse != 0 && b->glimpse != 0 && a->glimpse != b->glimpse;
}

/* Notes `range` as a repeat of `earlier`, if both hold the same bytes as far as the trace shows. */
static bool compare(Search *search, Range *range, const Range *earlier, ClgRepeatKind kind)
{
    const ClgTransfer *transfer = range->transfer;
    ClgIndex suspect = CLG_NONE;
    if (earlier->transfer == NULL || earlier->bytes != range->bytes ||
        are_known_to_differ(transfer, earlier->transfer) ||
        !may_be_intact(search, earlier->memory, earlier->transfer->command, &suspect))
        return false;
    /* Small buffers that a kernel may write are mostly flags and sums, which the host resets. */
    if (suspect != CLG_NONE && (kind == CLG_REPEAT_ROUND_TRIP || range->bytes < SMALLEST_DATA))
        return false;
    Site *site = site_of(search, transfer->command);
    bool is_compared = range->content != 0 && earlier->content != 0;
    if (is_compared && range->content != earlier->content) {
        site->n_refuted++;
        return false;
    }
    if (transfer->glimpse == 0 || earlier->transfer->glimpse == 0 || !range->is_placed ||
        !earlier->is_placed) {
        repeat_of(search, range)->doubts |= doubt_about(kind);
        return false;
    }
    /* An earlier transfer that was not compared only inherited its label. If it is of this site,
     * the finding's condition covers it. One of another site may have left other bytes, so it
     * proves nothing. */
    is_compared &=
        earlier->transfer->content != 0 || site_of(search, earlier->transfer->command) == site;
    bool is_proven = is_compared || (kind == CLG_REPEAT_READ && suspect == CLG_NONE);
    site->n_proven += is_proven;
    range->content = MAX(range->content, earlier->content);
    *repeat_of(search, range) =
        (ClgRepeat){earlier->transfer->command, suspect, (uint8_t)kind, is_proven, 0};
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

static bool may_be_forgotten(const Search *search, const Range *range)
{
    const Object *object = &search->objects[range->memory];
    return object->has_forgotten && range->offset >= object->forgotten_from &&
           range->offset <= object->forgotten_to &&
           find_same_range(search, range)->transfer == NULL;
}

static bool is_still_known(const Search *search, const Range *range)
{
    return find_same_range(search, range)->transfer == range->transfer;
}

/* Maps a label to a bit. A collision only raises a needless doubt. There are at most two labels for
 * each transfer. */
static ClgIndex bit_of_glimpse(const Search *search, const Range *range)
{
    return range->transfer->glimpse % (2 * search->model->n_transfers + 1);
}

/* A few equal bytes, such as a flag that reads 0 and is set to 0, are no round trip. */
static bool find_round_trip(Search *search, Range *range)
{
    Process *process = process_of(search, range->transfer->command);
    for (uint32_t i = 1; range->bytes >= SMALLEST_DATA && i <= MOST_READS; i++) {
        Range *read = &process->reads[(process->next - i) % MOST_READS];
        if (read->transfer == NULL || are_known_to_differ(read->transfer, range->transfer) ||
            !is_on_same_device(search, read, range))
            continue;
        read->is_placed &= !may_be_forgotten(search, read);
        if ((!read->is_placed || is_still_known(search, read)) &&
            compare(search, range, read, CLG_REPEAT_ROUND_TRIP)) {
            read->transfer = NULL;
            return true;
        }
    }
    if (range->bytes >= SMALLEST_DATA &&
        clg_bit_is_set(search->forgotten_reads, bit_of_glimpse(search, range)))
        repeat_of(search, range)->doubts |= CLG_MAY_RETURN;
    return false;
}

/* A write to a new buffer is compared with the site's last write, if that one's buffer is no longer
 * used. */
static const Range *find_earlier_write(const Search *search, const Range *range)
{
    ClgIndex command = range->transfer->command;
    const Range *last = &site_of(search, command)->last_write;
    bool replaces = search->storage->first_user[range->memory] == command &&
                    last->transfer != NULL && last->offset == range->offset &&
                    search->storage->last_user[last->memory] < command &&
                    is_on_same_device(search, last, range) &&
                    (!last->is_placed || is_still_known(search, last));
    return replaces ? last : find_same_range(search, range);
}

static void forget(Object *object, int64_t from, int64_t to)
{
    object->forgotten_from = object->has_forgotten ? MIN(object->forgotten_from, from) : from;
    object->forgotten_to = MAX(object->forgotten_to, to);
    object->has_forgotten = true;
}

/* The read takes the place of the oldest, whose data might still come back. */
static void remember_read(Search *search, const Range *range)
{
    Process *process = process_of(search, range->transfer->command);
    Range *slot = &process->reads[process->next++ % MOST_READS];
    ClgIndex suspect = CLG_NONE;
    if (slot->transfer != NULL && slot->bytes >= SMALLEST_DATA &&
        may_be_intact(search, slot->memory, slot->transfer->command, &suspect) &&
        suspect == CLG_NONE)
        clg_bit_set(search->forgotten_reads, bit_of_glimpse(search, slot));
    *slot = *range;
    ClgCells cells = search->storage->cells[range->memory];
    for (Cell *cell = &search->cells[cells.first]; cell < &search->cells[cells.past]; cell++) {
        bool is_alone = cell->known_through == 0 || cell->known_through == range->memory + 1;
        cell->known_through = is_alone ? range->memory + 1 : CLG_NONE;
    }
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
    if (slot == NULL) {
        slot = &object->ranges[object->next++ % MOST_RANGES];
        forget(object, slot->offset, slot->offset);
    }
    *slot = *range;
}

static void visit_read(Search *search, Range *range)
{
    if (!compare(search, range, find_same_range(search, range), CLG_REPEAT_READ))
        search->objects[range->memory].is_output = true;
    remember_read(search, range);
    remember(search, range);
}

/* A write makes the known ranges of all other objects on the same storage invalid. */
static void note_write(Search *search, const Range *range)
{
    ClgIndex command = range->transfer->command;
    site_of(search, command)->last_write = *range;
    ClgCells cells = search->storage->cells[range->memory];
    for (Cell *cell = &search->cells[cells.first]; cell < &search->cells[cells.past]; cell++) {
        if (cell->known_through != range->memory + 1)
            *cell = (Cell){command + 1, cell->perhaps, range->memory + 1};
    }
}

static void visit_write(Search *search, Range *range)
{
    const Range *earlier = find_earlier_write(search, range);
    bool is_rewritten = earlier->transfer != NULL && !is_read(search, earlier);
    if (!is_rewritten || !compare(search, range, earlier, CLG_REPEAT_WRITE))
        find_round_trip(search, range);
    remember(search, range);
    note_write(search, range);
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

/* The range is not known for a part of an image, for a rectangle, or for memory that the host
 * changes in place. */
static Range describe_range(const Search *search, const ClgGraph *graph,
                            const ClgTransfer *transfer, ClgIndex memory)
{
    const ClgModel *model = search->model;
    int64_t bytes = clg_command_shape(model, transfer->command)->bytes;
    if (bytes == 0 || model->commands[transfer->command].state == CLG_STATE_FAILED)
        return (Range){0};
    bool is_whole = (uint64_t)bytes == model->memories[memory].size;
    bool is_placed = bytes > 0 && (transfer->offset >= 0 || is_whole) &&
                     !(graph->host_effects[transfer->command] & CLG_EFFECT_WRITES_IN_PLACE);
    return (Range){transfer, memory, transfer->content, MAX(0, transfer->offset), bytes, is_placed};
}

/* Labels are handed out in order, so one above all earlier ones stands for new bytes. */
static bool note_glimpse(Search *search, const ClgTransfer *transfer)
{
    Process *process = process_of(search, transfer->command);
    bool is_new = transfer->glimpse > process->newest_glimpse && !process->lacks_glimpses;
    process->newest_glimpse = MAX(process->newest_glimpse, transfer->glimpse);
    process->lacks_glimpses |= transfer->glimpse == 0;
    return is_new;
}

/* Whether the transfer may repeat one that the object's ranges do not show. */
static bool may_repeat_unseen(const Search *search, const Range *range)
{
    const Object *object = &search->objects[range->memory];
    ClgIndex command = range->transfer->command;
    if (object->last_transfer == 0)
        return !range->is_placed && search->storage->first_user[range->memory] == command &&
               site_of(search, command)->last_write.transfer != NULL;
    ClgIndex suspect = CLG_NONE;
    return (!range->is_placed || may_be_forgotten(search, range)) &&
           may_be_intact(search, range->memory, object->last_transfer - 1, &suspect);
}

/* A transfer with no known range can only raise doubts. Such a write may have hit any of the
 * object's known ranges. */
static void visit_unplaced(Search *search, Range *range)
{
    Object *object = &search->objects[range->memory];
    if (is_read(search, range)) {
        object->is_output = true;
        remember_read(search, range);
    } else {
        find_round_trip(search, range);
        note_write(search, range);
        object->n_ranges = 0;
    }
    forget(object, 0, INT64_MAX);
}

static void visit_transfer(Search *search, Range *range)
{
    if (!note_glimpse(search, range->transfer) && may_repeat_unseen(search, range))
        repeat_of(search, range)->doubts |= CLG_MAY_REPEAT;
    search->objects[range->memory].last_transfer = range->transfer->command + 1;
    if (!range->is_placed)
        visit_unplaced(search, range);
    else if (is_read(search, range))
        visit_read(search, range);
    else
        visit_write(search, range);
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
        else if (transfer != NULL && !note_glimpse(search, transfer) && transfer > model->transfers)
            search->repeats[transfer - model->transfers].doubts = CLG_MAY_REPEAT | CLG_MAY_RETURN;
        if (range.transfer == NULL)
            visit_other(search, command, uses, n_uses);
        else
            visit_transfer(search, &range);
    }
}

/* Drops the repeats that the trace as a whole speaks against, and keeps as doubts those that rest
 * on a few bytes alone. Returns whether anything is left. */
static bool drop_doubtful(Search *search)
{
    const ClgModel *model = search->model;
    bool any = false;
    for (ClgIndex i = 0; i < model->n_transfers; i++) {
        ClgRepeat *repeat = &search->repeats[i];
        any |= repeat->doubts != 0;
        if (repeat->kind == CLG_REPEAT_NONE)
            continue;
        const Site *site = site_of(search, model->transfers[i].command);
        uint32_t n_uses = 0;
        const ClgUse *use = clg_uses_of_command(model, repeat->earlier, &n_uses);
        if (repeat->suspect != CLG_NONE && search->objects[use->memory].is_output) {
            repeat->kind = CLG_REPEAT_NONE;
            continue;
        }
        if (!repeat->is_proven && (site->n_proven == 0 || site->n_refuted > 0))
            *repeat = (ClgRepeat){.doubts = doubt_about(repeat->kind)};
        any = true;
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
    g_autofree uint8_t *forgotten_reads = clg_bits_new(2 * model->n_transfers + 1);
    Search search = {model, storage, repeats, objects, cells, processes, sites, forgotten_reads};
    visit_commands(&search, graph);
    for (ClgIndex i = 0; i < model->n_memories; i++)
        g_free(objects[i].ranges);
    return drop_doubtful(&search) ? g_steal_pointer(&repeats) : NULL;
}
