/* The device side of a replay: when a command can start, given its edges, the room on its device
 * and the memory that it shares. */
#include "libtrace/analysis/replay/replay-private.h"
#include "libtrace/model/cpu-time.h"

/* A command on its way to starting. */
typedef struct {
    ClgIndex command;
    const ClgLatency *latency;
    ClgActions actions;
    ClgTime real_ns; /* its start, or that of the compilation that came first */
    ClgTime replayed_ns;
} Launch;

static ClgMoment *new_moments(size_t count)
{
    ClgMoment *moments = g_new(ClgMoment, count + 1);
    for (size_t i = 0; i <= count; i++)
        moments[i] = CLG_NEVER;
    return moments;
}

void clg_replayer_open_devices(ClgReplayer *replayer)
{
    const ClgCapacity *capacity = replayer->graph->capacity;
    bool reorders = replayer->changes->any & CLG_DO_REORDER;
    replayer->engines = g_new0(ClgEngineState, capacity->n_engines + 1);
    for (ClgIndex i = 0; i < capacity->n_engines; i++) {
        if (reorders || capacity->engines[i].n_streams > 1)
            replayer->engines[i].lanes = new_moments(capacity->engines[i].lanes);
    }
    replayer->queues = g_new(ClgQueueState, replayer->model->n_queues + 1);
    for (ClgIndex i = 0; i < replayer->model->n_queues; i++)
        replayer->queues[i] = (ClgQueueState){0, CLG_NEVER, CLG_NEVER, CLG_NEVER};
    if (reorders)
        replayer->cells = g_new0(ClgCellState, replayer->storage->n_cells + 1);
}

void clg_replayer_close_devices(ClgReplayer *replayer)
{
    for (ClgIndex i = 0; i < replayer->graph->capacity->n_engines; i++)
        g_free(replayer->engines[i].lanes);
    g_free(replayer->engines);
    g_free(replayer->queues);
    g_free(replayer->cells);
}

/* It is nearly always one of the latest. */
ClgTime clg_replayer_begin_of_source(const ClgReplayer *replayer, ClgIndex call)
{
    const ClgReplayedSource *sources = replayer->sources;
    uint32_t count = replayer->n_sources;
    if (count == 0)
        return 0;
    uint32_t at = count - 1;
    while (at > 0 && sources[at].call > call)
        at -= MIN(at, count - at);
    at += clg_count_below(sources + at, count - at, sizeof *sources,
                          offsetof(ClgReplayedSource, call), call);
    return at < count && sources[at].call == call ? sources[at].begin_ns : 0;
}

static ClgActions actions_for(const ClgReplayer *replayer, ClgIndex command)
{
    return clg_changes_for(replayer->changes, replayer->model->commands[command].call);
}

static inline Launch prepare_launch(const ClgReplayer *replayer, ClgIndex command,
                                    ClgActions actions)
{
    const ClgGraph *graph = replayer->graph;
    const ClgCommand *real = &replayer->model->commands[command];
    Launch launch = {command, clg_graph_latency(graph, command), actions, real->start_ns,
                     replayer->command_times[command]};
    if (graph->command_flags[command] & CLG_WAS_COMPILED)
        launch.real_ns = MIN(real->start_ns, clg_edge_time(replayer->model, graph->gates[command]) +
                                                 launch.latency->launch_ns);
    if (launch.actions & CLG_DO_HURRY)
        launch.real_ns = MIN(launch.real_ns, clg_edge_time(replayer->model, graph->gates[command]) +
                                                 clg_graph_plain_handoff(graph, command));
    return launch;
}

static void follow(Launch *launch, ClgMoment cause, ClgTime latency_ns)
{
    clg_time_raise(&launch->replayed_ns, clg_moment_follow(cause, launch->real_ns, latency_ns));
}

void clg_replayer_enqueue(ClgReplayer *replayer, ClgIndex command, ClgMoment call, ClgMoment after)
{
    ClgActions actions = actions_for(replayer, command);
    if (actions & CLG_DO_REMOVE) {
        replayer->command_times[command] = MAX(call.replayed, after.replayed);
        return;
    }
    Launch launch = prepare_launch(replayer, command, actions);
    bool is_gate = replayer->graph->gates[command].kind == CLG_EDGE_ENQUEUE &&
                   !(launch.actions & CLG_DO_LAUNCH);
    launch.replayed_ns = call.replayed;
    ClgTime delay =
        MIN(launch.real_ns - call.real, is_gate ? CLG_MAX_TIME : launch.latency->launch_ns);
    delay -= clg_replayer_timing(replayer, replayer->model->commands[command].call).launch_ns;
    clg_time_raise(&launch.replayed_ns, call.replayed + delay);
    follow(&launch, after, launch.latency->handoff_ns);
    replayer->command_times[command] = launch.replayed_ns;
}

static bool is_cut(const ClgModel *model, const Launch *launch, ClgEdge edge)
{
    if (edge.kind == CLG_EDGE_QUEUE)
        return launch->actions & (CLG_DO_CUT_QUEUE | CLG_DO_SWITCH_QUEUE);
    if (edge.kind != CLG_EDGE_EVENT || launch->actions == 0)
        return false;
    const ClgQueue *queue = clg_queue_of_command(model, launch->command);
    bool repeats_order = !queue->out_of_order && queue == clg_queue_of_command(model, edge.source);
    return launch->actions &
           (repeats_order ? CLG_DO_CUT_QUEUE | CLG_DO_SWITCH_QUEUE : CLG_DO_CUT_EVENTS);
}

static void follow_edges(ClgReplayer *replayer, Launch *launch)
{
    const ClgModel *model = replayer->model;
    const ClgGraph *graph = replayer->graph;
    ClgQueueState *queue = &replayer->queues[clg_command_shape(model, launch->command)->queue];
    if (launch->actions & CLG_DO_SWITCH_QUEUE) {
        follow(launch, queue->other, launch->latency->handoff_ns);
        queue->other = queue->last;
    }
    CLG_FOR_EDGES (edge, graph, model->commands[launch->command].call) {
        if (!clg_edge_is_to_command(*edge))
            continue;
        if (is_cut(model, launch, *edge))
            clg_moment_raise(&queue->overtaken, clg_replayer_source(replayer, *edge));
        else
            follow(launch, clg_replayer_source(replayer, *edge), launch->latency->handoff_ns);
    }
    ClgEdge gate = graph->gates[launch->command];
    /* A driver may submit a blocking transfer only once its queue has drained. What that adds to a
     * slow hand-over goes with the blocking. */
    bool is_unblocked = gate.kind == CLG_EDGE_QUEUE && (launch->actions & CLG_DO_NOT_WAIT);
    if (gate.kind != CLG_EDGE_ENQUEUE && !(launch->actions & CLG_DO_LAUNCH) &&
        !is_cut(model, launch, gate))
        follow(launch, clg_replayer_source(replayer, gate),
               is_unblocked ? 2 * launch->latency->handoff_ns : CLG_MAX_TIME);
}

/* With `end` NULL, makes the launch follow the commands it shares memory with; otherwise notes
 * that it uses its memory until then. */
static void visit_memory(ClgReplayer *replayer, Launch *launch, const ClgMoment *end)
{
    const ClgModel *model = replayer->model;
    ClgTime handoff = launch->latency->handoff_ns;
    ClgProcessState *process =
        &replayer->processes[clg_queue_of_command(model, launch->command)->process];
    bool opaque = clg_storage_is_opaque(replayer->storage, launch->command);
    if (end == NULL)
        follow(launch, opaque ? process->commands : process->opaque, handoff);
    else if (opaque)
        clg_moment_raise(&process->opaque, *end);
    uint32_t n_uses = 0;
    const ClgUse *uses = opaque ? NULL : clg_uses_of_command(model, launch->command, &n_uses);
    for (uint32_t i = 0; i < n_uses; i++) {
        ClgCells cells = replayer->storage->cells[uses[i].memory];
        bool writes = uses[i].access & CLG_ACCESS_WRITE;
        for (uint32_t index = cells.first; index < cells.past; index++) {
            ClgCellState *cell = &replayer->cells[index];
            if (end != NULL) {
                clg_moment_raise(writes ? &cell->written : &cell->read, *end);
                continue;
            }
            follow(launch, cell->written, handoff);
            if (writes)
                follow(launch, cell->read, handoff);
        }
    }
}

static uint32_t lanes_needed(const ClgReplayer *replayer, ClgIndex command)
{
    const ClgEngine *engine = clg_capacity_engine(replayer->graph->capacity, command);
    uint32_t lanes = clg_capacity_demand(replayer->graph->capacity, command).lanes;
    bool alone = engine->takes_turns && !(replayer->changes->any & CLG_DO_UNHOLD);
    return alone && lanes > 0 ? engine->lanes : lanes;
}

/* Takes the lanes that came free last before the start, leaving the others to commands that may
 * be ready earlier. */
static void occupy_lanes(ClgMoment *lanes, uint32_t n_lanes, uint32_t needed, ClgTime start,
                         ClgMoment end)
{
    uint32_t past = needed;
    while (past < n_lanes && lanes[past].replayed <= start)
        past++;
    for (; past < n_lanes && lanes[past].replayed < end.replayed; past++)
        lanes[past - needed] = lanes[past];
    for (uint32_t i = past - needed; i < past; i++)
        lanes[i] = end;
}

static double share_of_work(const ClgReplayer *replayer, ClgIndex thread, ClgSpan work)
{

    double share = work.end_ns - work.begin_ns < CLG_SHORTEST_SAMPLED
                       ? -1
                       : clg_cpu_share(replayer->model, thread, work);
    return share < 0 ? 1 : share;
}

/* Host work that the change has moved under a kernel that fills a CPU device takes one of that
 * kernel's cores. Returns how long that holds up both. */
static ClgTime share_cores(ClgReplayer *replayer, const Launch *launch, ClgEngineState *state)
{
    const ClgModel *model = replayer->model;
    const ClgGraph *graph = replayer->graph;
    const ClgCommand *command = &model->commands[launch->command];
    ClgIndex thread = clg_thread_of_call(model, command->call);
    ClgProcessState *process = &replayer->processes[model->threads[thread].process];
    ClgTime skipped = process->skipped_ns;
    process->skipped_ns = 0;
    ClgEdge gate = graph->gates[launch->command];
    ClgSpan work = {MAX(state->busy_until.real, process->woke_ns), clg_edge_time(model, gate)};
    ClgTime hidden = (launch->real_ns - state->busy_until.real) -
                     MAX(0, launch->replayed_ns - state->busy_until.replayed) - skipped;
    bool crowded = state->was_crowded;
    if (gate.kind == CLG_EDGE_FLUSH && (launch->actions & CLG_DO_LAUNCH)) {
        clg_time_raise(&work.begin_ns, model->calls[command->call].begin_ns);
        hidden = command->end_ns - command->start_ns;
        crowded = graph->command_flags[launch->command] & CLG_WAS_CROWDED;
    } else if (gate.kind == CLG_EDGE_ENQUEUE) {
        work.end_ns += launch->latency->enqueue_ns;
    }
    hidden = MIN(hidden, work.end_ns - work.begin_ns - skipped);
    if (!crowded || hidden <= 0)
        return 0;
    uint32_t cores = clg_capacity_engine(graph->capacity, launch->command)->host_cores;
    ClgTime lost = clg_time_scale(hidden, share_of_work(replayer, thread, work) / cores);
    clg_time_add(&replayer->threads[thread].lost_ns, lost);
    return lost;
}

/* A removed command takes no time and no room, and ends with the last that it had to follow. */
static void pass_over(ClgReplayer *replayer, ClgIndex command, ClgActions actions)
{
    const ClgModel *model = replayer->model;
    ClgIndex call = model->commands[command].call;
    ClgTime *end = &replayer->command_times[command];
    CLG_FOR_EDGES (edge, replayer->graph, call) {
        if (clg_edge_is_to_command(*edge))
            clg_time_raise(end, clg_replayer_source(replayer, *edge).replayed);
    }
    if (actions & CLG_DO_MERGE) {
        ClgTime work_ns =
            clg_changes_trim(replayer->changes, call, clg_length_of_command(model, command));
        if (actions & CLG_DO_FUSE)
            work_ns = MAX(0, work_ns - clg_graph_latency(replayer->graph, command)->handoff_ns);
        clg_time_add(&replayer->queues[clg_command_shape(model, command)->queue].merged_ns,
                     work_ns);
    }
    if (replayer->timeline != NULL)
        replayer->timeline->commands[command] = (ClgSpan){*end, *end};
}

void clg_replayer_start(ClgReplayer *replayer, ClgIndex index)
{
    ClgActions actions = actions_for(replayer, index);
    if (actions & CLG_DO_REMOVE) {
        pass_over(replayer, index, actions);
        return;
    }
    const ClgModel *model = replayer->model;
    const ClgGraph *graph = replayer->graph;
    const ClgCommand *command = &model->commands[index];
    const ClgEngine *engine = clg_capacity_engine(graph->capacity, index);
    ClgEngineState *state = &replayer->engines[engine - graph->capacity->engines];
    uint32_t needed = state->lanes != NULL ? lanes_needed(replayer, index) : 0;

    Launch launch = prepare_launch(replayer, index, actions);
    follow_edges(replayer, &launch);
    if (replayer->cells != NULL && !(launch.actions & CLG_DO_OWN_MEMORY))
        visit_memory(replayer, &launch, NULL);
    /* While a driver compiles one kernel, it starts no other, however many could run. */
    ClgProcessState *process = &replayer->processes[clg_queue_of_command(model, index)->process];
    if (clg_is_kernel(model, index))
        follow(&launch, process->compiled, 0);
    if (needed > 0)
        follow(&launch, state->lanes[needed - 1], launch.latency->handoff_ns);

    ClgTime start = launch.replayed_ns;
    if (!(launch.actions & CLG_DO_LAUNCH) || graph->gates[index].kind == CLG_EDGE_FLUSH)
        start += command->start_ns - launch.real_ns;
    if (engine->host_cores > 0 && replayer->changes->timing == NULL)
        start += share_cores(replayer, &launch, state);
    start = MIN(start, CLG_MAX_TIME);
    ClgQueueState *queue = &replayer->queues[model->shapes[command->shape].queue];
    ClgTime length =
        clg_changes_trim(replayer->changes, command->call, clg_length_of_command(model, index)) -
        clg_replayer_timing(replayer, command->call).command_ns;
    ClgMoment end = {command->end_ns, start + length + queue->merged_ns};
    queue->merged_ns = 0;
    queue->last = end;

    replayer->command_times[index] = end.replayed;
    if (replayer->timeline != NULL)
        replayer->timeline->commands[index] = (ClgSpan){start, end.replayed};
    if (replayer->cells != NULL)
        visit_memory(replayer, &launch, &end);
    if (needed > 0)
        occupy_lanes(state->lanes, engine->lanes, needed, launch.replayed_ns, end);
    clg_moment_raise(&state->busy_until, end);
    if (clg_is_kernel(model, index))
        state->was_crowded = graph->command_flags[index] & CLG_WAS_CROWDED;
    if (graph->command_flags[index] & CLG_WAS_COMPILED)
        process->compiled = (ClgMoment){command->start_ns, start};
    process->last_command = end;
    clg_moment_raise(&process->commands, end);
}
