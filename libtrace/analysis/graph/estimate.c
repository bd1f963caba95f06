#include "libtrace/analysis/graph/estimate.h"

static bool needs_estimate(const ClgGraph *graph, ClgIndex command)
{
    uint8_t state = graph->model->commands[command].state;
    return (state == CLG_STATE_UNTIMED || state == CLG_STATE_BAD_TIMES) &&
           graph->covering[command] != CLG_NONE;
}

/* For each command: how many kernels of its queue its wait still had to see out, itself included.
 * The kernels share the time evenly; if there are none, the last command takes it. */
static uint32_t *count_sharers(const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    uint32_t *sharers = g_new0(uint32_t, model->n_commands + 1);
    g_autofree ClgIndex *wait = clg_indexes_new(model->n_queues);
    g_autofree uint32_t *count = g_new0(uint32_t, model->n_queues + 1);
    g_autofree ClgIndex *last = clg_indexes_new(model->n_queues);
    for (ClgIndex command = model->n_commands; command-- > 0;) {
        ClgIndex queue = clg_command_shape(model, command)->queue;
        if (!needs_estimate(graph, command))
            continue;
        if (wait[queue] != graph->covering[command]) {
            wait[queue] = graph->covering[command];
            count[queue] = 0;
            last[queue] = command;
            sharers[command] = 1;
        }
        if (clg_is_kernel(model, command)) {
            sharers[last[queue]] = clg_is_kernel(model, last[queue]);
            sharers[command] = ++count[queue];
        }
    }
    return sharers;
}

static void estimate_command(const ClgGraph *graph, ClgCommand *commands, ClgIndex index,
                             uint32_t sharers)
{
    const ClgModel *model = graph->model;
    ClgCommand *command = &commands[index];
    ClgIndex wait = graph->covering[index];
    ClgTime enqueued = model->calls[command->call].begin_ns;
    ClgTime returned = MAX(enqueued, clg_call_end(model, wait));
    ClgTime latency = MIN(CLG_DEFAULT_WAKE, (returned - enqueued) * 2 / 5);
    ClgTime start = enqueued + latency;
    CLG_FOR_EDGES (edge, graph, command->call) {
        if (clg_edge_is_from_command(*edge) && edge->source != index)
            clg_time_raise(&start, commands[edge->source].end_ns);
    }
    start = MIN(start, returned);
    bool blocked = clg_length_of_call(model, wait) >= (2 * CLG_IDLE_WAIT);
    ClgTime length = blocked && sharers > 0 ? MAX(0, returned - latency - start) / sharers : 0;
    command->queued_ns = command->submit_ns = enqueued;
    command->start_ns = start;
    command->end_ns = start + length;
}

uint8_t *clg_estimate_find_processes(const ClgModel *model)
{
    g_autofree int64_t *lacking = g_new0(int64_t, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        uint8_t state = model->commands[i].state;
        lacking[clg_queue_of_command(model, i)->process] +=
            (state == CLG_STATE_UNTIMED || state == CLG_STATE_BAD_TIMES) - clg_has_times(model, i);
    }
    uint8_t *processes = NULL;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        if (lacking[i] <= 0)
            continue;
        processes = processes != NULL ? processes : clg_bits_new(model->n_processes);
        clg_bit_set(processes, i);
    }
    return processes;
}

ClgModel *clg_estimate_times(ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    ClgModel *estimate = g_memdup2(model, sizeof *model);
    estimate->commands = g_memdup2(model->commands, model->n_commands * sizeof(ClgCommand));
    g_autofree uint32_t *sharers = count_sharers(graph);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (needs_estimate(graph, command))
            estimate_command(graph, estimate->commands, command, sharers[command]);
    }
    graph->model = estimate;
    return estimate;
}

void clg_estimate_free(ClgModel *estimate)
{
    g_free(estimate->commands);
    g_free(estimate);
}
