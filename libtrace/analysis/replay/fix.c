#include "libtrace/analysis/replay/fix.h"

void clg_changes_add(ClgChanges *changes, const ClgModel *model, const ClgFinding *finding)
{
    const ClgFix *fix = finding->fix;
    if (changes->actions == NULL)
        changes->actions = g_new0(ClgActions, model->n_calls);
    changes->any |= fix->instance_actions;
    for (uint32_t i = 0; i < finding->count; i++)
        changes->actions[finding->instances[i]] |= fix->instance_actions;
    for (guint i = 0; i < fix->edits->len; i++) {
        ClgEdit edit = g_array_index(fix->edits, ClgEdit, i);
        changes->any |= edit.actions;
        if (edit.actions & CLG_DO_KEEP)
            changes->actions[edit.call] &= (ClgActions)~fix->instance_actions;
        else
            changes->actions[edit.call] |= edit.actions;
        if (edit.trim_ns <= 0)
            continue;
        float **trims = edit.actions & CLG_DO_PREPARE ? &changes->prepare_ns : &changes->trim_ns;
        if (*trims == NULL)
            *trims = g_new0(float, model->n_calls);
        (*trims)[edit.call] += edit.trim_ns;
    }
}

ClgChanges clg_changes_copy(const ClgChanges *changes, const ClgModel *model)
{
    return (ClgChanges){
        g_memdup2(changes->actions, model->n_calls * sizeof(ClgActions)),
        g_memdup2(changes->trim_ns, model->n_calls * sizeof(float)),
        g_memdup2(changes->prepare_ns, model->n_calls * sizeof(float)),
        changes->any,
    };
}

void clg_changes_clear(ClgChanges *changes)
{
    g_free(changes->actions);
    g_free(changes->trim_ns);
    g_free(changes->prepare_ns);
    *changes = (ClgChanges){0};
}
