/* The one place that turns remedies into what a replay does. */
#include "libtrace/analysis/replay/fix.h"

#include "libtrace/analysis/base/support.h"

#include <CL/cl.h>

/* A remedy that is missing here acts through the driver, so its rule states its effects. */
static const ClgActions actions_of_remedies[CLG_N_REMEDY_KINDS] = {
    [CLG_REMEDY_DROP_WAIT] = CLG_DO_NOT_WAIT,
    [CLG_REMEDY_WAIT_LESS_OFTEN] = CLG_DO_NOT_WAIT,
    [CLG_REMEDY_DO_NOT_BLOCK] = CLG_DO_NOT_WAIT,
    [CLG_REMEDY_GATHER_ON_DEVICE] = CLG_DO_NOT_WAIT,
    [CLG_REMEDY_WAIT_AFTER_HOST_WORK] = CLG_DO_NOT_WAIT,
    [CLG_REMEDY_DOUBLE_BUFFER] = CLG_DO_NOT_WAIT,
    [CLG_REMEDY_DEFER_WAIT] = CLG_DO_WAIT_LATER,
    [CLG_REMEDY_WAIT_BEFORE_REUSE] = CLG_DO_WAIT_LATER,
    [CLG_REMEDY_STEP_ON_DEVICE] = CLG_DO_NOT_WAIT,
    [CLG_REMEDY_FLUSH] = CLG_DO_LAUNCH,
    [CLG_REMEDY_DROP_EVENT] = CLG_DO_CUT_EVENTS,
    [CLG_REMEDY_OWN_QUEUE] = CLG_DO_CUT_QUEUE,
    [CLG_REMEDY_THREAD_QUEUE] = CLG_DO_CUT_QUEUE,
    [CLG_REMEDY_ALTERNATE_QUEUES] = CLG_DO_SWITCH_QUEUE,
    [CLG_REMEDY_OWN_BUFFERS] = CLG_DO_OWN_MEMORY,
    [CLG_REMEDY_FUSE_KERNELS] = CLG_DO_MERGE | CLG_DO_FUSE,
    [CLG_REMEDY_SKIP_TRANSFER] = CLG_DO_DROP,
    [CLG_REMEDY_COPY_ON_DEVICE] = CLG_DO_DROP,
    [CLG_REMEDY_MERGE_TRANSFERS] = CLG_DO_MERGE,
    [CLG_REMEDY_REUSE_PROGRAM] = CLG_DO_SKIP,
    [CLG_REMEDY_REUSE_KERNEL] = CLG_DO_SKIP | CLG_DO_NOT_WAIT,
    [CLG_REMEDY_REUSE_QUEUE] = CLG_DO_SKIP | CLG_DO_NOT_WAIT,
    [CLG_REMEDY_REUSE_CONTEXT] = CLG_DO_SKIP | CLG_DO_NOT_WAIT,
    [CLG_REMEDY_REUSE_BUFFER] = CLG_DO_SKIP,
    [CLG_REMEDY_REFILL_BUFFER] = CLG_DO_SKIP,
};

static const ClgActions actions_of_effects[CLG_N_EXPECTATIONS] = {
    [CLG_EXPECT_LESS_HOST_WORK] = CLG_DO_PREPARE,
    [CLG_EXPECT_PROMPT_START] = CLG_DO_LAUNCH,
    [CLG_EXPECT_PROMPT_HANDOVER] = CLG_DO_LAUNCH | CLG_DO_HURRY,
    [CLG_EXPECT_NO_HOLDING] = CLG_DO_LAUNCH | CLG_DO_UNHOLD,
    [CLG_EXPECT_NO_STALL] = CLG_DO_WAIT_LATER,
};

static bool enqueues(const ClgModel *model, ClgIndex call, ClgCommandKind kind)
{
    ClgIndex command = clg_call_command(model, call);
    return command != CLG_NONE && clg_command_shape(model, command)->kind == kind;
}

/* A device in the host's memory takes as long for a copy as for the write. */
static bool becomes_slow_copy(const ClgModel *model, ClgIndex call)
{
    if (!enqueues(model, call, CLG_COMMAND_WRITE))
        return false;
    ClgIndex device = clg_queue_of_command(model, model->calls[call].object)->device;
    return clg_traits_of_device(&model->devices[device])->runs_on_host;
}

static bool copies_host_data(const ClgModel *model, ClgIndex call)
{
    return clg_call_site(model, call)->kind == CLG_CALL_CREATE_MEMORY &&
           (model->memories[model->calls[call].object].flags & CL_MEM_COPY_HOST_PTR);
}

static ClgActions actions_for(const ClgModel *model, ClgRemedyKind kind, ClgIndex call)
{
    if (kind == CLG_REMEDY_STEP_ON_DEVICE &&
        (enqueues(model, call, CLG_COMMAND_READ) || enqueues(model, call, CLG_COMMAND_WRITE)))
        return CLG_DO_DROP;
    if (kind == CLG_REMEDY_COPY_ON_DEVICE && becomes_slow_copy(model, call))
        return CLG_DO_NOT_WAIT;
    if (kind == CLG_REMEDY_REFILL_BUFFER && copies_host_data(model, call))
        return 0; /* The call stands for the write that takes its place. */
    return actions_of_remedies[kind];
}

static void add_actions(ClgChanges *changes, ClgIndex call, ClgActions actions)
{
    changes->actions[call] |= actions;
    changes->any |= actions;
}

static bool is_replayed(const ClgRemedy *remedy)
{
    return remedy->option == 0 && actions_of_remedies[remedy->kind] != 0;
}

bool clg_fix_changes_replay(const ClgFinding *finding)
{
    CLG_FOR_REMEDIES (remedy, finding) {
        if (is_replayed(remedy))
            return true;
    }
    return finding->fix->n_effects > 0;
}

void clg_changes_add(ClgChanges *changes, const ClgModel *model, const ClgFinding *finding)
{
    if (changes->actions == NULL)
        changes->actions = g_new0(ClgActions, model->n_calls);
    CLG_FOR_REMEDIES (remedy, finding) {
        uint32_t count = is_replayed(remedy) ? remedy->n_calls : 0;
        for (uint32_t i = 0; i < count; i++)
            add_actions(changes, remedy->calls[i],
                        actions_for(model, remedy->kind, remedy->calls[i]));
    }
    for (uint32_t i = 0; i < finding->fix->n_effects; i++) {
        ClgEffect effect = finding->fix->effects[i];
        add_actions(changes, effect.call, actions_of_effects[effect.expectation]);
        if (effect.ns <= 0)
            continue;
        bool is_before = effect.expectation == CLG_EXPECT_LESS_HOST_WORK;
        float **trims = is_before ? &changes->prepare_ns : &changes->trim_ns;
        if (*trims == NULL)
            *trims = g_new0(float, model->n_calls);
        (*trims)[effect.call] += effect.ns;
    }
}

ClgChanges clg_changes_copy(const ClgChanges *changes, const ClgModel *model)
{
    return (ClgChanges){
        clg_duplicate(changes->actions, model->n_calls * sizeof(ClgActions)),
        clg_duplicate(changes->trim_ns, model->n_calls * sizeof(float)),
        clg_duplicate(changes->prepare_ns, model->n_calls * sizeof(float)),
        changes->any,
        changes->timing,
    };
}

void clg_changes_clear(ClgChanges *changes)
{
    g_free(changes->actions);
    g_free(changes->trim_ns);
    g_free(changes->prepare_ns);
    *changes = (ClgChanges){0};
}
