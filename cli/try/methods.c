#include "cli/try/methods.h"

void clg_group_patch(const ClgRemedyGroup *group, ClgPatch pattern, const char *sentence)
{
    if (clg_patch_removes_wait(pattern.kind))
        pattern.values[0] = group->remedy->needs_events;
    clg_experiment_patch(group->experiment, group->model, pattern, group->choices, false);
    if (sentence != NULL)
        clg_experiment_describe(group->experiment, group->model, sentence, group->choices);
}

void clg_group_refuse(const ClgRemedyGroup *group, const char *reason)
{
    group->experiment->trial.outcome = CLG_TRIAL_NOT_POSSIBLE;
    group->experiment->trial.remark = reason;
}

bool clg_call_is_read(const ClgModel *model, ClgIndex call)
{
    ClgIndex command = clg_call_command(model, call);
    return command != CLG_NONE && clg_command_shape(model, command)->kind == CLG_COMMAND_READ;
}
