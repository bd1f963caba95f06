/* The rules of model.h. Each check may rely on those before it in `checks`. */
#include "libtrace/store/arrays.h"
#include "libtrace/store/store-private.h"

enum { MAX_DRIFT_PPB = 999999999 };

/* Returns what is wrong with one element, or NULL. */
typedef const char *Check(const ClgModel *model, ClgIndex index);

static bool is_between(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

static bool is_span_or_unknown(ClgTime ns)
{
    return ns == CLG_NO_TIME || is_between(ns, 0, CLG_MAX_TIME);
}

static bool is_run(ClgIndex first, uint32_t count, uint32_t array_length)
{
    return count <= CLG_MAX_RUN && (uint64_t)first + count <= array_length;
}

static ClgIndex call_process(const ClgModel *model, ClgIndex call)
{
    return model->threads[clg_call_site(model, call)->thread].process;
}

static bool field_is_valid(const ClgModel *model, const ClgField *field, const void *value)
{
    if (field->type == CLG_FIELD_TIME)
        return is_between(*(const ClgTime *)value, 0, model->end_ns) ||
               (field->optional && *(const ClgTime *)value == CLG_NO_TIME);
    if (field->type == CLG_FIELD_TEXT)
        return field->optional || *(const char *const *)value != NULL;
    if (field->type != CLG_FIELD_INDEX)
        return true;
    ClgIndex index = *(const ClgIndex *)value;
    return index < clg_model_count(model, field->target) || (field->optional && index == CLG_NONE);
}

static char *check_fields(const ClgModel *model, const ClgStoredArray *table, ClgIndex first)
{
    for (ClgIndex index = first; index < clg_model_count(model, table->count_offset); index++) {
        const char *element = clg_stored_array_element(table, model, index);
        for (const ClgField *field = table->fields; field < table->fields + table->n_fields;
             field++) {
            if (!field_is_valid(model, field, element + field->offset))
                return g_strdup_printf("row %u of %s has its %s out of range", index + 1,
                                       table->name, field->column);
        }
    }
    return NULL;
}

static const char *check_process(const ClgModel *model, ClgIndex index)
{
    static const int64_t max_date = (int64_t)1 << 62; /* the year 2116 */
    const ClgProcess *process = &model->processes[index];
    if (!is_between(process->monotonic_origin_ns, -CLG_MAX_TIME, CLG_MAX_UPTIME) ||
        !is_between(process->realtime_origin_ns, -CLG_MAX_TIME, max_date) ||
        !is_span_or_unknown(process->recorder_ns))
        return "has an impossible clock";
    return process->end_ns < process->begin_ns ? "ends before it begins" : NULL;
}

static const char *check_stop(const ClgModel *model, ClgIndex index)
{
    const ClgStop *stop = &model->stops[index];
    if (stop->end_ns < stop->begin_ns)
        return "ends before it begins";
    if (index == 0 || stop[-1].process < stop->process)
        return NULL;
    return stop[-1].process > stop->process || stop[-1].end_ns > stop->begin_ns ? "is out of order"
                                                                                : NULL;
}

static const char *check_cpu_sample(const ClgModel *model, ClgIndex index)
{
    const ClgCpuSample *sample = &model->cpu_samples[index];
    if (!is_between(sample->cpu_ns, 0, CLG_MAX_TIME) || !is_span_or_unknown(sample->runnable_ns))
        return "has an impossible CPU time";
    if (index == 0 || sample[-1].thread < sample->thread)
        return NULL;
    return sample[-1].thread > sample->thread || sample[-1].at_ns > sample->at_ns
               ? "is out of order"
               : NULL;
}

static const char *check_host_sample(const ClgModel *model, ClgIndex index)
{
    const ClgHostSample *sample = &model->host_samples[index];
    if (sample->end_ns < sample->at_ns)
        return "ends before it begins";
    if (index == 0 || sample[-1].thread < sample->thread)
        return NULL;
    return sample[-1].thread > sample->thread || sample[-1].end_ns > sample->at_ns
               ? "is out of order"
               : NULL;
}

static const char *check_range(const ClgModel *model, ClgIndex index)
{
    const ClgNamedRange *range = &model->ranges[index];
    if (range->end_ns < range->begin_ns)
        return "ends before it begins";
    if (index == 0 || range[-1].thread < range->thread)
        return NULL;
    return range[-1].thread > range->thread || range[-1].begin_ns > range->begin_ns
               ? "is out of order"
               : NULL;
}

static const char *check_device(const ClgModel *model, ClgIndex index)
{
    return is_span_or_unknown(model->devices[index].clock_error_ns) ? NULL
                                                                    : "has an impossible clock";
}

static const char *check_clock(const ClgModel *model, ClgIndex index)
{
    const ClgClock *clock = &model->clocks[index];
    if (!is_between(clock->origin_ns, -CLG_MAX_TIME, CLG_MAX_TIME) ||
        clock->drift_ppb < -MAX_DRIFT_PPB || !is_span_or_unknown(clock->error_ns))
        return "is impossible";
    if (index == 0 || clock[-1].device < clock->device)
        return NULL;
    return clock[-1].device > clock->device || clock[-1].first_command > clock->first_command
               ? "is out of order"
               : NULL;
}

static const char *check_rejected_times(const ClgModel *model, ClgIndex index)
{
    const ClgRejectedTimes *times = &model->rejected_times[index];
    return index > 0 && times[-1].command >= times->command ? "is out of order" : NULL;
}

static const char *check_queue(const ClgModel *model, ClgIndex index)
{
    const ClgQueue *queue = &model->queues[index];
    bool at_home = model->devices[queue->device].process == queue->process &&
                   model->contexts[queue->context].process == queue->process;
    return at_home ? NULL : "has a device or context of another process";
}

static const char *check_memory(const ClgModel *model, ClgIndex index)
{
    ClgIndex parent = model->memories[index].parent;
    return parent != CLG_NONE && parent >= index ? "is older than its parent" : NULL;
}

static const char *check_use(const ClgModel *model, ClgIndex index)
{
    return model->uses[index].access > (CLG_ACCESS_READ | CLG_ACCESS_WRITE)
               ? "has an unknown kind of access"
               : NULL;
}

static const char *check_use_set(const ClgModel *model, ClgIndex index)
{
    const ClgUseSet *set = &model->use_sets[index];
    return is_run(set->first, set->count, model->n_uses) ? NULL : "has its uses out of range";
}

static const char *check_stack(const ClgModel *model, ClgIndex index)
{
    const ClgStack *stack = &model->stacks[index];
    if (!is_run(stack->first, stack->count, model->n_frames))
        return "has its frames out of range";
    return stack->own_frame != CLG_NONE && stack->own_frame - stack->first >= stack->count
               ? "blames a frame of another stack"
               : NULL;
}

static const char *check_shape(const ClgModel *model, ClgIndex index)
{
    const ClgShape *shape = &model->shapes[index];
    return shape->dimensions > 3 || shape->bytes < -1 ? "has an impossible size" : NULL;
}

static bool object_is_valid(const ClgModel *model, ClgIndex call)
{
    ClgIndex object = model->calls[call].object;
    switch (clg_call_site(model, call)->kind) {
    case CLG_CALL_ENQUEUE:
        return object < model->n_commands && model->commands[object].call == call;
    case CLG_CALL_FINISH:
    case CLG_CALL_FLUSH:
    case CLG_CALL_CREATE_QUEUE:
    case CLG_CALL_RELEASE_QUEUE:
        return object < model->n_queues &&
               model->queues[object].process == call_process(model, call);
    case CLG_CALL_CREATE_MEMORY:
    case CLG_CALL_RELEASE_MEMORY:
        return object < model->n_memories;
    case CLG_CALL_CREATE_CONTEXT:
    case CLG_CALL_RELEASE_CONTEXT:
        return object < model->n_contexts;
    case CLG_CALL_CREATE_KERNEL:
    case CLG_CALL_RELEASE_KERNEL:
        return object < model->n_kernels;
    case CLG_CALL_POLL:
    case CLG_CALL_SET_USER_EVENT:
    case CLG_CALL_BUILD:
        return true;
    default:
        return false;
    }
}

static bool is_measured(ClgMeasurement measured)
{
    return is_between(measured.baseline_ns, 0, CLG_MAX_TIME) &&
           is_between(measured.low_ns, -CLG_MAX_TIME, measured.saving_ns) &&
           is_between(measured.high_ns, measured.saving_ns, CLG_MAX_TIME);
}

static const char *check_trial(const ClgModel *model, ClgIndex index)
{
    const ClgTrial *trial = &model->trials[index];
    if (trial->rounds == 0)
        return trial->outcome <= CLG_TRIAL_SLOWER ? "has an outcome without a timed round" : NULL;
    if (!is_measured(trial->stretch) || !is_measured(trial->run))
        return "has an impossible measurement";
    return trial->outcome == CLG_TRIAL_FASTER && trial->stretch.low_ns <= 0
               ? "is faster with no saving"
               : NULL;
}

static const char *check_examination(const ClgModel *model, ClgIndex index)
{
    const ClgExamination *examination = &model->examinations[index];
    if (model->shapes[examination->shape].name == NULL)
        return "is of no kernel";
    return is_span_or_unknown(examination->median_ns) ? NULL : "has an impossible time";
}

static const char *check_kernel_lead(const ClgModel *model, ClgIndex index)
{
    return model->kernel_leads[index].per_mille <= 1000 ? NULL : "has an impossible share";
}

static const char *check_size_timing(const ClgModel *model, ClgIndex index)
{
    return is_between(model->size_timings[index].duration_ns, 0, CLG_MAX_TIME)
               ? NULL
               : "has an impossible time";
}

static const char *check_call(const ClgModel *model, ClgIndex index)
{
    const ClgCall *call = &model->calls[index];
    if (call->site >= model->n_sites)
        return "has its site_id out of range";
    if (call->begin_ns < (index > 0 ? call[-1].begin_ns : 0))
        return "is out of order";
    if (!is_between(clg_call_end(model, index), call->begin_ns, model->end_ns))
        return "ends before it begins, or after the trace";
    return call->object == CLG_NONE || object_is_valid(model, index)
               ? NULL
               : "names no object of its kind";
}

static const char *check_link(const ClgModel *model, ClgIndex index)
{
    const ClgLink *link = &model->links[index];
    if (link->call >= model->n_calls || link->source >= model->n_calls)
        return "names no call";
    if (index > 0 && (link[-1].call > link->call ||
                      (link[-1].call == link->call && link[-1].source >= link->source)))
        return "is out of order";
    if (link->source >= link->call && clg_call_site(model, link->call)->kind != CLG_CALL_POLL)
        return "names an event that was not made yet, which could close a cycle";
    ClgCallKind maker = clg_call_site(model, link->source)->kind;
    if (maker != CLG_CALL_ENQUEUE && maker != CLG_CALL_CREATE_USER_EVENT)
        return "names a call that made no event";
    return call_process(model, link->call) != call_process(model, link->source)
               ? "names an event of another process"
               : NULL;
}

static const char *check_command_times(const ClgModel *model, const ClgCommand *command)
{
    const ClgTime times[] = {command->queued_ns, command->submit_ns, command->start_ns,
                             command->end_ns};
    bool complete = command->state == CLG_STATE_COMPLETE;
    if (complete && (command->start_ns == CLG_NO_TIME || command->end_ns == CLG_NO_TIME))
        return "is complete but lacks times";
    ClgTime latest = model->calls[command->call].begin_ns;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        if (times[i] == CLG_NO_TIME)
            continue;
        if (!complete)
            return "has times but is not complete";
        if (!is_between(times[i], latest, model->end_ns))
            return "has its times out of order";
        latest = times[i];
    }
    return NULL;
}

static const char *check_command(const ClgModel *model, ClgIndex index)
{
    const ClgCommand *command = &model->commands[index];
    if (command->call >= model->n_calls || clg_call_command(model, command->call) != index)
        return "has no enqueue call";
    if (index > 0 && command[-1].call >= command->call)
        return "is out of order";
    if (command->shape >= model->n_shapes || command->state >= CLG_N_STATES ||
        (command->use_set != CLG_NONE && command->use_set >= model->n_use_sets))
        return "has its shape, state or memory objects out of range";
    if (model->queues[model->shapes[command->shape].queue].process !=
        call_process(model, command->call))
        return "is on a queue of another process";
    return check_command_times(model, command);
}

static const char *check_transfer(const ClgModel *model, ClgIndex index)
{
    const ClgTransfer *transfer = &model->transfers[index];
    if (transfer->command >= model->n_commands ||
        (index > 0 && transfer[-1].command >= transfer->command))
        return "is out of order";
    ClgCommandKind kind = clg_command_shape(model, transfer->command)->kind;
    if (kind != CLG_COMMAND_READ && kind != CLG_COMMAND_WRITE)
        return "is no read or write";
    return is_between(transfer->offset, -1, CLG_MAX_TIME) && transfer->host_bytes <= CLG_MAX_TIME &&
                   transfer->host_address <= INT64_MAX &&
                   transfer->host_memory <= CLG_HOST_MEMORY_PINNED
               ? NULL
               : "has an impossible range";
}

#define CHECK_OF(part, array, function) #array, CLG_COUNT_OFFSET(array), function, CLG_CHECK_##part
#define CHECK(array, function) CHECK_OF(SMALL_TABLES, array, function)

static const struct {
    const char *array;
    size_t count_offset;
    Check *check;
    unsigned part;
} checks[] = {
    {CHECK(processes, check_process)},
    {CHECK(stops, check_stop)},
    {CHECK(cpu_samples, check_cpu_sample)},
    {CHECK(host_samples, check_host_sample)},
    {CHECK_OF(LONG_TABLES, ranges, check_range)},
    {CHECK(devices, check_device)},
    {CHECK(clocks, check_clock)},
    {CHECK(rejected_times, check_rejected_times)},
    {CHECK(queues, check_queue)},
    {CHECK_OF(LONG_TABLES, memories, check_memory)},
    {CHECK_OF(LONG_TABLES, uses, check_use)},
    {CHECK_OF(LONG_TABLES, use_sets, check_use_set)},
    {CHECK(stacks, check_stack)},
    {CHECK(shapes, check_shape)},
    {CHECK(trials, check_trial)},
    {CHECK(examinations, check_examination)},
    {CHECK(kernel_leads, check_kernel_lead)},
    {CHECK(size_timings, check_size_timing)},
    {CHECK_OF(CALLS, calls, check_call)},
    {CHECK_OF(LINKS_AND_TRANSFERS, links, check_link)},
    {CHECK_OF(CALLS, commands, check_command)},
    {CHECK_OF(LINKS_AND_TRANSFERS, transfers, check_transfer)},
};

/* Totals of durations must fit a ClgTime, with room to spare. */
static bool durations_are_summable(const ClgModel *model)
{
    double total = 0;
    for (ClgIndex call = 0; call < model->n_calls; call++)
        total += (double)(clg_call_end(model, call) - model->calls[call].begin_ns);
    for (ClgIndex index = 0; index < model->n_commands; index++) {
        const ClgCommand *command = &model->commands[index];
        if (command->state == CLG_STATE_COMPLETE)
            total += (double)(command->end_ns - command->start_ns);
    }
    return total < 0x1p61;
}

static char *run_check(const ClgModel *model, size_t which, ClgIndex first)
{
    for (ClgIndex index = first; index < clg_model_count(model, checks[which].count_offset);
         index++) {
        const char *flaw = checks[which].check(model, index);
        if (flaw != NULL)
            return g_strdup_printf("row %u of %s %s", index + 1, checks[which].array, flaw);
    }
    return NULL;
}

char *clg_store_find_flaw_from(const ClgModel *model, const ClgStoredArray *table, ClgIndex first)
{
    char *flaw = check_fields(model, table, first);
    for (size_t i = 0; flaw == NULL && i < G_N_ELEMENTS(checks); i++)
        flaw = checks[i].count_offset == table->count_offset ? run_check(model, i, first) : NULL;
    return flaw;
}

char *clg_store_find_flaw_in(const ClgModel *model, unsigned parts)
{
    if (!is_between(model->end_ns, 0, CLG_MAX_TIME))
        return g_strdup("its length is out of range");
    char *flaw = NULL;
    for (const ClgStoredArray *table = clg_stored_arrays; flaw == NULL && table->name != NULL;
         table++) {
        if (parts & (table->is_long ? CLG_CHECK_LONG_TABLES : CLG_CHECK_SMALL_TABLES))
            flaw = check_fields(model, table, 0);
    }
    for (size_t i = 0; flaw == NULL && i < G_N_ELEMENTS(checks); i++)
        flaw = parts & checks[i].part ? run_check(model, i, 0) : NULL;
    if (flaw != NULL)
        return flaw;
    if (parts & CLG_CHECK_CALLS && !durations_are_summable(model))
        return g_strdup("its durations add up to many decades");
    return NULL;
}

char *clg_store_find_flaw(const ClgModel *model)
{
    return clg_store_find_flaw_in(model, ~0U);
}
