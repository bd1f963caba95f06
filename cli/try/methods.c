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

void clg_group_patch_some(const ClgRemedyGroup *group, bool (*test)(const ClgModel *, ClgIndex),
                          bool wanted, ClgPatch pattern, const char *sentence)
{
    ClgRemedyGroup part = *group;
    g_autofree uint8_t *choices = part.choices = g_new(uint8_t, group->model->n_calls);
    for (ClgIndex call = 0; call < group->model->n_calls; call++)
        choices[call] = group->choices[call] && test(group->model, call) == wanted;
    clg_group_patch(&part, pattern, sentence);
}

bool clg_call_is_enqueue(const ClgModel *model, ClgIndex call)
{
    return clg_call_site(model, call)->kind == CLG_CALL_ENQUEUE;
}

bool clg_call_is_read(const ClgModel *model, ClgIndex call)
{
    ClgIndex command = clg_call_command(model, call);
    return command != CLG_NONE && clg_command_shape(model, command)->kind == CLG_COMMAND_READ;
}
