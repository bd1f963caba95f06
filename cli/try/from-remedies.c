#include "cli/try/from-remedies.h"

#include "cli/try/methods.h"

/* A kind with no method and no obstacle is part of a fix that its other kinds carry out. */
static const struct {
    ClgMethod *apply;
    const char *closing;   /* ends the change's words */
    const char *as_option; /* the words for one that is not applied, where it is one of several */
} methods[CLG_N_REMEDY_KINDS] = {
    [CLG_REMEDY_DROP_WAIT] = {clg_drop_waits, .closing = "Wait once, after the loop."},
    [CLG_REMEDY_WAIT_LESS_OFTEN] = {clg_drop_waits, .closing = "Wait once, after the loop."},
    [CLG_REMEDY_DO_NOT_BLOCK] = {clg_drop_waits, .closing = "Wait once, after the loop."},
    [CLG_REMEDY_STEP_ON_DEVICE] = {clg_watch_for_feedback},
    [CLG_REMEDY_GATHER_ON_DEVICE] = {clg_watch_for_gathering},
    [CLG_REMEDY_WAIT_AFTER_HOST_WORK] = {clg_defer_waits,
                                         .closing = "Wait before the next enqueue."},
    [CLG_REMEDY_DOUBLE_BUFFER] = {clg_defer_waits, .closing = "Wait before the next enqueue."},
    [CLG_REMEDY_DEFER_WAIT] = {clg_defer_waits, .closing = "Wait once all queues have their work."},
    [CLG_REMEDY_SLEEP_BETWEEN_POLLS] = {clg_sleep_in_polls},
    [CLG_REMEDY_FLUSH] = {clg_add_flushes},
    [CLG_REMEDY_DROP_EVENT] = {clg_drop_event},
    [CLG_REMEDY_OWN_QUEUE] = {clg_use_own_queues},
    [CLG_REMEDY_THREAD_QUEUE] = {clg_use_thread_queues},
    [CLG_REMEDY_ALTERNATE_QUEUES] = {clg_use_own_queues},
    [CLG_REMEDY_OWN_CONTEXT] = {.as_option = "Give each queue a context of its own."},
    [CLG_REMEDY_LOCAL_SIZE] = {clg_change_local_size},
    [CLG_REMEDY_OPTIMIZE_BUILD] = {clg_optimize_builds},
    [CLG_REMEDY_FUSE_KERNELS] = {.as_option = "Do the work in one larger launch."},
    [CLG_REMEDY_SKIP_TRANSFER] = {clg_skip_transfers},
    [CLG_REMEDY_COPY_ON_DEVICE] = {clg_copy_on_device},
    [CLG_REMEDY_REUSE_HOST_MEMORY] = {clg_pin_memory},
    [CLG_REMEDY_PIN_MEMORY] = {clg_pin_memory},
    [CLG_REMEDY_WARM_UP_BUFFERS] = {clg_warm_up_buffers},
    [CLG_REMEDY_REUSE_PROGRAM] = {clg_reuse_objects},
    [CLG_REMEDY_REUSE_KERNEL] = {clg_reuse_objects},
    [CLG_REMEDY_REUSE_QUEUE] = {clg_reuse_objects},
    [CLG_REMEDY_REUSE_CONTEXT] = {clg_reuse_objects},
    [CLG_REMEDY_REUSE_BUFFER] = {clg_reuse_objects},
    [CLG_REMEDY_REFILL_BUFFER] = {clg_reuse_objects},
    [CLG_REMEDY_BUFFER_FLAGS] = {clg_change_buffer_flags},
    [CLG_REMEDY_OWN_PAGES] = {.as_option = "Give each buffer's array pages of its own."},
    [CLG_REMEDY_KEEP_BINARY] = {clg_keep_binaries},
};

/* The kinds that one method carries out are applied as one. */
static bool is_like(const ClgRemedy *a, const ClgRemedy *b)
{
    ClgMethod *method = methods[a->kind].apply;
    return a->option == b->option &&
           (a->kind == b->kind || (method == clg_drop_waits && methods[b->kind].apply == method));
}

static void apply_kind(ClgRemedyGroup group, bool *is_applied)
{
    g_autofree uint8_t *choices = group.choices = g_new0(uint8_t, group.model->n_calls);
    CLG_FOR_REMEDIES (remedy, group.experiment->finding) {
        if (!is_like(remedy, group.remedy))
            continue;
        is_applied[remedy->kind] = true;
        for (uint32_t i = 0; i < remedy->n_calls; i++)
            choices[remedy->calls[i]] = 1;
    }
    if (methods[group.remedy->kind].apply != NULL)
        methods[group.remedy->kind].apply(&group);
    if (clg_remedy_obstacle(group.remedy->kind) != NULL)
        clg_group_refuse(&group, clg_remedy_obstacle(group.remedy->kind));
}

static ClgExperiment *make_option(const ClgSummary *summary, const ClgFinding *finding,
                                  uint32_t option, ClgExtent extent)
{
    ClgExperiment *experiment = clg_experiment_new(finding->rule, finding->site);
    experiment->finding = finding;
    if (finding->condition_kinds & CLG_CONDITION_ORDER)
        experiment->doubt = CLG_DOUBT_OF_RACES;
    ClgRemedyGroup group = {experiment, summary->analysis, summary->model, .extent = extent};
    bool is_applied[CLG_N_REMEDY_KINDS] = {0};
    const char *closing = NULL;
    const char *suspect = NULL;
    bool needs_events = false;
    CLG_FOR_REMEDIES (remedy, finding) {
        needs_events |= remedy->option == option && remedy->needs_events;
        if (remedy->option != option || is_applied[remedy->kind])
            continue;
        group.remedy = remedy;
        apply_kind(group, is_applied);
        suspect = methods[remedy->kind].as_option;
        closing = methods[remedy->kind].closing != NULL ? methods[remedy->kind].closing : closing;
    }
    ClgTrial *trial = &experiment->trial;
    if (experiment->patches->len == 0 && trial->outcome != CLG_TRIAL_NOT_POSSIBLE)
        clg_group_refuse(&group, "No change is known that would cure it.");
    if (trial->outcome == CLG_TRIAL_NOT_POSSIBLE &&
        (!experiment->is_only_watched || experiment->patches->len == 0)) {
        g_array_set_size(experiment->patches, 0);
        trial->change = option > 0 && suspect != NULL ? suspect : finding->advice;
        return experiment;
    }
    if (closing != NULL)
        clg_experiment_add_words(experiment, closing);
    if (needs_events)
        clg_experiment_add_words(experiment, "Order the commands that share memory with events.");
    clg_experiment_describe_rest(experiment, summary->model);
    clg_experiment_find_stretch(experiment, summary, finding->commands, finding->n_commands);
    return experiment;
}

static bool is_worth_trying(const ClgModel *model, const ClgFinding *finding, ClgExtent extent)
{
    bool skips_reads = false;
    bool skips_writes = false;
    bool drops_waits = false;
    bool only_drops_waits = true;
    CLG_FOR_REMEDIES (remedy, finding) {
        drops_waits |= methods[remedy->kind].apply == clg_drop_waits;
        only_drops_waits &= methods[remedy->kind].apply == clg_drop_waits;
        if (remedy->kind == CLG_REMEDY_SKIP_TRANSFER)
            *(clg_call_is_read(model, remedy->calls[0]) ? &skips_reads : &skips_writes) = true;
    }
    /* Only for the waits that it chose has the rule seen that no commands would race. */
    if (extent == CLG_EXTENT_PLAIN)
        return drops_waits && only_drops_waits && !clg_commands_can_overtake(model);
    return (skips_reads && skips_writes) ||
           (drops_waits && finding->condition_kinds & CLG_CONDITION_HOST_MEMORY);
}

void clg_add_experiments_of_finding(GPtrArray *experiments, const ClgSummary *summary,
                                    const ClgFinding *finding)
{
    if (finding->kernel_line != NULL) /* Its examination has tried what can be. */
        return;
    uint32_t n_options = 0;
    CLG_FOR_REMEDIES (remedy, finding)
        n_options = MAX(n_options, remedy->option);
    for (uint32_t option = 1; option <= n_options; option++)
        g_ptr_array_add(experiments, make_option(summary, finding, option, CLG_EXTENT_FOUND));
    if (n_options > 0)
        return;
    ClgExperiment *found = make_option(summary, finding, 0, CLG_EXTENT_FOUND);
    if (found->patches->len == 0 || found->is_only_watched) {
        g_ptr_array_add(experiments, found);
        return;
    }
    const ClgExperiment *before = NULL;
    for (ClgExtent extent = CLG_EXTENT_PLAIN; extent <= CLG_EXTENT_LESS; extent++) {
        if (extent != CLG_EXTENT_FOUND && !is_worth_trying(summary->model, finding, extent))
            continue;
        ClgExperiment *next =
            extent == CLG_EXTENT_FOUND ? found : make_option(summary, finding, 0, extent);
        if (next->patches->len == 0) {
            clg_experiment_free(next);
            continue;
        }
        next->first = before;
        next->is_guess = before != NULL;
        g_ptr_array_add(experiments, next);
        before = next;
    }
}
