/* Walks back from the end of the run, always to whatever came last. */
#include "libtrace/analysis/accounts/accounts.h"

typedef struct {
    const ClgGraph *graph;
    const ClgModel *model;
    ClgCriticalPath *path;

    ClgTime now;
    ClgSpan working; /* of all processes together */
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

static void book_host_back_to(Walk *walk, ClgTime at_ns)
{
    ClgSpan working = walk->working;
    book_back_to(walk, MAX(at_ns, working.end_ns), CLG_PART_TEARDOWN);
    book_back_to(walk, MAX(at_ns, working.begin_ns), CLG_PART_HOST_WORK);
    book_back_to(walk, at_ns, CLG_PART_STARTUP);
}

/* Follows a chain of commands, and returns the call at whose beginning it starts. Gates between
 * commands lead to earlier starts, so the chain ends. */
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

/* From a call's return, to the beginning of the call that is returned. */
static ClgIndex walk_call(Walk *walk, ClgIndex call)
{
    const ClgModel *model = walk->model;
    ClgTime begin = model->calls[call].begin_ns;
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

static ClgIndex find_last_call(const ClgModel *model)
{
    ClgIndex last = CLG_NONE;
    ClgTime latest = CLG_LONG_AGO;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (clg_call_end(model, call) >= latest) {
            latest = clg_call_end(model, call);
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

    Walk walk = {graph,      model, path, analysis->wall_ns, clg_working_span_of_run(graph),
                 device_hung};
    ClgIndex call = find_last_call(model);
    while (call != CLG_NONE && !clg_bit_is_set(path->call_bits, call)) {
        call = walk_call(&walk, call);
        if (call == CLG_NONE)
            break;
        clg_bit_set(path->call_bits, call);
        if (graph->previous[call] == CLG_NONE || (graph->call_flags[call] & CLG_IS_RESUMED))
            call = find_earlier_call(&walk, call, clg_process_of_call(model, call));
        else
            call = graph->previous[call];
    }
    book_back_to(&walk, 0, CLG_PART_STARTUP);
}
