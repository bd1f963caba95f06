/* Walks back from the end of the run, always to whatever came last. */
#include "libtrace/analysis/accounts/accounts.h"
#include "libtrace/analysis/host/idle.h"

typedef struct {
    const ClgGraph *graph;
    const ClgModel *model;
    const ClgHost *host;
    ClgCriticalPath *path;

    ClgTime now;
    uint32_t n_started; /* no later command in order of start had started by now */
    ClgSpan working;    /* of all processes together */
    bool device_hung;
} Walk;

static void book_back_to(Walk *walk, ClgTime at_ns, ClgPart part)
{
    at_ns = MAX(at_ns, 0);
    if (at_ns < walk->now) {
        walk->path->part_ns[part] += walk->now - at_ns;
        walk->now = at_ns;
    }
}

static inline void book_host_back_to(Walk *walk, ClgTime at_ns)
{
    ClgSpan working = walk->working;
    if (walk->now > working.end_ns)
        book_back_to(walk, MAX(at_ns, working.end_ns), CLG_PART_TEARDOWN);
    book_back_to(walk, MAX(at_ns, working.begin_ns), CLG_PART_HOST_WORK);
    if (at_ns < working.begin_ns)
        book_back_to(walk, at_ns, CLG_PART_STARTUP);
}

/* Follows a chain of commands, and returns the call at whose beginning it starts. */
static ClgIndex walk_commands(Walk *walk, ClgEdge edge)
{
    const ClgModel *model = walk->model;
    while (clg_edge_is_from_command(edge)) {
        ClgIndex index = edge.source;
        const ClgCommand *command = &model->commands[index];
        if (clg_bit_is_set(walk->path->command_bits, index))
            return CLG_NONE;
        clg_bit_set(walk->path->command_bits, index);
        walk->path->n_commands++;
        ClgPart part = clg_is_kernel(model, index) ? CLG_PART_KERNELS : CLG_PART_TRANSFERS;
        book_back_to(walk, command->end_ns, CLG_PART_LATENCY);
        book_back_to(walk, command->start_ns,
                     clg_is_marker(model, index) ? CLG_PART_LATENCY : part);
        edge = walk->graph->gates[index];
        if (walk->graph->command_flags[index] & CLG_WAS_COMPILED)
            book_back_to(walk, clg_edge_time(model, edge), CLG_PART_COMPILATION);
    }
    book_back_to(walk, clg_edge_time(model, edge), CLG_PART_LATENCY);
    return edge.source;
}

/* Walks back from a call's return to the beginning of some call, and returns that call. No call or
 * command is passed twice, so the walk ends even where times contradict each other. */
static ClgIndex walk_call(Walk *walk, ClgIndex call)
{
    const ClgModel *model = walk->model;
    ClgTime begin = model->calls[call].begin_ns;
    if (clg_bit_is_set(walk->path->call_bits, call))
        return CLG_NONE;
    clg_bit_set(walk->path->call_bits, call);
    book_host_back_to(walk, clg_call_end(model, call));
    if (model->calls[call].end_ns == CLG_NO_TIME) {
        book_back_to(walk, begin, clg_part_of_stuck_call(walk->graph, call, walk->device_hung));
        clg_time_raise(&walk->working.end_ns, begin);
        return call;
    }
    ClgEdge gate = clg_graph_return_gate(walk->graph, call);
    if (gate.kind != CLG_EDGE_NONE && clg_edge_time(model, gate) > begin)
        return walk_commands(walk, gate);
    if (clg_call_site(model, call)->kind == CLG_CALL_BUILD)
        book_back_to(walk, begin, CLG_PART_COMPILATION);
    book_host_back_to(walk, begin);
    return call;
}

/* The last call before `past` that had returned by now: of the process, or else of one that had
 * ended before this one began. */
static ClgIndex find_earlier_call(const Walk *walk, ClgIndex past, ClgIndex process)
{
    const ClgModel *model = walk->model;
    for (ClgIndex call = past; call-- > 0;) {
        ClgIndex other = clg_process_of_call(model, call);
        if (other == process ? clg_call_end(model, call) <= walk->now
                             : model->processes[other].end_ns <= model->processes[process].begin_ns)
            return call;
    }
    return CLG_NONE;
}

/* The command of a process that had ended last by now, of the few that started last; or
 * CLG_NONE. */
static ClgIndex find_earlier_command(Walk *walk, ClgIndex process)
{
    enum { MOST_TRIED = 8 };
    const ClgCommand *commands = walk->model->commands;
    const ClgIndex *by_start = walk->graph->by_start;
    while (walk->n_started > 0 && commands[by_start[walk->n_started - 1]].start_ns > walk->now)
        walk->n_started--;
    ClgIndex last = CLG_NONE;
    for (uint32_t i = 1; i <= MIN(walk->n_started, MOST_TRIED); i++) {
        ClgIndex command = by_start[walk->n_started - i];
        if (commands[command].end_ns <= walk->now &&
            (last == CLG_NONE || commands[command].end_ns > commands[last].end_ns) &&
            !clg_bit_is_set(walk->path->command_bits, command) &&
            clg_queue_of_command(walk->model, command)->process == process)
            last = command;
    }
    return last;
}

/* Outside OpenCL. A thread that sleeps for a set time is as independent as one that runs. */
typedef enum { INDEPENDENT, WAITING_FOR_CORE, BLOCKED } State;

static void note_state(const ClgHostPiece *piece, void *state)
{
    if (piece->doing == CLG_DOING_RUNNABLE)
        *(State *)state = WAITING_FOR_CORE;
    else if (piece->doing == CLG_DOING_SLEEPING || piece->doing == CLG_DOING_IO)
        *(State *)state = piece->sample->on_timer ? INDEPENDENT : BLOCKED;
}

static State state_at(const Walk *walk, ClgIndex thread, ClgTime at_ns)
{
    State state = INDEPENDENT;
    clg_host_walk(walk->host, thread, (ClgSpan){at_ns - 1, at_ns}, NULL, note_state, &state);
    return state;
}

static void add_helper_time(const ClgIdlePiece *idle, void *total_ns)
{
    *(ClgTime *)total_ns += idle->is_helper ? clg_span_length(idle->piece.span) : 0;
}

/* Whether a thread was held up outside OpenCL until a time. If it was slow to go on, it may have
 * been waiting for the work of another thread instead. */
static bool woke_at(const Walk *walk, ClgIndex thread, ClgTime at_ns)
{
    State state = state_at(walk, thread, at_ns);
    ClgSpan delay = {at_ns, walk->now};
    if (clg_span_length(delay) <= CLG_LONGEST_LAUNCH)
        return state != INDEPENDENT;
    if (state != BLOCKED)
        return false;
    ClgTime helper_ns = 0;
    clg_walk_with_helpers(walk->host, thread, delay, add_helper_time, &helper_ns);
    return helper_ns < clg_span_length(delay) / 2;
}

/* Callbacks are not in the trace. But a command's end is the cause of a call if a thread of the
 * driver makes the call, or a thread that was blocked outside OpenCL until that end. Returns such a
 * command that ended after `since_ns`, or CLG_NONE. */
static ClgIndex find_waking_command(Walk *walk, ClgIndex thread, ClgTime since_ns)
{
    const ClgThread *caller = &walk->model->threads[thread];
    if (!caller->of_runtime && walk->now - since_ns < CLG_SHORTEST_STALL)
        return CLG_NONE;
    ClgIndex command = find_earlier_command(walk, caller->process);
    if (command == CLG_NONE || walk->model->commands[command].end_ns <= since_ns)
        return CLG_NONE;
    bool woke = caller->of_runtime || woke_at(walk, thread, walk->model->commands[command].end_ns);
    return woke ? command : CLG_NONE;
}

/* Walks back from a call's beginning to the beginning of the call that caused it, and returns that
 * call. */
static ClgIndex walk_to_cause(Walk *walk, ClgIndex call)
{
    const ClgModel *model = walk->model;
    ClgIndex thread = clg_thread_of_call(model, call);
    ClgIndex previous = walk->graph->previous[call];
    ClgIndex earlier = previous == CLG_NONE || (walk->graph->call_flags[call] & CLG_IS_RESUMED)
                           ? find_earlier_call(walk, call, model->threads[thread].process)
                           : previous;
    /* The calls of other threads do not hold up a callback. */
    ClgIndex rival = model->threads[thread].of_runtime ? previous : earlier;
    ClgIndex command =
        find_waking_command(walk, thread, rival != CLG_NONE ? clg_call_end(model, rival) : 0);
    if (command == CLG_NONE)
        return earlier != CLG_NONE ? walk_call(walk, earlier) : CLG_NONE;
    book_host_back_to(walk, model->commands[command].end_ns);
    return walk_commands(walk, clg_edge(CLG_EDGE_WAIT, command));
}

static ClgIndex find_last_call(const ClgModel *model)
{
    ClgIndex last = CLG_NONE;
    ClgTime latest = CLG_LONG_AGO;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgTime end = clg_call_end(model, call);
        if (end >= latest) {
            latest = end;
            last = call;
        }
    }
    return last;
}

void clg_account_critical_path(ClgAnalysis *analysis, const ClgGraph *graph, bool device_hung)
{
    const ClgModel *model = graph->model;
    ClgCriticalPath *path = &analysis->critical_path;
    path->command_bits = clg_bits_new(model->n_commands);
    path->call_bits = clg_bits_new(model->n_calls);

    Walk walk = {graph,
                 model,
                 analysis->host,
                 path,
                 analysis->wall_ns,
                 graph->n_timed,
                 clg_working_span_of_run(graph),
                 device_hung};
    ClgIndex call = find_last_call(model);
    for (call = call != CLG_NONE ? walk_call(&walk, call) : call; call != CLG_NONE;
         call = walk_to_cause(&walk, call))
        clg_bit_set(path->call_bits, call);
    book_host_back_to(&walk, 0);
}
