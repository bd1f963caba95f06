/* Lays the times of a trace over its graph. */
#include "libtrace/analysis/base/heap.h"
#include "libtrace/analysis/graph/graph.h"
#include "libtrace/model/cpu-time.h"

/* A thread that made no call for this long, while another made its last, was joining that
 * thread. */
#define SHORTEST_JOIN CLG_MILLISECOND

/* No command starts before its enqueue, so only those pending at one time need sorting. */
void clg_graph_sort_by_start(ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    g_free(graph->by_start);
    ClgIndex *by_start = graph->by_start = g_new0(ClgIndex, model->n_commands + 1);
    uint32_t n_timed = 0;
    bool is_ragged = false;
    ClgTime last_ns = CLG_LONG_AGO;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (!clg_has_times(model, command))
            continue;
        by_start[n_timed++] = command;
        is_ragged |= model->commands[command].start_ns < last_ns;
        last_ns = model->commands[command].start_ns;
    }
    graph->n_timed = n_timed;
    graph->is_ragged = is_ragged;
    if (!graph->is_ragged)
        return;
    g_auto(ClgHeap) pending = {0};
    uint32_t n_sorted = 0;
    for (uint32_t i = 0; i < graph->n_timed; i++) {
        ClgIndex command = graph->by_start[i];
        while (clg_heap_is_due(&pending, model->calls[model->commands[command].call].begin_ns))
            graph->by_start[n_sorted++] = clg_heap_pop(&pending);
        clg_heap_push(&pending, model->commands[command].start_ns, command);
    }
    while (pending.count > 0)
        graph->by_start[n_sorted++] = clg_heap_pop(&pending);
}

static bool agrees_with_times(const ClgModel *model, ClgEdge edge, ClgIndex call)
{
    ClgIndex command = clg_call_command(model, call);
    ClgTime target = clg_call_end(model, call);
    if (clg_edge_is_to_command(edge) && clg_has_times(model, command))
        target = model->commands[command].start_ns;
    else if (clg_edge_is_to_command(edge))
        target = CLG_MAX_TIME;
    if (clg_edge_is_from_command(edge))
        return model->commands[edge.source].start_ns <= target;
    return clg_call_site(model, edge.source)->kind == CLG_CALL_SET_USER_EVENT &&
           model->calls[edge.source].begin_ns < target;
}

/* Drops the edges that the times contradict. An edge from a command without times is moved to the
 * last command that it waited for, which is kept as its gate meanwhile. */
static void keep_timed_edges(ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex command = clg_call_command(model, call);
        bool untimed = command != CLG_NONE && !clg_has_times(model, command);
        CLG_FOR_EDGES (edge, graph, call) {
            if (clg_edge_is_from_command(*edge) && !clg_has_times(model, edge->source)) {
                ClgEdge stand_in = graph->gates[edge->source];
                *edge = stand_in.kind == CLG_EDGE_NONE ? stand_in
                                                       : clg_edge(edge->kind, stand_in.source);
            }
            if (edge->kind != CLG_EDGE_NONE && !agrees_with_times(model, *edge, call))
                *edge = (ClgEdge){0};
            if (untimed && clg_edge_is_from_command(*edge) &&
                (graph->gates[command].kind == CLG_EDGE_NONE ||
                 clg_edge_time(model, *edge) > clg_edge_time(model, graph->gates[command])))
                graph->gates[command] = *edge;
        }
    }
}

ClgIndex *clg_graph_find_flushes(const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    ClgIndex *flushes = g_new(ClgIndex, model->n_commands);
    g_autofree ClgIndex *next = clg_indexes_new(model->n_queues);
    for (ClgIndex call = model->n_calls; call-- > 0;) {
        ClgCallKind kind = clg_call_site(model, call)->kind;
        ClgIndex object = model->calls[call].object;
        if (object != CLG_NONE && (kind == CLG_CALL_FLUSH || kind == CLG_CALL_RELEASE_QUEUE))
            next[object] = call;
        CLG_FOR_EDGES (edge, graph, call) {
            if (edge->kind == CLG_EDGE_WAIT)
                next[clg_command_shape(model, edge->source)->queue] = call;
        }
        if (object != CLG_NONE && kind == CLG_CALL_ENQUEUE)
            flushes[object] = next[clg_command_shape(model, object)->queue];
    }
    return flushes;
}

static bool was_waiting_for_thread(const ClgGraph *graph, ClgIndex call, bool a_thread_ended)
{
    const ClgModel *model = graph->model;
    ClgSpan silence = {clg_call_end(model, graph->previous[call]), model->calls[call].begin_ns};
    ClgTime length = silence.end_ns - silence.begin_ns;
    if (length < (a_thread_ended ? SHORTEST_JOIN : CLG_SHORTEST_SAMPLED / 2))
        return false;
    double share = clg_cpu_share(model, clg_thread_of_call(model, call), silence);
    return share < 0 ? a_thread_ended : share < 0.5;
}

/* Joins, locks and condition variables are not recorded, but show as one thread keeping silent
 * while another works. */
static void find_resumed_calls(ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    bool has_second_caller = false;
    for (ClgIndex site = 1; site < model->n_sites; site++)
        has_second_caller |= model->sites[site].thread != model->sites[0].thread;
    if (!has_second_caller)
        return;
    g_autofree ClgIndex *last_call = clg_indexes_new(model->n_threads);
    for (ClgIndex call = 0; call < model->n_calls; call++)
        last_call[clg_thread_of_call(model, call)] = call;
    g_autofree ClgIndex *latest = clg_indexes_new(model->n_processes);
    g_autofree ClgIndex *latest_last = g_new0(ClgIndex, model->n_processes);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex process = clg_process_of_call(model, call);
        ClgIndex previous = graph->previous[call];
        if (previous != latest[process] &&
            (previous == CLG_NONE ||
             was_waiting_for_thread(graph, call, latest_last[process] > previous)))
            graph->call_flags[call] |= CLG_IS_RESUMED;
        latest[process] = call;
        if (call == last_call[clg_thread_of_call(model, call)])
            latest_last[process] = call;
    }
}

/* Polling for an event that never completes covers no command, and yet is no teardown. */
static void add_futile_polls(const ClgModel *model, ClgSpan *spans)
{
    for (const ClgLink *link = model->links; link < model->links + model->n_links; link++) {
        if (clg_call_site(model, link->call)->kind != CLG_CALL_POLL)
            continue;
        ClgIndex command = clg_call_command(model, link->source);
        ClgSpan *span = &spans[clg_process_of_call(model, link->call)];
        if (span->end_ns != CLG_LONG_AGO &&
            (command == CLG_NONE || model->commands[command].state == CLG_STATE_FAILED ||
             model->commands[command].state == CLG_STATE_UNFINISHED))
            clg_time_raise(&span->end_ns, clg_call_end(model, link->call));
    }
}

static ClgSpan *find_working_spans(const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    ClgSpan *spans = g_new0(ClgSpan, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        spans[i] = (ClgSpan){model->processes[i].end_ns, CLG_LONG_AGO};
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        ClgSpan *span = &spans[clg_queue_of_command(model, i)->process];
        ClgIndex last_call = graph->covering[i] != CLG_NONE ? graph->covering[i] : command->call;
        if (span->end_ns == CLG_LONG_AGO)
            span->begin_ns = model->calls[command->call].begin_ns;
        clg_time_raise(&span->end_ns, MAX(command->end_ns, clg_call_end(model, last_call)));
    }
    add_futile_polls(model, spans);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        /* A trace that was cut out of a run has no start-up or teardown. */
        const ClgProcess *process = &model->processes[i];
        if (process->unrecorded_before_ns > 0 && spans[i].end_ns != CLG_LONG_AGO)
            spans[i].begin_ns = process->begin_ns;
        if (process->ran_on && spans[i].end_ns != CLG_LONG_AGO)
            spans[i].end_ns = process->end_ns;
        clg_time_raise(&spans[i].end_ns, spans[i].begin_ns);
    }
    return spans;
}

void clg_graph_add_times(ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    graph->gates = g_new0(ClgEdge, model->n_commands);
    g_autofree ClgIndex *flushes = clg_graph_find_flushes(graph);
    clg_graph_sort_by_start(graph);
    keep_timed_edges(graph);
    find_resumed_calls(graph);
    graph->working = find_working_spans(graph);
    clg_graph_learn_latencies(graph, flushes);
    clg_graph_find_stalls(graph);
    clg_graph_find_gates(graph, flushes);
}
