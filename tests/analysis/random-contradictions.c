#include "tests/analysis/random-traces.h"

static void drop_times(ClgCommand *command, ClgCommandState state)
{
    command->queued_ns = command->submit_ns = command->start_ns = command->end_ns = CLG_NO_TIME;
    command->state = (uint8_t)state;
}

static ClgTime roll_time_after(const ClgModel *model, GRand *dice, ClgTime at_ns)
{
    ClgTime later = at_ns + roll_length(dice);
    return MIN(model->end_ns, later);
}

void random_trace_contradict_times(ClgModel *model, guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgCommand *command = &model->commands[i];
        if (roll(dice, 12) == 0) {
            drop_times(command, 1 + roll(dice, CLG_N_STATES - 1));
        } else if (command->state == CLG_STATE_COMPLETE && roll(dice, 3) == 0) {
            command->submit_ns = roll(dice, 2) ? CLG_NO_TIME : command->queued_ns;
            command->start_ns = roll_time_after(model, dice, command->queued_ns);
            command->end_ns = roll_time_after(model, dice, command->start_ns);
        }
    }
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        ClgCall *call = &model->calls[i];
        if (roll(dice, 6) == 0)
            call->end_ns = roll_time_after(model, dice, call->begin_ns);
        if (roll(dice, 100) == 0)
            call->end_ns = CLG_NO_TIME;
    }
    for (ClgIndex i = 0; i < model->n_threads; i++)
        model->threads[i].of_runtime = roll(dice, 4) == 0;
}

static uint64_t roll_size(GRand *dice, uint64_t most)
{
    const uint64_t sizes[] = {0, 1, 7, 4096, 1 << 20, UINT32_MAX, most / 2 + 1, most};
    uint64_t size = sizes[roll(dice, G_N_ELEMENTS(sizes))];
    return MIN(size, most);
}

static ClgIndex roll_index(GRand *dice, uint32_t count)
{
    return count == 0 || roll(dice, 4) == 0 ? CLG_NONE : roll(dice, count);
}

static void contradict_shape(ClgShape *shape, GRand *dice)
{
    if (roll(dice, 2))
        shape->bytes = roll(dice, 8) ? (int64_t)roll_size(dice, INT64_MAX) : -1;
    shape->name = roll(dice, 2) && shape->build == CLG_NONE ? NULL : shape->name;
    shape->reach = roll(dice, CLG_REACH_ANY + 1);
    shape->dimensions = roll(dice, 4);
    for (int i = 0; i < 3; i++) {
        shape->global[i] = roll_size(dice, UINT64_MAX);
        shape->local[i] = roll(dice, 2) ? roll(dice, 2) : roll_size(dice, UINT64_MAX);
    }
    shape->local_bytes = roll_size(dice, UINT64_MAX);
    shape->preferred_multiple = (uint32_t)roll_size(dice, UINT32_MAX);
    shape->largest_group = (uint32_t)roll_size(dice, UINT32_MAX);
}

static void contradict_memory(ClgModel *model, GRand *dice)
{
    for (ClgIndex i = 0; i < model->n_memories; i++) {
        if (roll(dice, 3) == 0)
            model->memories[i] = (ClgMemory){roll(dice, model->n_contexts),
                                             roll(dice, CLG_N_MEMORY_KINDS),
                                             roll(dice, 64),
                                             roll_size(dice, UINT64_MAX),
                                             roll_size(dice, UINT64_MAX),
                                             roll_index(dice, i),
                                             roll_size(dice, UINT64_MAX),
                                             CLG_NO_TIME,
                                             CLG_NO_TIME};
    }
    for (ClgIndex i = 0; i < model->n_uses; i++) {
        if (roll(dice, 4) == 0)
            model->uses[i] = (ClgUse){roll(dice, model->n_memories), roll(dice, 4)};
    }
    for (ClgUseSet *set = model->use_sets; set < model->use_sets + model->n_use_sets; set++) {
        if (roll(dice, 6) == 0)
            set->count = roll(dice, model->n_uses - set->first + 1);
    }
    for (ClgIndex i = 0; i < model->n_transfers; i++) {
        if (roll(dice, 12) == 0)
            model->transfers[i] = (ClgTransfer){roll_size(dice, INT64_MAX),
                                                roll_size(dice, CLG_MAX_TIME),
                                                (int64_t)roll_size(dice, CLG_MAX_TIME) - 1,
                                                model->transfers[i].command,
                                                roll(dice, 3),
                                                roll(dice, 3),
                                                (uint8_t)roll(dice, 4)};
    }
}

static ClgIndex roll_object(const ClgModel *model, GRand *dice, const ClgCall *call)
{
    switch (model->sites[call->site].kind) {
    case CLG_CALL_ENQUEUE:
        return call->object;
    case CLG_CALL_CREATE_MEMORY:
    case CLG_CALL_RELEASE_MEMORY:
        return roll_index(dice, model->n_memories);
    case CLG_CALL_CREATE_CONTEXT:
    case CLG_CALL_RELEASE_CONTEXT:
        return roll_index(dice, model->n_contexts);
    case CLG_CALL_CREATE_KERNEL:
    case CLG_CALL_RELEASE_KERNEL:
        return roll_index(dice, model->n_kernels);
    default:
        return CLG_NONE;
    }
}

static void contradict_calls(ClgModel *model, GRand *dice)
{
    for (ClgCall *call = model->calls; call < model->calls + model->n_calls; call++) {
        if (roll(dice, 12) == 0)
            call->object = roll_object(model, dice, call);
    }
    for (ClgSite *site = model->sites; site < model->sites + model->n_sites; site++) {
        site->unreleased ^= roll(dice, 4) == 0;
        site->blocking ^= roll(dice, 20) == 0;
        site->result = roll(dice, 20) ? site->result : -5;
    }
    for (ClgIndex i = 0; i < model->n_kernels; i++)
        model->kernels[i].build = roll_index(dice, model->n_calls);
    for (ClgIndex i = 0; i < model->n_frames; i++) {
        if (roll(dice, 6) == 0)
            model->frames[i] = (ClgFrame){0};
    }
    for (ClgIndex i = 0; i < model->n_stacks; i++) {
        if (roll(dice, 10) == 0)
            model->stacks[i] = (ClgStack){0, 0, CLG_NONE};
    }
}

static void stretch(ClgTime *time, ClgTime factor)
{
    if (*time != CLG_NO_TIME)
        *time *= factor;
}

/* To months, and short enough that its durations still add up. */
static void stretch_run(ClgModel *model)
{
    ClgTime factor = CLG_MAX_TIME / 4 / model->end_ns;
    stretch(&model->end_ns, factor);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        stretch(&model->processes[i].begin_ns, factor);
        stretch(&model->processes[i].end_ns, factor);
    }
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        stretch(&model->calls[i].begin_ns, factor);
        stretch(&model->calls[i].end_ns, factor);
    }
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        stretch(&model->commands[i].queued_ns, factor);
        stretch(&model->commands[i].submit_ns, factor);
        stretch(&model->commands[i].start_ns, factor);
        stretch(&model->commands[i].end_ns, factor);
    }
}

void random_trace_contradict_facts(ClgModel *model, guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        if (roll(dice, 2))
            contradict_shape(&model->shapes[i], dice);
    }
    if (seed % 4 == 1)
        stretch_run(model);
    contradict_memory(model, dice);
    contradict_calls(model, dice);
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        if (roll(dice, 2))
            model->devices[i].compute_units = (uint32_t)roll_size(dice, UINT32_MAX);
    }
    for (ClgIndex i = 0; i < model->n_cpu_samples; i++) {
        if (roll(dice, 20) == 0)
            model->cpu_samples[i].cpu_ns = (ClgTime)roll_size(dice, CLG_MAX_TIME);
        if (roll(dice, 20) == 0)
            model->cpu_samples[i].runnable_ns =
                roll(dice, 2) ? CLG_NO_TIME : (ClgTime)roll_size(dice, CLG_MAX_TIME);
    }
    for (ClgIndex i = 0; i < model->n_processes && roll(dice, 4) == 0; i++) {
        if (model->n_stops == 0 || model->stops[model->n_stops - 1].process < i)
            CLG_MODEL_APPEND(model, stops,
                             (ClgStop){i, model->end_ns / 3 * roll(dice, 2), model->end_ns / 2,
                                       model->n_stops % 2 == 0});
    }
}
