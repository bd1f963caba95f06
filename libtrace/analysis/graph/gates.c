/* Decides for each command what it was that let it start. */
#include "libtrace/analysis/base/heap.h"
#include "libtrace/analysis/graph/graph.h"

/* A command that starts less than about one launch late needs no explanation. */
#define SHORTEST_DELAY (20 * CLG_MICROSECOND)

typedef struct {
    uint32_t lanes_in_use;
    bool held_back; /* a kernel that had room */
} EngineState;

typedef struct {
    ClgGraph *graph;
    const ClgModel *model;
    const ClgIndex *flushes;

    EngineState *engines;
    ClgIndex *last_on_device; /* the command that ended last */
    ClgIndex *last_in_context;
    uint8_t *launched_shapes;
} Sweep;

static inline ClgEdge find_program_gate(const ClgGraph *graph, ClgIndex command,
                                        const ClgLatency *latency)
{
    const ClgModel *model = graph->model;
    ClgIndex call = model->commands[command].call;
    ClgEdge gate = clg_edge(CLG_EDGE_ENQUEUE, call);
    ClgTime latest = MIN(model->calls[call].begin_ns + latency->launch_ns - latency->handoff_ns,
                         model->commands[command].start_ns - 1);
    CLG_FOR_EDGES (edge, graph, call) {
        if (clg_edge_is_to_command(*edge) && clg_edge_time(model, *edge) > latest) {
            gate = *edge;
            latest = clg_edge_time(model, gate);
        }
    }
    return gate;
}

ClgEdge clg_graph_program_gate(const ClgGraph *graph, ClgIndex command)
{
    return find_program_gate(graph, command, clg_graph_latency(graph, command));
}

/* Whether `blocker` ended well after the command was ready, and shortly before it started. */
static bool made_way(const Sweep *sweep, ClgIndex blocker, ClgIndex command, ClgTime ready)
{
    if (blocker == CLG_NONE)
        return false;
    ClgTime freed = sweep->model->commands[blocker].end_ns;
    ClgTime remaining = sweep->model->commands[command].start_ns - freed;
    return freed - ready > clg_graph_latency(sweep->graph, command)->launch_ns &&
           remaining <= (freed - ready) / 2;
}

static ClgIndex find_blocker(const Sweep *sweep, ClgIndex command, ClgTime ready)
{
    const ClgQueue *queue = clg_queue_of_command(sweep->model, command);
    if (made_way(sweep, sweep->last_on_device[queue->device], command, ready))
        return sweep->last_on_device[queue->device];
    if (made_way(sweep, sweep->last_in_context[queue->context], command, ready))
        return sweep->last_in_context[queue->context];
    return CLG_NONE;
}

/* The last call of the process that was in progress at a time, looking only at the latest few. */
static ClgIndex find_call_at(const ClgModel *model, ClgIndex since, ClgTime at_ns)
{
    ClgIndex low = clg_last_call_by(model, since, at_ns);
    for (ClgIndex call = low; call > since && low - call < CLG_MOST_SHORT_BETWEEN; call--) {
        if (clg_call_end(model, call) >= at_ns &&
            clg_process_of_call(model, call) == clg_process_of_call(model, since))
            return call;
    }
    return CLG_NONE;
}

/* The later call that the command lay waiting for before it was submitted, or CLG_NONE. */
static ClgIndex find_late_flush(const Sweep *sweep, ClgIndex index, ClgEdge gate)
{
    const ClgModel *model = sweep->model;
    const ClgCommand *command = &model->commands[index];
    ClgIndex device = clg_queue_of_command(model, index)->device;
    ClgTime submitted = command->submit_ns != CLG_NO_TIME ? command->submit_ns : command->start_ns;
    ClgTime ready = MAX(clg_edge_time(model, gate), clg_call_end(model, command->call));
    if (submitted < ready + SHORTEST_DELAY)
        return CLG_NONE;
    /* Some drivers report as unsubmitted what they hold back. */
    bool looks_held = made_way(sweep, sweep->last_on_device[device], index, ready);
    /* The end of a command that was not timed is a guess, so the delay may have been its own. */
    bool follows_guess = clg_edge_is_from_command(gate) &&
                         model->commands[gate.source].state == CLG_STATE_NOT_SAMPLED;
    if ((looks_held || follows_guess) && sweep->graph->latencies[device].starts_unflushed)
        return CLG_NONE;
    ClgIndex flush = sweep->flushes[index];
    ClgTime clock_error = MAX(0, model->devices[device].clock_error_ns);
    if (flush == CLG_NONE || model->calls[flush].begin_ns > submitted + clock_error) {
        bool explained = looks_held || gate.kind != CLG_EDGE_ENQUEUE;
        flush = explained ? CLG_NONE : find_call_at(model, command->call, submitted);
    }
    if (flush == CLG_NONE || model->calls[flush].begin_ns < ready + SHORTEST_DELAY ||
        model->calls[flush].begin_ns >= command->start_ns)
        return CLG_NONE;
    return flush;
}

/* Looks for a reason why a command started long after the program would have let it. */
static ClgEdge explain_delay(Sweep *sweep, ClgIndex command, ClgEdge gate)
{
    ClgGraph *graph = sweep->graph;
    const ClgModel *model = sweep->model;
    ClgIndex flush = find_late_flush(sweep, command, gate);
    if (flush != CLG_NONE) {
        gate = clg_edge(CLG_EDGE_FLUSH, flush);
        graph->call_flags[flush] |= CLG_IS_SOURCE;
    }
    ClgTime ready = clg_edge_time(model, gate);
    ClgIndex blocker = find_blocker(sweep, command, ready);
    if (blocker != CLG_NONE)
        return clg_edge(CLG_EDGE_HELD, blocker);
    /* A trace that was cut out of a run cannot tell which launch of a kernel is the first. */
    bool is_first =
        !clg_bit_is_set(sweep->launched_shapes, model->commands[command].shape) &&
        model->processes[clg_queue_of_command(model, command)->process].unrecorded_before_ns == 0;
    ClgTime delay = model->commands[command].start_ns - ready;
    if (clg_is_kernel(model, command) && clg_graph_traits(graph, command)->compiles_at_launch &&
        delay >= (is_first ? CLG_SHORTEST_COMPILATION : CLG_CERTAIN_COMPILATION))
        graph->command_flags[command] |= CLG_WAS_COMPILED;
    return gate;
}

static void retire_commands(Sweep *sweep, ClgHeap *running, ClgTime now)
{
    while (clg_heap_is_due(running, now)) {
        ClgIndex command = clg_heap_pop(running);
        ClgDemand demand = clg_capacity_demand(sweep->graph->capacity, command);
        sweep->engines[demand.engine].lanes_in_use -= demand.lanes;
        if (demand.lanes > 0) {
            const ClgQueue *queue = clg_queue_of_command(sweep->model, command);
            sweep->last_on_device[queue->device] = command;
            sweep->last_in_context[queue->context] = command;
        }
    }
}

static void occupy_engine(Sweep *sweep, ClgIndex command)
{
    ClgGraph *graph = sweep->graph;
    ClgDemand demand = clg_capacity_demand(graph->capacity, command);
    ClgEngine *engine = &graph->capacity->engines[demand.engine];
    EngineState *state = &sweep->engines[demand.engine];
    ClgEdge gate = graph->gates[command];
    if (clg_is_kernel(sweep->model, command)) {
        engine->saw_overlap |= state->lanes_in_use > 0;
        state->held_back |= gate.kind == CLG_EDGE_HELD &&
                            clg_is_kernel(sweep->model, gate.source) &&
                            clg_capacity_fits_both(graph->capacity, gate.source, command);
    }
    state->lanes_in_use += demand.lanes;
    if (state->lanes_in_use >= engine->lanes)
        graph->command_flags[command] |= CLG_WAS_CROWDED;
}

void clg_graph_find_gates(ClgGraph *graph, const ClgIndex *flushes)
{
    const ClgModel *model = graph->model;
    g_autofree EngineState *engines = g_new0(EngineState, graph->capacity->n_engines);
    g_autofree ClgIndex *last_on_device = clg_indexes_new(model->n_devices);
    g_autofree ClgIndex *last_in_context = clg_indexes_new(model->n_contexts);
    g_autofree uint8_t *launched = clg_bits_new(model->n_shapes);
    g_autofree ClgHeap *heaps = g_new0(ClgHeap, model->n_processes + 1);
    Sweep sweep = {graph, model, flushes, engines, last_on_device, last_in_context, launched};
    for (uint32_t i = 0; i < graph->n_timed; i++) {
        ClgIndex command = clg_graph_started(graph, i);
        ClgTime start = model->commands[command].start_ns;
        const ClgQueue *queue = clg_queue_of_command(model, command);
        const ClgLatency *latency = &graph->latencies[queue->device];
        ClgHeap *running = &heaps[queue->process];
        retire_commands(&sweep, running, start);
        ClgEdge gate = find_program_gate(graph, command, latency);
        if (start - clg_edge_time(model, gate) > latency->launch_ns + SHORTEST_DELAY)
            gate = explain_delay(&sweep, command, gate);
        graph->gates[command] = gate;
        graph->n_gates[gate.kind]++;
        clg_bit_set(launched, model->commands[command].shape);
        occupy_engine(&sweep, command);
        clg_heap_push(running, model->commands[command].end_ns, command);
    }
    for (ClgIndex i = 0; i < model->n_processes; i++)
        clg_heap_clear(&heaps[i]);
    for (ClgIndex i = 0; i < graph->capacity->n_engines; i++) {
        ClgEngine *engine = &graph->capacity->engines[i];
        engine->takes_turns = (engine->takes_turns || engines[i].held_back) && !engine->saw_overlap;
    }
}
