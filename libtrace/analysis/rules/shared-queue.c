/* Threads that have nothing to do with each other take turns on one in-order queue. It is a lead,
 * as the trace does not show when a thread would have gone on. */
#include "libtrace/analysis/rules/overlap.h"

#define SEVERAL (CLG_NONE - 1)

static ClgIndex thread_of(const ClgModel *model, ClgIndex command)
{
    return clg_thread_of_call(model, model->commands[command].call);
}

/* Whether the kernel's thread was kept from it until another had ended. Some drivers hold a thread
 * in a blocking call until the whole queue is empty. */
static bool was_held_by(const ClgScene *scene, ClgIndex command, ClgIndex other)
{
    const ClgModel *model = scene->model;
    ClgIndex call = model->commands[command].call;
    ClgTime end_ns = model->commands[other].end_ns;
    if (model->calls[call].begin_ns < end_ns)
        return true;
    ClgIndex wait = scene->graph->previous[call];
    return wait != CLG_NONE && (scene->graph->call_flags[wait] & CLG_IS_WAIT) &&
           model->calls[wait].begin_ns < end_ns && end_ns <= clg_call_end(model, wait);
}

/* For each kernel: another thread's that it had to follow, and could have run beside; or CLG_NONE.
 * NULL if no kernel has one. */
static ClgIndex *find_kernels_ahead(const ClgScene *scene)
{
    const ClgModel *model = scene->model;
    ClgIndex *ahead = NULL;
    g_autofree ClgIndex *last_kernels = clg_indexes_new(model->n_queues);
    CLG_FOR_BITS (command, scene->lasting, model->n_commands) {
        if (!clg_is_kernel(model, command) || clg_queue_of_command(model, command)->out_of_order ||
            !clg_overlap_is_long(scene, command))
            continue;
        ClgIndex *last = &last_kernels[clg_command_shape(model, command)->queue];
        if (*last != CLG_NONE && thread_of(model, *last) != thread_of(model, command) &&
            was_held_by(scene, command, *last) && clg_overlap_is_possible(scene, *last, command)) {
            ahead = ahead != NULL ? ahead : clg_indexes_new(model->n_commands);
            ahead[command] = *last;
        }
        *last = command;
    }
    return ahead;
}

/* Whether a cell that one of these threads writes is used by another of them. */
static bool share_memory(const ClgScene *scene, const bool *takes_part)
{
    const ClgModel *model = scene->model;
    const ClgStorage *storage = scene->storage;
    g_autofree ClgIndex *users = clg_indexes_new(storage->n_cells + 1);
    g_autofree bool *is_written = g_new0(bool, storage->n_cells + 1);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex thread = thread_of(model, command);
        if (!takes_part[thread] || clg_is_marker(model, command))
            continue;
        if (clg_storage_is_opaque(storage, command) ||
            clg_command_shape(model, command)->reach != CLG_REACH_LISTED)
            return true;
        uint32_t n_uses = 0;
        const ClgUse *uses = clg_uses_of_command(model, command, &n_uses);
        for (uint32_t i = 0; i < n_uses; i++) {
            ClgCells cells = storage->cells[uses[i].memory];
            for (uint32_t cell = cells.first; cell < cells.past; cell++) {
                users[cell] = users[cell] == CLG_NONE || users[cell] == thread ? thread : SEVERAL;
                is_written[cell] |= uses[i].access & CLG_ACCESS_WRITE;
                if (is_written[cell] && users[cell] == SEVERAL)
                    return true;
            }
        }
    }
    return false;
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    clg_collector_require_times(collector);
    g_autofree ClgIndex *ahead = find_kernels_ahead(scene);
    if (ahead == NULL)
        return;
    g_autofree bool *takes_part = g_new0(bool, model->n_threads);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (ahead[command] != CLG_NONE)
            takes_part[thread_of(model, command)] = takes_part[thread_of(model, ahead[command])] =
                true;
    }
    if (share_memory(scene, takes_part))
        return;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (ahead[command] == CLG_NONE)
            continue;
        ClgIndex call = model->commands[command].call;
        ClgTime shorter_ns = MIN(clg_length_of_command(model, command),
                                 clg_length_of_command(model, ahead[command]));
        /* In a row of such kernels, each is also the one ahead of the next. */
        bool is_in_row = ahead[ahead[command]] != CLG_NONE;
        if (clg_collector_add(collector, call, is_in_row ? shorter_ns / 2 : shorter_ns,
                              CLG_REMEDY_THREAD_QUEUE) &&
            !is_in_row)
            clg_collector_change(collector, call, model->commands[ahead[command]].call,
                                 CLG_REMEDY_THREAD_QUEUE);
    }
}

static void explain(ClgDraft *draft)
{
    clg_draft_conclude(
        draft,
        clg_say(draft,
                "Threads that use different memory share an in-order queue. It kept %s, enqueued "
                "%s, behind those of another thread.",
                clg_say_count(draft, draft->total.count, "kernel", "kernels"),
                clg_say_where(draft)),
        "Give each thread a queue of its own.");
    clg_draft_add_evidence(draft, "The cost is what two kernels at a time would save.");
    g_autofree ClgIndex *ahead = find_kernels_ahead(draft->scene);
    g_assert(ahead != NULL);
    ClgIndex example = clg_call_command(draft->scene->model, draft->total.example);
    clg_overlap_explain(draft, ahead[example], example);
}

const ClgRule clg_rule_shared_queue = {
    .name = "serialized-by-queue",
    .title = "One queue for independent work",
    .family = CLG_FAMILY_SERIALIZATION,
    .is_lead = true,
    .measure = CLG_MEASURE_LOSS,
    .parts = CLG_OVERLAP_PARTS,
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .collect = collect,
    .explain = explain,
};
