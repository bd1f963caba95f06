#include "cli/try/hunches.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/keys.h"

/* Commands that take under this part of the working time are not worth the runs. */
enum { SMALLEST_PART = 50 };

static bool is_skip(ClgPatchKind kind)
{
    return kind == CLG_PATCH_SKIP_TRANSFER;
}

static void add(GPtrArray *experiments, const ClgSummary *summary, const char *rule, ClgIndex site,
                ClgPatchKind kind, const uint8_t *choices, const char *sentence)
{
    const ClgModel *model = summary->model;
    g_autoptr(GArray) commands = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    ClgTime total_ns = 0;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (!choices[model->commands[command].call])
            continue;
        g_array_append_val(commands, command);
        total_ns += clg_has_times(model, command) ? clg_length_of_command(model, command) : 0;
    }
    if (total_ns <= clg_working_time(summary->analysis->part_ns) / SMALLEST_PART)
        return;
    ClgExperiment *experiment = clg_experiment_new(rule, site);
    clg_experiment_patch(experiment, model, (ClgPatch){.kind = kind}, choices, true);
    clg_experiment_describe(experiment, model, sentence, choices);
    clg_experiment_find_stretch(experiment, summary, (ClgIndex *)(void *)commands->data,
                                commands->len);
    /* Leaving a transfer out saves more than any other way to make it. */
    for (guint i = 0; i < experiments->len; i++) {
        const ClgExperiment *other = experiments->pdata[i];
        if (other->first == NULL && clg_experiment_has_patch(other, is_skip) &&
            clg_experiments_conflict(model, other, experiment))
            experiment->first = other;
    }
    g_ptr_array_add(experiments, experiment);
}

static bool may_map_for_writing(const ClgModel *model, ClgIndex command)
{
    uint32_t n_uses = 0;
    const ClgUse *uses = clg_uses_of_command(model, command, &n_uses);
    return strcmp(clg_command_shape(model, command)->type, "CL_COMMAND_MAP_BUFFER") == 0 &&
           n_uses == 1 && uses[0].access == (CLG_ACCESS_READ | CLG_ACCESS_WRITE);
}

/* Adds one experiment for each place among the sites that `is_chosen`. */
static void add_for_places(GPtrArray *experiments, const ClgSummary *summary, bool *is_chosen,
                           ClgPatchKind kind, const char *sentence)
{
    const ClgModel *model = summary->model;
    g_autoptr(GHashTable) places = clg_keys_new();
    g_autofree ClgIndex *place_of = g_new(ClgIndex, model->n_sites + 1);
    for (ClgIndex site = 0; site < model->n_sites; site++)
        place_of[site] = is_chosen[site]
                             ? clg_keys_number(places, clg_key_of_site(model, &model->sites[site]))
                             : CLG_NONE;
    g_autofree uint8_t *choices = g_new(uint8_t, model->n_calls);
    for (ClgIndex site = 0, place = 0; site < model->n_sites; site++) {
        if (place_of[site] != place)
            continue;
        for (ClgIndex call = 0; call < model->n_calls; call++)
            choices[call] = place_of[model->calls[call].site] == place;
        add(experiments, summary, "repeated-transfer", site, kind, choices, sentence);
        place++;
    }
}

void clg_add_hunches(GPtrArray *experiments, const ClgSummary *summary, const ClgExpectedData *data)
{
    const ClgModel *model = summary->model;

    g_autofree bool *is_chosen = g_new0(bool, model->n_sites + 1);
    for (ClgIndex command = 0; command < model->n_commands; command++)
        is_chosen[model->calls[model->commands[command].call].site] |=
            may_map_for_writing(model, command);
    add_for_places(
        experiments, summary, is_chosen, CLG_PATCH_INVALIDATE_MAP,
        "Map with CL_MAP_WRITE_INVALIDATE_REGION in place of CL_MAP_WRITE at %s, so that "
        "the old contents are not fetched.");

    for (ClgIndex site = 0; site < model->n_sites; site++)
        is_chosen[site] = model->sites[site].kind == CLG_CALL_ENQUEUE &&
                          clg_expected_data_has_hint(data, model->sites[site].key);
    add_for_places(
        experiments, summary, is_chosen, CLG_PATCH_FILL,
        "Call clEnqueueFillBuffer in place of the write at %s, which uploads one repeated "
        "value. If the write blocks, call clFinish after the fill.");
}
