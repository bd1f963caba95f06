#include "libtrace/analysis/rules/overlap.h"

#include "libtrace/analysis/rules/suspects.h"
#include "libtrace/model/describe.h"

/* Where launches are slow, a command must also last this many launches for overlap to pay. */
#define SHORTEST_OVERLAPPED_IN_LAUNCHES 4

bool clg_overlap_is_long(const ClgScene *scene, ClgIndex command)
{
    const ClgModel *model = scene->model;
    return clg_bit_is_set(scene->lasting, command) && !clg_is_marker(model, command) &&
           !clg_scene_is_removed(scene, model->commands[command].call) &&
           clg_length_of_command(model, command) >=
               SHORTEST_OVERLAPPED_IN_LAUNCHES *
                   clg_graph_latency(scene->graph, command)->launch_ns;
}

/* Transfers alone are left out: they compete for one bus, and may hand on data in host memory. */
bool clg_overlap_is_possible(const ClgScene *scene, ClgIndex earlier, ClgIndex later)
{
    return (clg_is_kernel(scene->model, earlier) || clg_is_kernel(scene->model, later)) &&
           clg_capacity_fits_both(scene->graph->capacity, earlier, later) &&
           !clg_storage_conflict(scene->storage, earlier, later);
}

static bool is_ordering(ClgEdge gate)
{
    return gate.kind == CLG_EDGE_QUEUE || gate.kind == CLG_EDGE_EVENT;
}

ClgIndex clg_overlap_find_ahead(const ClgScene *scene, ClgIndex command, bool *by_event)
{
    *by_event = false;
    for (int i = 0; i <= CLG_MOST_SHORT_BETWEEN && is_ordering(scene->graph->gates[command]); i++) {
        ClgEdge gate = scene->graph->gates[command];
        *by_event |= gate.kind == CLG_EDGE_EVENT;
        /* A write that was told to wait for a read is likely to pass on what was read. */
        if (gate.kind == CLG_EDGE_EVENT &&
            clg_command_shape(scene->model, command)->kind == CLG_COMMAND_WRITE &&
            clg_command_shape(scene->model, gate.source)->kind == CLG_COMMAND_READ)
            return CLG_NONE;
        command = gate.source;
        if (clg_overlap_is_long(scene, command))
            return command;
    }
    return CLG_NONE;
}

/* Also frees the short commands between the two. Shared memory still keeps them in order. */
static void cut_chain(const ClgScene *scene, ClgCollector *collector, ClgIndex command,
                      ClgIndex ahead, ClgRemedyKind own_remedy)
{
    ClgIndex instance = scene->model->commands[command].call;
    for (ClgIndex link = command; link != ahead; link = scene->graph->gates[link].source) {
        ClgRemedyKind remedy = scene->graph->gates[link].kind == CLG_EDGE_EVENT
                                   ? CLG_REMEDY_DROP_EVENT
                                   : CLG_REMEDY_OWN_QUEUE;
        if (link != command || remedy != own_remedy)
            clg_collector_change(collector, instance, scene->model->commands[link].call, remedy);
    }
}

void clg_overlap_collect_ordered(const ClgScene *scene, ClgCollector *collector, bool by_event)
{
    const ClgModel *model = scene->model;
    ClgRemedyKind remedy = by_event ? CLG_REMEDY_DROP_EVENT : CLG_REMEDY_OWN_QUEUE;
    CLG_FOR_BITS (command, scene->lasting, model->n_commands) {
        if (!is_ordering(scene->graph->gates[command]) || !clg_overlap_is_long(scene, command))
            continue;
        bool has_event = false;
        ClgIndex ahead = clg_overlap_find_ahead(scene, command, &has_event);
        if (ahead == CLG_NONE || has_event != by_event ||
            !clg_overlap_is_possible(scene, ahead, command))
            continue;
        ClgIndex call = model->commands[command].call;
        ClgTime loss_ns = model->commands[command].start_ns - model->calls[call].begin_ns;
        clg_collector_add(collector, call, loss_ns, remedy);
        if (by_event && scene->graph->gates[command].kind != CLG_EDGE_EVENT)
            clg_collector_spare(collector, call);
        cut_chain(scene, collector, command, ahead, remedy);
    }
}

const char *clg_overlap_say_launch(ClgDraft *draft, ClgIndex command, ClgIndex other)
{
    const ClgShape *shape = clg_command_shape(draft->scene->model, command);
    const ClgShape *twin = clg_command_shape(draft->scene->model, other);
    const char *name = clg_say_command(draft, command);
    g_autofree char *size = clg_describe_work_size(shape->dimensions, shape->global);
    if (size == NULL || g_strcmp0(shape->name, twin->name) != 0)
        return name;
    if (shape->local_bytes != twin->local_bytes)
        return clg_say(draft, "%s (size %s, %s local)", name, size,
                       clg_say_bytes(draft, shape->local_bytes));
    if (memcmp(shape->global, twin->global, sizeof shape->global) != 0)
        return clg_say(draft, "%s (size %s)", name, size);
    return name;
}

ClgSpan clg_overlap_span(const ClgDraft *draft, ClgTime *longest_ns)
{
    const ClgFinding *finding = draft->finding;
    ClgSpan span = {CLG_MAX_TIME, 0};
    *longest_ns = 0;
    for (uint32_t i = 0; i < finding->n_commands; i++) {
        const ClgCommand *command = &draft->scene->model->commands[finding->commands[i]];
        if (!clg_command_has_times(command))
            continue;
        span = (ClgSpan){MIN(span.begin_ns, command->start_ns), MAX(span.end_ns, command->end_ns)};
        clg_time_raise(longest_ns, command->end_ns - command->start_ns);
    }
    return span;
}

/* A driver that is known to overlap queues is believed until it holds a kernel back for no reason
 * that the trace shows; a blocked enqueue is such a reason. */
static bool is_known_to_overlap(const ClgEngine *engine, const ClgDriverTraits *traits,
                                bool stalled)
{
    bool is_excused = stalled && !traits->runs_on_host;
    return engine->saw_overlap || (traits->overlaps_queues && (is_excused || !engine->takes_turns));
}

static const char *say_size(ClgDraft *draft, ClgIndex command)
{
    const ClgModel *model = draft->scene->model;
    const ClgShape *shape = clg_command_shape(model, command);
    if (shape->kind != CLG_COMMAND_KERNEL)
        return clg_say_command(draft, command);
    double groups = MIN(clg_capacity_work_groups(draft->scene->graph->capacity, shape), 1e18);
    return clg_say(draft, "%s (%s)", clg_say_command(draft, command),
                   clg_say_count(draft, (uint64_t)groups, "work-group", "work-groups"));
}

/* Whether the driver would still hold the command up after the fix, for its first use of a
 * buffer. */
static bool meets_first_use(const ClgScene *scene, ClgIndex command)
{
    return clg_graph_traits(scene->graph, command)->first_host_use_blocks &&
           !(scene->graph->call_flags[scene->model->commands[command].call] & CLG_IS_STALLED) &&
           clg_suspects_fresh_host_memory(scene, command) != CLG_NONE;
}

/* How much of a device's memory bandwidth two commands may use between them. */
static double share_in_use(const ClgGraph *graph, ClgIndex earlier, ClgIndex later)
{
    const ClgCapacity *capacity = graph->capacity;
    if (clg_graph_traits(graph, later)->units != CLG_UNITS_HOLD_GROUPS ||
        !clg_is_kernel(graph->model, earlier) || !clg_is_kernel(graph->model, later))
        return 1;
    return MIN(1, clg_capacity_occupancy(capacity, clg_command_shape(graph->model, earlier)) +
                      clg_capacity_occupancy(capacity, clg_command_shape(graph->model, later)));
}

void clg_overlap_widen(const ClgDraft *draft, ClgIndex earlier, ClgIndex later,
                       ClgInterval *interval)
{
    const ClgGraph *graph = draft->scene->graph;
    clg_interval_widen_by(interval, CLG_DOUBT_OF_SHARING * share_in_use(graph, earlier, later), 0);
    /* The longest command may run a little faster in another run, but cannot vanish. */
    ClgTime longest = 0;
    ClgSpan span = clg_overlap_span(draft, &longest);
    ClgTime most = clg_span_length(span) - longest / 10 * 9;
    if (most >= interval->saving_ns)
        interval->high_ns = MIN(interval->high_ns, most);

    const ClgEngine *engine = clg_capacity_engine(graph->capacity, later);
    bool stalled = graph->call_flags[graph->model->commands[later].call] & CLG_IS_STALLED;
    if (engine == clg_capacity_engine(graph->capacity, earlier) &&
        !is_known_to_overlap(engine, clg_graph_traits(graph, later), stalled))
        clg_interval_doubt(interval, CLG_DOUBT_OVERLAP);
    if (meets_first_use(draft->scene, later))
        clg_interval_doubt(interval, CLG_DOUBT_FIRST_USE);
}

void clg_overlap_explain(ClgDraft *draft, ClgIndex earlier, ClgIndex later)
{
    const ClgModel *model = draft->scene->model;
    const ClgDevice *device = &model->devices[clg_queue_of_command(model, later)->device];
    clg_draft_add_evidence(draft, "For example, %s and %s share no memory that either may write.",
                           say_size(draft, earlier), say_size(draft, later));
    if (draft->doubts & CLG_DOUBT_FIRST_USE) {
        clg_draft_require(draft, CLG_CONDITION_GAIN,
                          "each buffer with host data is also used once beforehand");
        clg_draft_add_evidence(
            draft, "There is a second obstacle: this driver holds up the first use of such a "
                   "buffer until the running kernels have ended. The fix alone gains nothing.");
    }
    if (draft->doubts & CLG_DOUBT_OVERLAP) {
        clg_draft_require(draft, CLG_CONDITION_GAIN, "the driver can run two kernels at once");
        clg_draft_add_evidence(
            draft, "%s has %s, but never ran two kernels at once in this trace.", device->name,
            clg_say_count(draft, device->compute_units, "compute unit", "compute units"));
    }
}

void clg_overlap_widen_ordered(const ClgDraft *draft, ClgInterval *interval)
{
    ClgIndex command = clg_call_command(draft->scene->model, draft->total.example);
    bool by_event = false;
    clg_overlap_widen(draft, clg_overlap_find_ahead(draft->scene, command, &by_event), command,
                      interval);
}
