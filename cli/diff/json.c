/* clgantt diff --json. docs/reports.md lists the keys, which scripts depend on. */
#include "cli/output/json.h"
#include "cli/diff/print.h"

static const char *const side_names[] = {[CLG_BEFORE] = "before", [CLG_AFTER] = "after"};

static void add_change(JsonBuilder *json, const char *name, int64_t before, int64_t after)
{
    clg_json_begin_object(json, name);
    clg_json_int(json, "before", before);
    clg_json_int(json, "after", after);
    clg_json_int(json, "change", clg_time_change(before, after));
    json_builder_end_object(json);
}

/* Returns false, having added null, if there is nothing on that side. */
static bool begin_side(JsonBuilder *json, int side, const void *content)
{
    if (content == NULL)
        clg_json_null(json, side_names[side]);
    else
        clg_json_begin_object(json, side_names[side]);
    return content != NULL;
}

static void add_findings(JsonBuilder *json, const ClgComparison *comparison, bool leads)
{
    clg_json_begin_array(json, leads ? "leads" : "findings");
    for (uint32_t i = 0; i < comparison->n_findings; i++) {
        const ClgFindingPair *pair = &comparison->findings[i];
        if (clg_finding_pair_any(pair)->is_lead != leads)
            continue;
        json_builder_begin_object(json);
        clg_json_string(json, "rule", clg_finding_pair_any(pair)->rule);
        clg_json_string(json, "status", clg_finding_pair_status(pair));
        for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
            if (!begin_side(json, side, pair->findings[side]))
                continue;
            clg_json_finding(json, comparison->summaries[side]->analysis, pair->findings[side]);
            json_builder_end_object(json);
        }
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_strings(JsonBuilder *json, const char *name, const char **strings, uint32_t count)
{
    clg_json_begin_array(json, name);
    for (uint32_t i = 0; i < count; i++)
        clg_json_string(json, NULL, strings[i]);
    json_builder_end_array(json);
}

static void add_saving(JsonBuilder *json, const ClgComparison *comparison)
{
    bool any = comparison->n_gone > 0;
    clg_json_begin_object(json, "saving");
    clg_json_int(json, "predicted_ns", any ? comparison->predicted_ns : CLG_NO_TIME);
    clg_json_int(json, "predicted_low_ns", any ? comparison->predicted_low_ns : CLG_NO_TIME);
    clg_json_int(json, "predicted_high_ns", any ? comparison->predicted_high_ns : CLG_NO_TIME);
    clg_json_int(json, "real_ns", comparison->is_comparable ? comparison->real_ns : CLG_NO_TIME);
    clg_json_bool(json, "credited", clg_comparison_credits_fix(comparison));
    add_strings(json, "other_changes", comparison->other_changes, comparison->n_other_changes);
    json_builder_end_object(json);
}

static void add_groups(JsonBuilder *json, const char *name, const ClgComparison *comparison,
                       const ClgGroupPairs *pairs, ClgGrouping grouping)
{
    clg_json_begin_array(json, name);
    for (uint32_t i = 0; i < pairs->n_pairs; i++) {
        const ClgGroupPair *pair = &pairs->pairs[i];
        json_builder_begin_object(json);
        clg_json_string(json, "change", clg_change_name(pair->change));
        clg_json_int(json, "change_ns", pair->change_ns);
        for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
            if (!begin_side(json, side, pair->groups[side]))
                continue;
            clg_json_group(json, comparison->summaries[side]->model, grouping, pair->groups[side]);
            json_builder_end_object(json);
        }
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

void clg_comparison_print_json(const ClgComparison *comparison, FILE *stream)
{
    const ClgAnalysis *before = comparison->summaries[CLG_BEFORE]->analysis;
    const ClgAnalysis *after = comparison->summaries[CLG_AFTER]->analysis;
    g_autoptr(JsonBuilder) json = json_builder_new();
    json_builder_begin_object(json);
    for (int side = CLG_BEFORE; side <= CLG_AFTER; side++)
        clg_json_string(json, side_names[side], comparison->paths[side]);
    clg_json_bool(json, "comparable", comparison->is_comparable);
    add_change(json, "wall_ns", before->wall_ns, after->wall_ns);
    add_change(json, "not_sampled_commands", before->trust.n_by_state[CLG_STATE_NOT_SAMPLED],
               after->trust.n_by_state[CLG_STATE_NOT_SAMPLED]);
    clg_json_begin_object(json, "split_ns");
    for (ClgPart part = 0; part < CLG_N_PARTS; part++)
        add_change(json, clg_part_name(part), before->part_ns[part], after->part_ns[part]);
    json_builder_end_object(json);
    add_findings(json, comparison, false);
    add_findings(json, comparison, true);
    add_saving(json, comparison);
    clg_json_begin_object(json, "overlap");
    for (uint32_t i = 0; i < comparison->n_measures; i++) {
        const ClgMeasurePair *measure = &comparison->measures[i];
        add_change(json, measure->name, measure->values[CLG_BEFORE], measure->values[CLG_AFTER]);
    }
    json_builder_end_object(json);
    add_groups(json, "kernels", comparison, &comparison->kernels, CLG_GROUP_KERNELS);
    add_groups(json, "transfers", comparison, &comparison->transfers, CLG_GROUP_TRANSFERS);
    add_groups(json, "call_sites", comparison, &comparison->sites, CLG_GROUP_CALL_SITES);
    add_strings(json, "warnings", comparison->warnings, comparison->n_warnings);
    json_builder_end_object(json);
    clg_json_print(json, stream);
}
