/* The driver's side of the simulator. */
#include "tests/analysis/simulator-private.h"

#include <stdlib.h>

ClgTime sim_latency(Sim *sim, ClgTime usual_ns)
{
    if (sim->noise == NULL)
        return usual_ns;
    double most = g_rand_int_range(sim->noise, 0, 50) == 0 ? 40 : 2;
    return (ClgTime)((double)usual_ns * g_rand_double_range(sim->noise, 0, most));
}

ClgTime sim_event_time(const Sim *sim, SimEvent event)
{
    ClgIndex command = clg_call_command(sim->model, event - 1);
    if (command != CLG_NONE)
        return sim->model->commands[command].end_ns;
    SimEvent setter = GPOINTER_TO_UINT(g_hash_table_lookup(sim->setters, GUINT_TO_POINTER(event)));
    return setter != 0 ? sim->model->calls[setter - 1].begin_ns : CLG_NO_TIME;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const ClgTime *)a > *(const ClgTime *)b) -
           (*(const ClgTime *)a < *(const ClgTime *)b);
}

/* Kernels take one compute unit for each work-group. */
static ClgTime place_kernel(Sim *sim, ClgIndex device, const SimCommand *request, ClgTime ready,
                            ClgTime length)
{
    ClgTime *free_at = SIM_STATE(sim, SimDeviceState, devices, device)->free_at;
    uint32_t units = MIN(sim->model->devices[device].compute_units, SIM_MOST_UNITS);
    uint32_t needed = sim->driver.takes_turns ? units : CLAMP(request->groups, 1, units);
    ClgTime start = MAX(ready, free_at[needed - 1] + SIM_HANDOFF_NS);
    uint32_t past = needed;
    while (past < units && free_at[past] <= start)
        past++;
    for (uint32_t i = past - needed; i < past; i++)
        free_at[i] = start + length;
    qsort(free_at, units, sizeof(ClgTime), compare_times);
    return start;
}

static void run_command(Sim *sim, SimQueueState *state, const SimPending *pending)
{
    ClgCommand *command = &sim->model->commands[pending->command];
    const SimCommand *request = &pending->request;
    const ClgQueue *queue = &sim->model->queues[request->queue - 1];
    bool is_marker = request->kind == CLG_COMMAND_MARKER || request->kind == CLG_COMMAND_BARRIER;
    bool joins = !queue->out_of_order || (is_marker && request->after == 0);
    ClgTime after = joins ? state->busy_until : state->barrier_end;
    if (request->after != 0)
        after = MAX(after, sim_event_time(sim, request->after));
    ClgTime launched = pending->submit_ns + sim_latency(sim, SIM_LAUNCH_NS);
    ClgTime handed_over = after + sim_latency(sim, SIM_HANDOFF_NS);
    ClgTime start = MAX(launched, handed_over);
    ClgTime length = request->ns;
    if (request->writes != 0 && g_hash_table_add(sim->used, GUINT_TO_POINTER(request->writes)))
        length += sim->driver.first_use_ns;
    if (request->kind == CLG_COMMAND_KERNEL) {
        if (g_hash_table_add(sim->compiled, GUINT_TO_POINTER(command->shape)))
            start += sim->driver.compile_ns;
        start = place_kernel(sim, queue->device, request, start, length);
    }
    command->submit_ns = pending->submit_ns;
    command->start_ns = start;
    command->end_ns = start + length;
    command->state = CLG_STATE_COMPLETE;
    state->busy_until = MAX(state->busy_until, command->end_ns);
    if (request->kind == CLG_COMMAND_BARRIER)
        state->barrier_end = command->end_ns;
    if (sim->driver.queue_depth > 0)
        g_array_append_val(state->ends, command->end_ns);
    SimDeviceState *device = SIM_STATE(sim, SimDeviceState, devices, queue->device);
    device->busy_until = MAX(device->busy_until, command->end_ns);
}

void sim_schedule(Sim *sim, ClgIndex queue)
{
    SimQueueState *state = SIM_STATE(sim, SimQueueState, queues, queue);
    guint done = 0;
    for (; done < state->pending->len; done++) {
        const SimPending *pending = &g_array_index(state->pending, SimPending, done);
        SimEvent after = pending->request.after;
        if (pending->submit_ns == CLG_NO_TIME ||
            (after != 0 && sim_event_time(sim, after) == CLG_NO_TIME))
            break;
        run_command(sim, state, pending);
    }
    g_array_remove_range(state->pending, 0, done);
}

void sim_submit(Sim *sim, ClgIndex queue, ClgTime at_ns)
{
    GArray *all = SIM_STATE(sim, SimQueueState, queues, queue)->pending;
    for (guint i = 0; i < all->len; i++) {
        SimPending *pending = &g_array_index(all, SimPending, i);
        if (pending->submit_ns == CLG_NO_TIME)
            pending->submit_ns = MAX(at_ns, sim->model->commands[pending->command].queued_ns);
    }
    sim_schedule(sim, queue);
}

static int compare_calls(const void *first, const void *second, void *data)
{
    const ClgCall *calls = data;
    ClgIndex a = *(const ClgIndex *)first;
    ClgIndex b = *(const ClgIndex *)second;
    int order = compare_times(&calls[a].begin_ns, &calls[b].begin_ns);
    return order != 0 ? order : (a > b) - (a < b);
}

static int compare_links(const void *a, const void *b)
{
    return compare_times(&(ClgTime){((const ClgLink *)a)->call},
                         &(ClgTime){((const ClgLink *)b)->call});
}

static int compare_samples(const void *first, const void *second)
{
    const ClgCpuSample *a = first;
    const ClgCpuSample *b = second;
    return a->thread != b->thread ? (a->thread > b->thread) - (a->thread < b->thread)
                                  : compare_times(&a->at_ns, &b->at_ns);
}

static bool calls_are_sorted(const ClgModel *model)
{
    for (ClgIndex i = 1; i < model->n_calls; i++) {
        if (model->calls[i].begin_ns < model->calls[i - 1].begin_ns)
            return false;
    }
    return true;
}

void sim_sort_model(ClgModel *model)
{
    qsort(model->cpu_samples, model->n_cpu_samples, sizeof(ClgCpuSample), compare_samples);
    if (calls_are_sorted(model))
        return;
    g_autofree ClgIndex *order = g_new(ClgIndex, model->n_calls);
    g_autofree ClgIndex *moved_to = g_new(ClgIndex, model->n_calls);
    g_autofree ClgCall *calls = g_memdup2(model->calls, model->n_calls * sizeof(ClgCall));
    g_autofree ClgCommand *commands =
        g_memdup2(model->commands, model->n_commands * sizeof(ClgCommand));
    for (ClgIndex i = 0; i < model->n_calls; i++)
        order[i] = i;
    qsort_r(order, model->n_calls, sizeof(ClgIndex), compare_calls, calls);
    model->n_commands = 0;
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        moved_to[order[i]] = i;
        model->calls[i] = calls[order[i]];
        if (clg_call_command(model, i) == CLG_NONE)
            continue;
        model->commands[model->n_commands] = commands[model->calls[i].object];
        model->commands[model->n_commands].call = i;
        model->calls[i].object = model->n_commands++;
    }
    for (ClgIndex i = 0; i < model->n_links; i++)
        model->links[i] =
            (ClgLink){moved_to[model->links[i].call], moved_to[model->links[i].source]};
    if (model->n_links > 0)
        qsort(model->links, model->n_links, sizeof(ClgLink), compare_links);
}
