/* The methods for remedies at waits, and at enqueues that block. */
#include "cli/try/methods.h"

static void remove_waits(const ClgRemedyGroup *group, ClgPatch pattern, const char *for_waits)
{
    clg_group_patch_some(group, clg_call_is_enqueue, false, pattern, for_waits);
    clg_group_patch_some(group, clg_call_is_enqueue, true, pattern,
                         "Pass CL_FALSE for blocking at %s.");
}

void clg_drop_waits(const ClgRemedyGroup *group)
{
    remove_waits(group, (ClgPatch){.kind = CLG_PATCH_DROP_WAIT}, "Remove the wait at %s.");
}

/* The real fix moves or rewrites the host's use of the data. If there is none, the waits can go. */
void clg_drop_waits_unless_needed(const ClgRemedyGroup *group)
{
    group->experiment->touch_refutes = false;
    clg_drop_waits(group);
}

void clg_only_watch_waits(const ClgRemedyGroup *group)
{
    group->experiment->is_only_watched = true;
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_DROP_WAIT},
                    "Gather the values of %s in a buffer, and transfer that once.");
}

void clg_defer_waits(const ClgRemedyGroup *group)
{
    group->experiment->touch_refutes = false;
    bool until_enqueue = group->remedy->kind != CLG_REMEDY_DEFER_WAIT;
    remove_waits(group, (ClgPatch){.kind = CLG_PATCH_DEFER_WAIT, .values = {0, until_enqueue}},
                 "Call clFlush in place of the wait at %s.");
}

void clg_sleep_in_polls(const ClgRemedyGroup *group)
{
    clg_experiment_patch(group->experiment, group->model,
                         (ClgPatch){.kind = CLG_PATCH_SLEEP_IN_POLLS}, group->choices, true);
    clg_experiment_describe(group->experiment, group->model,
                            "Sleep for 100 µs after a query at %s that finds its command pending.",
                            group->choices);
}
