#include "cli/try/from-remedies.h"

#include "cli/try/lanes.h"
#include "libtrace/analysis/base/support.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"

enum { USE_HOST_PTR = 1 << 3, COPY_HOST_PTR = 1 << 5 }; /* cl_mem_flags */

/* The calls of an option's remedies of one kind, on their way to becoming patches. */
typedef struct {
    ClgExperiment *experiment;
    const ClgModel *model;
    const ClgRemedy *remedy; /* the first of them */
    uint8_t *choices;        /* for each call; 1 for theirs */
} Group;

static void patch(const Group *group, ClgPatch pattern, const char *sentence)
{
    clg_experiment_patch(group->experiment, group->model, pattern, group->choices, false);
    if (sentence != NULL)
        clg_experiment_describe(group->experiment, group->model, sentence, group->choices);
}

static void refuse(const Group *group, const char *reason)
{
    group->experiment->trial.outcome = CLG_TRIAL_NOT_POSSIBLE;
    group->experiment->trial.remark = reason;
}

/* Those of the group's calls that are, or are not, enqueues of one kind. */
static Group select_calls(const Group *group, bool (*is_chosen)(const ClgModel *, ClgIndex),
                          bool wanted)
{
    Group part = *group;
    part.choices = g_new0(uint8_t, group->model->n_calls);
    for (ClgIndex call = 0; call < group->model->n_calls; call++)
        part.choices[call] = group->choices[call] && is_chosen(group->model, call) == wanted;
    return part;
}

static bool is_enqueue(const ClgModel *model, ClgIndex call)
{
    return clg_call_site(model, call)->kind == CLG_CALL_ENQUEUE;
}

static bool is_read(const ClgModel *model, ClgIndex call)
{
    return is_enqueue(model, call) &&
           clg_command_shape(model, model->calls[call].object)->kind == CLG_COMMAND_READ;
}

static void remove_waits(const Group *group, ClgPatch pattern, const char *for_waits)
{
    pattern.values[0] = group->remedy->needs_events;
    Group waits = select_calls(group, is_enqueue, false);
    Group transfers = select_calls(group, is_enqueue, true);
    patch(&waits, pattern, for_waits);
    patch(&transfers, pattern, "Pass CL_FALSE for blocking at %s.");
    g_free(waits.choices);
    g_free(transfers.choices);
}

static void drop_waits(const Group *group)
{
    remove_waits(group, (ClgPatch){.kind = CLG_PATCH_DROP_WAIT}, "Remove the wait at %s.");
}

/* The real fix moves or rewrites the host's use of the data. If there is none, the waits can go. */
static void drop_waits_unless_needed(const Group *group)
{
    group->experiment->touch_refutes = false;
    drop_waits(group);
}

static void watch_only(const Group *group)
{
    group->experiment->is_only_watched = true;
    patch(group, (ClgPatch){.kind = CLG_PATCH_DROP_WAIT},
          "Gather the values of %s in a buffer, and transfer that once.");
}

static void defer_waits(const Group *group)
{
    group->experiment->touch_refutes = false;
    bool until_enqueue = group->remedy->kind != CLG_REMEDY_DEFER_WAIT;
    remove_waits(group, (ClgPatch){.kind = CLG_PATCH_DEFER_WAIT, .values = {0, until_enqueue}},
                 "Call clFlush in place of the wait at %s.");
}

static void sleep_in_polls(const Group *group)
{
    clg_experiment_patch(group->experiment, group->model,
                         (ClgPatch){.kind = CLG_PATCH_SLEEP_IN_POLLS}, group->choices, true);
    clg_experiment_describe(group->experiment, group->model,
                            "Sleep for 100 µs after a query at %s that finds its command pending.",
                            group->choices);
}

static void flush(const Group *group)
{
    patch(group, (ClgPatch){.kind = CLG_PATCH_FLUSH}, "Call clFlush after the enqueue at %s.");
}

static void drop_event(const Group *group)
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
    patch(group, (ClgPatch){.kind = CLG_PATCH_DROP_EVENT}, "At %s, do not wait for the event");
    clg_experiment_patch(group->experiment, model, (ClgPatch){.kind = CLG_PATCH_MARK_EVENT},
                         sources, true);
    clg_experiment_describe(group->experiment, model, "of %s.", sources);
}

static void use_own_queues(const Group *group)
{
    const ClgFinding *finding = group->experiment->finding;
    Group lanes = *group;
    g_autofree uint8_t *choices = lanes.choices = g_new0(uint8_t, group->model->n_calls);
    uint32_t count =
        finding->n_commands == 0
            ? 0
            : clg_assign_lanes(group->model, finding->commands[0],
                               finding->commands[finding->n_commands - 1], group->choices, choices);
    if (count < 2) {
        refuse(group, "The commands share buffers or arrays, and each queue needs its own.");
        return;
    }
    group->experiment->doubt = NULL; /* The lanes keep every order that memory calls for. */
    patch(
        &lanes, (ClgPatch){.kind = CLG_PATCH_CHAIN_QUEUE},
        clg_phrase("Spread the commands of %%s over %u in-order queues, so that those which share "
                   "memory share a queue. Flush each, and wait for all where you waited for one.",
                   count));
}

static void change_local_size(const Group *group)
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
        refuse(group,
               "No larger local size divides the global one, so that must be rounded up, with "
               "a test for the end in the kernel.");
    else
        patch(group, pattern,
              clg_phrase("Use the local size %s at %%s.", clg_phrase_take(clg_describe_work_size(
                                                              shape->dimensions, pattern.values))));
}

static void skip_transfers(const Group *group)
{
    /* Only a round trip's fix claims that the host has no use for what it reads. */
    group->experiment->touch_refutes =
        group->experiment->finding->condition_kinds & CLG_CONDITION_HOST_MEMORY;
    patch(group, (ClgPatch){.kind = CLG_PATCH_SKIP_TRANSFER},
          "Leave out the transfer at %s where it moves nothing new.");
}

static void copy_on_device(const Group *group)
{
    Group reads = select_calls(group, is_read, true);
    Group writes = select_calls(group, is_read, false);
    patch(&reads, (ClgPatch){.kind = CLG_PATCH_SKIP_TRANSFER, .values = {0, true}},
          "Remove the read at %s.");
    patch(&writes, (ClgPatch){.kind = CLG_PATCH_COPY_ON_DEVICE},
          "Call clEnqueueCopyBuffer in place of the write at %s.");
    g_free(reads.choices);
    g_free(writes.choices);
}

static void pin_memory(const Group *group)
{
    clg_experiment_patch(group->experiment, group->model, (ClgPatch){.kind = CLG_PATCH_PIN_MEMORY},
                         group->choices, false);
    clg_experiment_describe(
        group->experiment, group->model,
        "For the transfer at %s, keep the data in a mapped CL_MEM_ALLOC_HOST_PTR "
        "buffer that is made once.",
        group->choices);
}

/* The remedy names the enqueues, and the patch belongs where their buffers are made. */
static void warm_up_buffers(const Group *group)
{
    const ClgModel *model = group->model;
    g_autofree bool *is_used = g_new0(bool, model->n_memories + 1);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        uint32_t n_uses = 0;
        const ClgUse *uses = clg_uses_of_command(model, command, &n_uses);
        for (uint32_t i = 0; i < n_uses && group->choices[model->commands[command].call]; i++)
            is_used[uses[i].memory] = true;
    }
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex memory = model->calls[call].object;
        group->choices[call] = clg_call_site(model, call)->kind == CLG_CALL_CREATE_MEMORY &&
                               memory != CLG_NONE && is_used[memory];
    }
    patch(group, (ClgPatch){.kind = CLG_PATCH_WARM_UP_BUFFER},
          "Move the buffers made at %s to the device beforehand, with clEnqueueMigrateMemObjects "
          "and clFinish.");
}

static void change_flags(const Group *group)
{
    uint64_t added = group->remedy->added_flags;
    uint64_t removed = group->remedy->removed_flags;
    if (removed & USE_HOST_PTR) {
        added |= COPY_HOST_PTR;
        group->experiment->doubt = "the host may use the buffers' arrays with no command";
    }
    patch(group, (ClgPatch){.kind = CLG_PATCH_BUFFER_FLAGS, .values = {added, removed}},
          clg_phrase("Make the buffers at %%s with CL_MEM_%s in place of CL_MEM_%s.",
                     clg_phrase_take(clg_describe_memory_flags(added)),
                     clg_phrase_take(clg_describe_memory_flags(removed))));
}

static bool makes_object(ClgCallKind kind)
{
    return kind == CLG_CALL_CREATE_CONTEXT || kind == CLG_CALL_CREATE_QUEUE ||
           kind == CLG_CALL_CREATE_PROGRAM || kind == CLG_CALL_BUILD ||
           kind == CLG_CALL_CREATE_KERNEL || kind == CLG_CALL_CREATE_MEMORY;
}

/* Every call of a site takes part, since the first makes the object that is kept. Programs of one
 * source are kept apart by what they are then built with. */
static void reuse(const Group *group)
{
    static const struct {
        ClgCallKind named;
        const char *sentence;
    } words[] = {
        [CLG_REMEDY_REUSE_PROGRAM] = {CLG_CALL_BUILD, "Build the program at %s once, and keep it."},
        [CLG_REMEDY_REUSE_KERNEL] = {CLG_CALL_CREATE_KERNEL,
                                     "Make the kernel at %s once, and keep it."},
        [CLG_REMEDY_REUSE_QUEUE] = {CLG_CALL_CREATE_QUEUE,
                                    "Make the queue at %s once, and keep it."},
        [CLG_REMEDY_REUSE_CONTEXT] = {CLG_CALL_CREATE_CONTEXT,
                                      "Make the context at %s once, and keep it with its queues, "
                                      "programs and kernels."},
        [CLG_REMEDY_REUSE_BUFFER] = {CLG_CALL_CREATE_MEMORY,
                                     "Keep the buffers made at %s, and use them again."},
        [CLG_REMEDY_REFILL_BUFFER] =
            {CLG_CALL_CREATE_MEMORY,
             "Keep the buffers made at %s, and write the new data into them."},
    };
    const ClgModel *model = group->model;
    g_autofree bool *is_patched = g_new0(bool, model->n_sites);
    g_autofree uint8_t *named = g_new0(uint8_t, model->n_calls);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgCallKind kind = clg_call_site(model, call)->kind;
        is_patched[model->calls[call].site] |= group->choices[call] && makes_object(kind);
        named[call] = group->choices[call] && kind == words[group->remedy->kind].named;
    }
    g_autofree uint8_t *next_builds = g_new0(uint8_t, model->n_threads);
    for (ClgIndex call = model->n_calls; call-- > 0;) {
        const ClgSite *site = clg_call_site(model, call);
        if (site->kind == CLG_CALL_BUILD)
            next_builds[site->thread] = (uint8_t)(model->calls[call].object % UINT8_MAX);
        uint8_t variant = site->kind == CLG_CALL_CREATE_PROGRAM ? next_builds[site->thread] : 0;
        group->choices[call] = is_patched[model->calls[call].site] ? variant + 1 : 0;
    }
    patch(group, (ClgPatch){.kind = CLG_PATCH_REUSE}, NULL);
    clg_experiment_describe(group->experiment, model, words[group->remedy->kind].sentence, named);
}

#define NEEDS_KERNEL "It needs a change to the kernel."
#define NEEDS_HOST_CODE "It needs a change to the host's own code."

/* A kind with neither is part of a fix that its other kinds carry out. */
static const struct {
    void (*apply)(const Group *group);
    const char *obstacle;
    const char *closing;   /* ends the change's words */
    const char *as_option; /* the words for one that is not applied, where it is one of several */
} methods[CLG_N_REMEDY_KINDS] = {
    [CLG_REMEDY_DROP_WAIT] = {drop_waits, .closing = "Wait once, after the loop."},
    [CLG_REMEDY_WAIT_LESS_OFTEN] = {drop_waits, .closing = "Wait once, after the loop."},
    [CLG_REMEDY_DO_NOT_BLOCK] = {drop_waits, .closing = "Wait once, after the loop."},
    [CLG_REMEDY_STEP_ON_DEVICE] = {drop_waits_unless_needed,
                                   .closing = "Wait once, after the loop."},
    [CLG_REMEDY_GATHER_ON_DEVICE] = {watch_only, NEEDS_KERNEL},
    [CLG_REMEDY_WAIT_AFTER_HOST_WORK] = {defer_waits, .closing = "Wait before the next enqueue."},
    [CLG_REMEDY_DOUBLE_BUFFER] = {defer_waits, .closing = "Wait before the next enqueue."},
    [CLG_REMEDY_DEFER_WAIT] = {defer_waits, .closing = "Wait once all queues have their work."},
    [CLG_REMEDY_SLEEP_BEFORE_WAIT] = {.obstacle = "It saves CPU time, which is not measured."},
    [CLG_REMEDY_SLEEP_BETWEEN_POLLS] = {sleep_in_polls},
    [CLG_REMEDY_FLUSH] = {flush},
    [CLG_REMEDY_DROP_EVENT] = {drop_event},
    [CLG_REMEDY_OWN_QUEUE] = {use_own_queues},
    [CLG_REMEDY_ALTERNATE_QUEUES] = {use_own_queues},
    [CLG_REMEDY_OWN_CONTEXT] = {.obstacle =
                                    "Buffers and kernels cannot be moved to another context.",
                                .as_option = "Give each queue a context of its own."},
    [CLG_REMEDY_ENQUEUE_ON_THREAD] = {.obstacle = NEEDS_HOST_CODE},
    [CLG_REMEDY_LOCAL_SIZE] = {change_local_size},
    [CLG_REMEDY_MORE_WORK_ITEMS] = {.obstacle = NEEDS_KERNEL},
    [CLG_REMEDY_FUSE_KERNELS] = {.obstacle = NEEDS_KERNEL,
                                 .as_option = "Do the work in one larger launch."},
    [CLG_REMEDY_REBALANCE] = {.obstacle = "Only the program knows how to split its work."},
    [CLG_REMEDY_SKIP_TRANSFER] = {skip_transfers},
    [CLG_REMEDY_COPY_ON_DEVICE] = {copy_on_device},
    [CLG_REMEDY_MERGE_TRANSFERS] = {.obstacle = "The pieces must be ready together, which only the "
                                                "program can see to."},
    [CLG_REMEDY_REUSE_HOST_MEMORY] = {pin_memory},
    [CLG_REMEDY_PIN_MEMORY] = {pin_memory},
    [CLG_REMEDY_FILL_PINNED_MEMORY] = {.obstacle = NEEDS_HOST_CODE},
    [CLG_REMEDY_WARM_UP_BUFFERS] = {warm_up_buffers},
    [CLG_REMEDY_REUSE_PROGRAM] = {reuse},
    [CLG_REMEDY_REUSE_KERNEL] = {reuse},
    [CLG_REMEDY_REUSE_QUEUE] = {reuse},
    [CLG_REMEDY_REUSE_CONTEXT] = {reuse},
    [CLG_REMEDY_REUSE_BUFFER] = {reuse},
    [CLG_REMEDY_REFILL_BUFFER] = {reuse},
    [CLG_REMEDY_BUFFER_FLAGS] = {change_flags},
    [CLG_REMEDY_OWN_PAGES] = {.obstacle = "The program's arrays cannot be moved.",
                              .as_option = "Give each buffer's array pages of its own."},
    [CLG_REMEDY_KEEP_BINARY] = {.obstacle = "The driver's cache was already warm."},
    [CLG_REMEDY_RELEASE_OBJECT] = {.obstacle = "It saves memory, which is not measured."},
    [CLG_REMEDY_RELEASE_EVENT] = {.obstacle = "It saves memory, which is not measured."},
    [CLG_REMEDY_RELEASE_LATER] = {.obstacle = NEEDS_HOST_CODE},
    [CLG_REMEDY_CALL_EARLIER] = {.obstacle = NEEDS_HOST_CODE},
    [CLG_REMEDY_SPEED_UP_HOST] = {.obstacle = NEEDS_HOST_CODE},
};

static bool is_like(const ClgRemedy *a, const ClgRemedy *b)
{
    return a->option == b->option && a->kind == b->kind;
}

/* With `keeps_reads`, the remedies at reads are left out. */
static void apply_kind(ClgExperiment *experiment, const ClgModel *model, const ClgRemedy *first,
                       bool keeps_reads)
{
    g_autofree uint8_t *choices = g_new0(uint8_t, model->n_calls);
    CLG_FOR_REMEDIES (remedy, experiment->finding) {
        for (uint32_t i = 0; i < remedy->n_calls && is_like(remedy, first); i++)
            choices[remedy->calls[i]] = !(keeps_reads && is_read(model, remedy->calls[i]));
    }
    Group group = {experiment, model, first, choices};
    if (methods[first->kind].apply != NULL)
        methods[first->kind].apply(&group);
    if (methods[first->kind].obstacle != NULL)
        refuse(&group, methods[first->kind].obstacle);
}

static ClgExperiment *add_option(GPtrArray *experiments, const ClgSummary *summary,
                                 const ClgFinding *finding, uint32_t option, bool keeps_reads)
{
    ClgExperiment *experiment = clg_experiment_new(finding->rule, finding->site);
    g_ptr_array_add(experiments, experiment);
    experiment->finding = finding;
    if (finding->condition_kinds & CLG_CONDITION_ORDER)
        experiment->doubt = "commands may race in a way that equal results would not show";
    bool is_applied[CLG_N_REMEDY_KINDS] = {0};
    const char *closing = NULL;
    const char *suspect = NULL;
    bool needs_events = false;
    CLG_FOR_REMEDIES (remedy, finding) {
        needs_events |= remedy->option == option && remedy->needs_events;
        if (remedy->option != option || is_applied[remedy->kind])
            continue;
        is_applied[remedy->kind] = true;
        suspect = methods[remedy->kind].as_option;
        apply_kind(experiment, summary->model, remedy, keeps_reads);
        closing = methods[remedy->kind].closing != NULL ? methods[remedy->kind].closing : closing;
    }
    ClgTrial *trial = &experiment->trial;
    if (experiment->patches->len == 0 && trial->outcome != CLG_TRIAL_NOT_POSSIBLE)
        refuse(&(Group){.experiment = experiment}, "No change is known that would cure it.");
    if (trial->outcome == CLG_TRIAL_NOT_POSSIBLE && !experiment->is_only_watched) {
        g_array_set_size(experiment->patches, 0);
        trial->change = option > 0 && suspect != NULL ? suspect : finding->advice;
        return experiment;
    }
    if (closing != NULL)
        trial->change = clg_phrase("%s %s", trial->change, closing);
    if (needs_events)
        trial->change =
            clg_phrase("%s Order the commands that share memory with events.", trial->change);
    clg_experiment_find_stretch(experiment, summary, finding->commands, finding->n_commands);
    return experiment;
}

void clg_add_experiments_of_finding(GPtrArray *experiments, const ClgSummary *summary,
                                    const ClgFinding *finding)
{
    uint32_t n_options = 0;
    bool skips_reads = false;
    bool skips_writes = false;
    CLG_FOR_REMEDIES (remedy, finding) {
        n_options = MAX(n_options, remedy->option);
        if (remedy->kind == CLG_REMEDY_SKIP_TRANSFER)
            *(is_read(summary->model, remedy->calls[0]) ? &skips_reads : &skips_writes) = true;
    }
    for (uint32_t option = 1; option <= n_options; option++)
        add_option(experiments, summary, finding, option, false);
    if (n_options > 0)
        return;
    const ClgExperiment *whole = add_option(experiments, summary, finding, 0, false);
    /* If the host looks at data on its round trip, the write alone can still go. */
    if (skips_reads && skips_writes)
        add_option(experiments, summary, finding, 0, true)->first = whole;
}
