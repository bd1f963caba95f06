/* Finds calls that waited for a command without being asked to. */
#include "libtrace/analysis/base/heap.h"
#include "libtrace/analysis/graph/graph.h"

typedef struct {
    uint32_t n_calls;
    uint32_t n_stalls;
} SiteCount;

/* Whether the call spent most of its time beside its own command. */
static bool ran_own_command(const ClgModel *model, ClgIndex call)
{
    ClgIndex own = clg_call_command(model, call);
    if (own == CLG_NONE || !clg_has_times(model, own))
        return false;
    const ClgCommand *command = &model->commands[own];
    ClgTime inside = MIN(command->end_ns, clg_call_end(model, call)) - command->start_ns;
    return inside >= 0 && inside >= clg_length_of_command(model, own) / 2;
}

/* Whether the command ended late enough in the call to explain its length. */
static bool explains_length(const ClgModel *model, ClgIndex call, ClgIndex command)
{
    if (command == CLG_NONE || model->commands[command].call > call)
        return false;
    ClgTime waited = model->commands[command].end_ns - model->calls[call].begin_ns;
    return waited >= clg_length_of_call(model, call) / 2;
}

static void examine_call(ClgGraph *graph, ClgIndex call, const ClgIndex *last_ended)
{
    const ClgModel *model = graph->model;
    ClgIndex blocker = last_ended[clg_process_of_call(model, call)];
    if (ran_own_command(model, call))
        blocker = clg_call_command(model, call);
    if (!explains_length(model, call, blocker))
        return;
    graph->edges[graph->first_edge[call + 1] - 1] = clg_edge(CLG_EDGE_STALL, blocker);
    graph->call_flags[call] |= CLG_IS_STALLED;
    graph->n_stalls++;
}

typedef struct {
    uint32_t n_started;
    ClgHeap running;
    ClgIndex *last_ended; /* for each process */
} Sweep;

static void sweep_until(const ClgGraph *graph, Sweep *sweep, ClgTime at_ns)
{
    const ClgModel *model = graph->model;
    for (;;) {
        ClgTime next_start = CLG_MAX_TIME + 1;
        if (sweep->n_started < graph->n_timed)
            next_start = model->commands[graph->by_start[sweep->n_started]].start_ns;
        while (clg_heap_is_due(&sweep->running, MIN(at_ns, next_start))) {
            ClgIndex ended = clg_heap_pop(&sweep->running);
            sweep->last_ended[clg_queue_of_command(model, ended)->process] = ended;
        }
        if (next_start > at_ns)
            return;
        ClgIndex command = graph->by_start[sweep->n_started++];
        clg_heap_push(&sweep->running, model->commands[command].end_ns, command);
    }
}

static bool has_room_for_stall(const ClgGraph *graph, ClgIndex call)
{
    uint32_t past = graph->first_edge[call + 1];
    return !(graph->call_flags[call] & CLG_IS_WAIT) && past > graph->first_edge[call] &&
           graph->edges[past - 1].kind == CLG_EDGE_NONE && clg_may_have_stalled(graph->model, call);
}

/* On a CPU device, a call may seem to wait for a command when its thread only lost its core. So a
 * stall there counts only if it is long, or happens in nearly every call of its site. */
static void tell_stalls_from_accidents(ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    g_autofree SiteCount *sites = g_new0(SiteCount, model->n_sites);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        sites[model->calls[call].site].n_calls++;
        sites[model->calls[call].site].n_stalls += (graph->call_flags[call] & CLG_IS_STALLED) != 0;
    }
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (!(graph->call_flags[call] & CLG_IS_STALLED))
            continue;
        SiteCount site = sites[model->calls[call].site];
        bool is_habit =
            site.n_stalls >= CLG_SHORTEST_LOOP && site.n_stalls >= site.n_calls - site.n_calls / 20;
        if (is_habit || clg_length_of_call(model, call) > CLG_LONGEST_PREEMPTION ||
            !clg_graph_traits(graph, clg_graph_return_gate(graph, call).source)->runs_on_host)
            graph->call_flags[call] |= CLG_IS_NEEDED;
    }
}

void clg_graph_find_stalls(ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    g_autofree ClgIndex *last_ended = clg_indexes_new(model->n_processes);
    Sweep sweep = {.last_ended = last_ended};
    g_auto(ClgHeap) suspects = {0};
    for (ClgIndex call = 0; call <= model->n_calls; call++) {
        bool is_past_end = call == model->n_calls;
        if (!is_past_end && !has_room_for_stall(graph, call))
            continue;
        ClgTime now = is_past_end ? CLG_MAX_TIME : model->calls[call].begin_ns;
        while (clg_heap_is_due(&suspects, now)) {
            sweep_until(graph, &sweep, suspects.entries[0].at_ns);
            examine_call(graph, clg_heap_pop(&suspects), last_ended);
        }
        if (!is_past_end)
            clg_heap_push(&suspects, clg_call_end(model, call), call);
    }
    clg_heap_clear(&sweep.running);
    if (graph->n_stalls > 0)
        tell_stalls_from_accidents(graph);
}
