#include "libtrace/analysis/rules/safety.h"

#include "libtrace/analysis/rules/wait-duties.h"
#include "libtrace/model/notes.h"

typedef enum { SHARED_BY_QUEUES = 1 << 0, SHARED_BY_THREADS = 1 << 1 } Sharing;

#define SEVERAL (CLG_NONE - 1)

/* Who may still be using a cell: each is an index, CLG_NONE or SEVERAL. */
typedef struct {
    ClgIndex queue;
    ClgIndex thread;
} Users;

typedef struct {
    Users readers;
    Users writers;
} Cell;

typedef struct {
    const ClgScene *scene;
    /* The storage's, and then one for each process, which all its commands read and opaque ones
     * write. */
    Cell *cells;
    unsigned sharing;
} Search;

static ClgIndex joined(ClgIndex known, ClgIndex added)
{
    return known == CLG_NONE || known == added ? added : SEVERAL;
}

static void meet(Search *search, Users earlier, Users own)
{
    if (earlier.queue == CLG_NONE)
        return;
    if (earlier.queue != own.queue || search->scene->model->queues[own.queue].out_of_order)
        search->sharing |= SHARED_BY_QUEUES;
    if (earlier.thread != own.thread)
        search->sharing |= SHARED_BY_THREADS;
}

static void visit_cell(Search *search, Cell *cell, Users own, bool writes, bool is_noted)
{
    if (is_noted) {
        Users *users = writes ? &cell->writers : &cell->readers;
        *users = (Users){joined(users->queue, own.queue), joined(users->thread, own.thread)};
        return;
    }
    meet(search, cell->writers, own);
    if (writes)
        meet(search, cell->readers, own);
}

/* Notes the command as a user of its memory, or else compares it with the users noted so far. */
static void visit_command(Search *search, ClgIndex command, bool is_noted)
{
    const ClgModel *model = search->scene->model;
    const ClgStorage *storage = search->scene->storage;
    if (clg_is_marker(model, command))
        return;
    Users own = {clg_command_shape(model, command)->queue,
                 clg_thread_of_call(model, model->commands[command].call)};
    bool opaque = clg_storage_is_opaque(storage, command);
    bool unlisted = clg_command_shape(model, command)->reach == CLG_REACH_DEVICE;
    ClgIndex process = model->queues[own.queue].process;
    visit_cell(search, &search->cells[storage->n_cells + process], own, opaque || unlisted,
               is_noted);
    uint32_t n_uses = 0;
    const ClgUse *uses = opaque ? NULL : clg_uses_of_command(model, command, &n_uses);
    for (uint32_t i = 0; i < n_uses; i++) {
        ClgCells cells = storage->cells[uses[i].memory];
        for (uint32_t cell = cells.first; cell < cells.past; cell++)
            visit_cell(search, &search->cells[cell], own, uses[i].access & CLG_ACCESS_WRITE,
                       is_noted);
    }
}

/* Whether the fix may leave the command pending where the program had it finished. */
typedef bool IsFreed(const ClgDraft *draft, ClgIndex command);

static bool outlasts_first_instance(const ClgDraft *draft, ClgIndex command)
{
    return draft->scene->graph->covering[command] > draft->finding->instances[0];
}

static bool has_one_lane(const ClgModel *model)
{
    return model->n_queues == 1 && !model->queues[0].out_of_order && model->n_threads == 1;
}

/* How the freed commands share memory with later ones. Events that already order the two are not
 * looked at, so this errs on the side of sharing. */
static unsigned find_sharing(const ClgDraft *draft, IsFreed *is_freed)
{
    const ClgModel *model = draft->scene->model;
    if (has_one_lane(model))
        return 0;
    size_t size = ((size_t)draft->scene->storage->n_cells + model->n_processes + 1) * sizeof(Cell);
    g_autofree Cell *cells = memset(g_malloc(size), 0xff, size);
    Search search = {draft->scene, cells, 0};
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        visit_command(&search, command, false);
        if (is_freed(draft, command))
            visit_command(&search, command, true);
    }
    return search.sharing;
}

static void require_for_effects(ClgDraft *draft, unsigned effects)
{
    if (effects & CLG_EFFECT_BRINGS_DATA)
        clg_draft_require(draft, CLG_CONDITION_HOST_MEMORY,
                          "the host can do without the data until a later wait");
    if (effects & CLG_EFFECT_UNSEEN)
        clg_draft_require(
            draft, CLG_CONDITION_ORDER,
            "the host touches nothing meanwhile that the commands reach out of the trace's sight");
    else if (effects & CLG_EFFECT_WRITES_IN_PLACE)
        clg_draft_require(draft, CLG_CONDITION_HOST_MEMORY,
                          "the host does not meanwhile touch what the commands write in place");
    if (effects & CLG_EFFECT_NEEDS_SOURCE)
        clg_draft_require(
            draft, CLG_CONDITION_HOST_MEMORY,
            "the host does not refill or free memory that a pending command still reads");
    if (effects & CLG_EFFECT_IS_FREED)
        clg_draft_require(draft, CLG_CONDITION_ORDER,
                          "no memory is freed before the commands that use it have ended");
    if (effects & CLG_EFFECT_RUNS_SINGLY)
        clg_draft_require(draft, CLG_CONDITION_ORDER,
                          "the command buffer is made for simultaneous use, as it may not "
                          "be pending twice otherwise");
    if (effects & CLG_EFFECT_UNRECORDED)
        clg_draft_require(draft, CLG_CONDITION_ORDER,
                          "the kernels reach no memory but their arguments, which a trace "
                          "this old does not show");
    if (clg_model_has_note(draft->scene->model, "unrecorded-commands"))
        clg_draft_require(draft, CLG_CONDITION_ORDER,
                          "the commands that were not recorded do not depend on it");
}

/* Whether a command that the fix removes may be a link in a chain: it follows one that is still
 * pending, and others follow it by its event or, across queues, by its queue. */
static bool passes_order_on(const ClgGraph *graph, ClgIndex command, bool event_is_used)
{
    ClgIndex call = graph->model->commands[command].call;
    CLG_FOR_EDGES (edge, graph, call) {
        if (!clg_edge_is_to_command(*edge) ||
            (clg_edge_is_from_command(*edge) && graph->covering[edge->source] <= call))
            continue;
        if (event_is_used || !clg_edge_is_from_command(*edge) ||
            clg_queue_of_command(graph->model, edge->source) !=
                clg_queue_of_command(graph->model, command))
            return true;
    }
    return false;
}

static void require_for_removal(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    if (model->n_links == 0)
        return;
    g_autofree uint8_t *used = clg_bits_new(model->n_calls);
    for (ClgIndex i = 0; i < model->n_links; i++)
        clg_bit_set(used, model->links[i].source);
    for (uint32_t i = 0; i < draft->finding->n_commands; i++) {
        ClgIndex command = draft->finding->commands[i];
        ClgIndex call = model->commands[command].call;
        if (clg_changes_remove_command(draft->changes, call) &&
            passes_order_on(draft->scene->graph, command, clg_bit_is_set(used, call))) {
            clg_draft_require(draft, CLG_CONDITION_ORDER,
                              "what followed these transfers still follows the commands "
                              "that they waited for");
            return;
        }
    }
}

const char *clg_safety_of_waits(ClgDraft *draft)
{
    require_for_removal(draft);
    const char *duties = clg_cover_wait_duties(draft);
    unsigned effects = 0;
    bool any_freed = false;
    bool is_profiled = false;
    for (uint32_t i = 0; i < draft->finding->n_commands; i++) {
        if (clg_command_loses_its_wait(draft, draft->finding->commands[i])) {
            effects |= draft->scene->graph->host_effects[draft->finding->commands[i]];
            any_freed = true;
            is_profiled |= clg_queue_of_command(draft->scene->model, draft->finding->commands[i])
                               ->profiled_by_program;
        }
    }
    if (!any_freed)
        return duties;
    require_for_effects(draft, effects);
    unsigned sharing = find_sharing(draft, clg_command_loses_its_wait);
    CLG_FOR_REMEDIES (remedy, draft->finding)
        remedy->needs_events = sharing & SHARED_BY_QUEUES;
    if (sharing & SHARED_BY_THREADS)
        clg_draft_require(draft, CLG_CONDITION_ORDER,
                          "no other thread relies on the wait before it uses the same buffers");
    draft->assurance = "No data reaches the host there, so that is safe.";
    return clg_say(draft, "%s%s%s", duties,
                   is_profiled ? " Read any timings after the later wait." : "",
                   sharing & SHARED_BY_QUEUES
                       ? " Order the commands that share memory with events, and call clFlush on a "
                         "queue before another waits for it."
                       : "");
}

static bool is_fully_known(const ClgModel *model, ClgIndex command)
{
    const ClgShape *shape = clg_command_shape(model, command);
    if (shape->kind == CLG_COMMAND_READ || shape->kind == CLG_COMMAND_WRITE)
        return shape->reach == CLG_REACH_LISTED && clg_command_transfer(model, command) != NULL;
    return shape->reach == CLG_REACH_LISTED || clg_is_marker(model, command);
}

/* The finding's commands may pass, or be passed by, any that is pending beside them. */
void clg_safety_of_reordering(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgFinding *finding = draft->finding;
    const ClgIndex *covering = draft->scene->graph->covering;
    ClgIndex first = finding->instances[0];
    ClgIndex last = 0;
    for (uint32_t i = 0; i < finding->n_commands; i++) {
        first = MIN(first, model->commands[finding->commands[i]].call);
        last = MAX(last, covering[finding->commands[i]]);
    }
    bool is_known = !clg_model_has_note(model, "unrecorded-commands");
    for (ClgIndex i = 0; is_known && i < model->n_commands && model->commands[i].call <= last; i++)
        is_known = covering[i] < first || is_fully_known(model, i);
    if (!is_known)
        clg_draft_require(draft, CLG_CONDITION_ORDER,
                          "the commands share no memory but their arguments");
}

/* The host memory that pieces use while they wait to be moved with the last of their series. */
typedef struct {
    ClgTransfer filled; /* these two hold a range alone */
    ClgTransfer drained;
    bool is_in_place; /* the pieces' buffer is host memory */
    uint32_t n_series;
} Delayed;

static void extend(ClgTransfer *range, const ClgTransfer *piece)
{
    uint64_t end =
        MAX(range->host_address + range->host_bytes, piece->host_address + piece->host_bytes);
    range->host_address = range->host_bytes == 0 ? piece->host_address
                                                 : MIN(range->host_address, piece->host_address);
    range->host_bytes = end - range->host_address;
}

static bool meets_delayed(const ClgDraft *draft, const Delayed *delayed, ClgIndex command,
                          bool is_piece)
{
    const ClgModel *model = draft->scene->model;
    const ClgTransfer *transfer = clg_command_transfer(model, command);
    if (!is_piece && ((draft->scene->graph->host_effects[command] & CLG_EFFECT_USES_IN_PLACE) ||
                      (transfer != NULL && delayed->is_in_place)))
        return true;
    bool reads = clg_command_shape(model, command)->kind == CLG_COMMAND_READ;
    return transfer != NULL &&
           ((reads && clg_host_ranges_overlap(transfer, &delayed->drained)) ||
            (!(reads && is_piece) && clg_host_ranges_overlap(transfer, &delayed->filled)));
}

void clg_safety_of_merging(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    g_autofree bool *is_open = g_new0(bool, model->n_sites);
    Delayed delayed = {0};
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex call = model->commands[command].call;
        bool *open = &is_open[model->calls[call].site];
        bool is_merged = clg_changes_merge(draft->changes, call);
        if (delayed.n_series > 0 && meets_delayed(draft, &delayed, command, is_merged || *open)) {
            clg_draft_require(draft, CLG_CONDITION_ORDER,
                              "no other command uses the pieces' host memory in between");
            return;
        }
        delayed.n_series = delayed.n_series + is_merged - *open;
        *open = is_merged;
        if (delayed.n_series == 0)
            delayed = (Delayed){0};
        if (!is_merged)
            continue;
        bool reads = clg_command_shape(model, command)->kind == CLG_COMMAND_READ;
        extend(reads ? &delayed.filled : &delayed.drained, clg_command_transfer(model, command));
        delayed.is_in_place |=
            draft->scene->graph->host_effects[command] & CLG_EFFECT_USES_IN_PLACE;
    }
}

/* Whether the command's covering wait covers it with no help from an event of another queue. */
static bool is_waited_for_directly(const ClgGraph *graph, ClgIndex command)
{
    const ClgModel *model = graph->model;
    ClgIndex wait = graph->covering[command];
    if (wait == CLG_NONE || wait == model->commands[command].call)
        return true;
    ClgIndex queue = clg_command_shape(model, command)->queue;
    if (clg_call_site(model, wait)->kind == CLG_CALL_FINISH)
        return model->calls[wait].object == queue;
    CLG_FOR_EDGES (edge, graph, wait) {
        if (edge->kind == CLG_EDGE_WAIT &&
            (edge->source == command ||
             (edge->source > command && !model->queues[queue].out_of_order &&
              clg_command_shape(model, edge->source)->queue == queue)))
            return true;
    }
    return false;
}

void clg_safety_of_cutting_events(ClgDraft *draft)
{
    const ClgGraph *graph = draft->scene->graph;
    clg_safety_of_reordering(draft);
    if (find_sharing(draft, outlasts_first_instance) & SHARED_BY_QUEUES)
        clg_draft_require(draft, CLG_CONDITION_ORDER,
                          "no other command relies on that event for its order");
    for (ClgIndex command = 0; command < graph->model->n_commands; command++) {
        if (graph->host_effects[command] != 0 && outlasts_first_instance(draft, command) &&
            !is_waited_for_directly(graph, command)) {
            clg_draft_require(draft, CLG_CONDITION_ORDER,
                              "the host then waits for both commands, not just the later one");
            return;
        }
    }
}

void clg_safety_of_keeping_programs(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (clg_changes_for(draft->changes, call) != 0 &&
            clg_call_site(model, call)->kind == CLG_CALL_BUILD &&
            (model->calls[call].object & CLG_BUILD_INCLUDES))
            clg_draft_require(draft, CLG_CONDITION_CONTENTS,
                              "no file that the source includes changes in between");
    }
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        if (model->shapes[i].kind == CLG_COMMAND_KERNEL &&
            model->shapes[i].reach != CLG_REACH_LISTED)
            clg_draft_require(draft, CLG_CONDITION_CONTENTS,
                              "no kernel relies on a new program to reset its global variables");
    }
}
