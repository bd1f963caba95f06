/* The driver's side of the simulator. */
#include "tests/analysis/simulator-private.h"

#include <stdlib.h>

ClgTime sim_latency(Sim *sim, ClgTime usual_ns)
{
    if (usual_ns != SIM_HANDOFF_NS)
        usual_ns *= MAX(1, sim->driver.slowness);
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
