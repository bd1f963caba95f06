/* The methods for remedies at enqueues. */
#include "cli/try/methods.h"

#include "cli/try/lanes.h"
#include "libtrace/analysis/base/support.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"

void clg_add_flushes(const ClgRemedyGroup *group)
{
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_FLUSH},
                    "Call clFlush after the enqueue at %s.");
}

void clg_drop_event(const ClgRemedyGroup *group)
{
    const ClgModel *model = group->model;
    g_autofree bool *is_source = g_new0(bool, model->n_sites);
    CLG_FOR_REMEDIES (remedy, group->experiment->finding) {
        if (remedy->kind == CLG_REMEDY_DROP_EVENT && remedy->other_site != CLG_NONE)
            is_source[remedy->other_site] = true;
    }
    g_autofree uint8_t *sources = g_new0(uint8_t, model->n_calls);
    for (ClgIndex call = 0; call < model->n_calls; call++)
        sources[call] = is_source[model->calls[call].site];
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_DROP_EVENT},
                    "At %s, do not wait for the event");
    clg_experiment_patch(group->experiment, model, (ClgPatch){.kind = CLG_PATCH_MARK_EVENT},
                         sources, true);
    clg_experiment_describe(group->experiment, model, "of %s.", sources);
}

static bool come_from_several_threads(const ClgModel *model, const uint8_t *choices)
{
    ClgIndex thread = CLG_NONE;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (choices[call] != 0 && thread != CLG_NONE && thread != clg_thread_of_call(model, call))
            return true;
        thread = choices[call] != 0 ? clg_thread_of_call(model, call) : thread;
    }
    return false;
}

void clg_use_own_queues(const ClgRemedyGroup *group)
{
    const ClgFinding *finding = group->experiment->finding;
    ClgRemedyGroup lanes = *group;
    g_autofree uint8_t *choices = lanes.choices = g_new0(uint8_t, group->model->n_calls);
    uint32_t count =
        finding->n_commands == 0
            ? 0
            : clg_assign_lanes(group->model, finding->commands[0],
                               finding->commands[finding->n_commands - 1], group->choices, choices);
    if (count < 2) {
        clg_group_refuse(group,
                         "The commands share buffers or arrays, and each queue needs its own.");
        return;
    }
    /* The lanes keep every order that memory calls for, as the commands came in the trace. */
    group->experiment->doubt = come_from_several_threads(group->model, choices)
                                   ? "threads may enqueue in another order in another run"
                                   : NULL;
    clg_group_patch(
        &lanes, (ClgPatch){.kind = CLG_PATCH_CHAIN_QUEUE, .values = {count}},
        clg_phrase(
            "Spread the commands of %%s over %u in-order queues, made beforehand, so that those "
            "which share memory share a queue. Flush each, and wait for all where you waited for "
            "one.",
            count));
}

/* The remedy names kernels, and all commands of their threads go along.
 */
void clg_use_thread_queues(const ClgRemedyGroup *group)
{
    const ClgModel *model = group->model;
    g_autofree bool *takes_part = g_new0(bool, model->n_threads);
    g_autofree bool *is_shared = g_new0(bool, model->n_queues);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex call = model->commands[command].call;
        takes_part[clg_thread_of_call(model, call)] |= group->choices[call];
        is_shared[clg_command_shape(model, command)->queue] |= group->choices[call];
    }
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex call = model->commands[command].call;
        group->choices[call] = takes_part[clg_thread_of_call(model, call)] &&
                               is_shared[clg_command_shape(model, command)->queue];
    }
    /* A run knows calls by their keys, which other threads may have too. */
    g_autoptr(GHashTable) keys = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (group->choices[call])
            g_hash_table_add(keys, &model->sites[model->calls[call].site].key);
    }
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (!group->choices[call] && g_hash_table_contains(keys, &clg_call_site(model, call)->key))
            group->experiment->doubt = CLG_DOUBT_OF_RACES;
    }
    clg_experiment_patch(group->experiment, model, (ClgPatch){.kind = CLG_PATCH_THREAD_QUEUE},
                         group->choices, true);
    clg_experiment_describe(group->experiment, model,
                            "Give each thread a queue of its own for the commands at %s.",
                            group->choices);
}

void clg_change_local_size(const ClgRemedyGroup *group)
{
    const ClgModel *model = group->model;
    const ClgShape *shape = clg_command_shape(model, model->calls[group->remedy->calls[0]].object);
    ClgPatch pattern = {.kind = CLG_PATCH_LOCAL_SIZE};
    uint64_t room = group->remedy->group_size;
    uint64_t before = 1;
    uint64_t after = 1;
    for (uint32_t i = 0; i < shape->dimensions; i++) {
        uint64_t size = MAX(1, MIN(room, shape->global[i]));
        while (shape->global[i] % size != 0)
            size--;
        room /= size;
        after *= pattern.values[i] = size;
        before *= MAX(shape->local[i], 1);
    }
    if (after <= before)
        clg_group_refuse(
            group, "No larger local size divides the global one, so that must be rounded up, with "
                   "a test for the end in the kernel.");
    else
        clg_group_patch(
            group, pattern,
            clg_phrase("Use the local size %s at %%s.",
                       clg_phrase_take(clg_describe_work_size(shape->dimensions, pattern.values))));
}

void clg_skip_transfers(const ClgRemedyGroup *group)
{
    /* If the host looks at data on its round trip, the write alone can still go. */
    for (ClgIndex call = 0; call < group->model->n_calls && group->extent == CLG_EXTENT_LESS;
         call++)
        group->choices[call] &= !clg_call_is_read(group->model, call);
    /* Only a round trip's fix claims that the host has no use for what it reads. */
    group->experiment->touch_refutes =
        group->experiment->finding->condition_kinds & CLG_CONDITION_HOST_MEMORY;
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_SKIP_TRANSFER},
                    "Leave out the transfer at %s where it moves nothing new.");
}

void clg_copy_on_device(const ClgRemedyGroup *group)
{
    ClgRemedyGroup reads = *group;
    g_autofree uint8_t *choices = reads.choices = g_new(uint8_t, group->model->n_calls);
    for (ClgIndex call = 0; call < group->model->n_calls; call++) {
        choices[call] = group->choices[call] && clg_call_is_read(group->model, call);
        group->choices[call] &= !choices[call];
    }
    clg_group_patch(&reads, (ClgPatch){.kind = CLG_PATCH_SKIP_TRANSFER, .values = {0, true}},
                    "Remove the read at %s.");
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_COPY_ON_DEVICE},
                    "Call clEnqueueCopyBuffer in place of the write at %s.");
}

void clg_pin_memory(const ClgRemedyGroup *group)
{
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_PIN_MEMORY},
                    "For the transfer at %s, keep the data in a mapped CL_MEM_ALLOC_HOST_PTR "
                    "buffer that is made once.");
}
