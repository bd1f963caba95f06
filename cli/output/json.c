#include "cli/output/json.h"

#include "libtrace/analysis/findings/burst.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/words.h"
#include "libtrace/summary/claim.h"

static JsonBuilder *named(JsonBuilder *json, const char *name)
{
    return name != NULL ? json_builder_set_member_name(json, name) : json;
}

void clg_json_begin_object(JsonBuilder *json, const char *name)
{
    json_builder_begin_object(named(json, name));
}

void clg_json_begin_array(JsonBuilder *json, const char *name)
{
    json_builder_begin_array(named(json, name));
}

void clg_json_null(JsonBuilder *json, const char *name)
{
    json_builder_add_null_value(named(json, name));
}

void clg_json_bool(JsonBuilder *json, const char *name, bool value)
{
    json_builder_add_boolean_value(named(json, name), value);
}

void clg_json_int(JsonBuilder *json, const char *name, int64_t value)
{
    if (value == CLG_NO_TIME)
        clg_json_null(json, name);
    else
        json_builder_add_int_value(named(json, name), value);
}

void clg_json_status(JsonBuilder *json, const char *name, int32_t value)
{
    clg_json_int(json, name, value == CLG_NO_VALUE ? CLG_NO_TIME : value);
}

void clg_json_id(JsonBuilder *json, const char *name, ClgIndex index)
{
    clg_json_int(json, name, index == CLG_NONE ? CLG_NO_TIME : (int64_t)index + 1);
}

void clg_json_ratio(JsonBuilder *json, const char *name, ClgTime part, ClgTime whole)
{
    if (whole == 0)
        clg_json_null(json, name);
    else
        json_builder_add_double_value(named(json, name), (double)part / (double)whole);
}

void clg_json_string(JsonBuilder *json, const char *name, const char *value)
{
    /* A path from the command line need not be UTF-8. */
    g_autofree char *valid = value != NULL ? g_utf8_make_valid(value, -1) : NULL;
    if (valid == NULL)
        clg_json_null(json, name);
    else
        json_builder_add_string_value(named(json, name), valid);
}

void clg_json_strings(JsonBuilder *json, const char *name, char **values)
{
    clg_json_begin_array(json, name);
    for (; values != NULL && *values != NULL; values++)
        clg_json_string(json, NULL, *values);
    json_builder_end_array(json);
}

void clg_json_place(JsonBuilder *json, const ClgFrame *frame)
{
    const ClgFrame *place = frame != NULL ? frame : &(const ClgFrame){0};
    clg_json_string(json, "file", place->file);
    clg_json_int(json, "line", place->line > 0 ? place->line : CLG_NO_TIME);
    clg_json_string(json, "caller", place->function);
    clg_json_string(json, "module", place->module);
    clg_json_int(json, "offset", place->module != NULL ? (int64_t)place->offset : CLG_NO_TIME);
}

static void add_claim(JsonBuilder *json, const ClgFinding *finding)
{
    clg_json_string(json, "condition", finding->condition);
    if (finding->is_lead) {
        clg_json_int(json, "cost_ns", finding->cost_ns);
        clg_json_string(json, "cost", finding->cost);
        return;
    }
    clg_json_int(json, "saving_ns", finding->saving_ns);
    clg_json_int(json, "saving_low_ns", finding->saving_low_ns);
    clg_json_int(json, "saving_high_ns", finding->saving_high_ns);
    clg_json_int(json, "alone_ns", finding->alone_ns);
    clg_json_int(json, "alone_low_ns", finding->alone_low_ns);
    clg_json_int(json, "alone_high_ns", finding->alone_high_ns);
}

void clg_json_trial_members(JsonBuilder *json, const ClgModel *model, const ClgTrial *trial,
                            ClgIndex index)
{
    clg_json_id(json, "id", index);
    clg_json_string(json, "rule", trial->rule);
    clg_json_place(json, clg_frame_at(model, clg_trial_frame(model, trial)));
    clg_json_string(json, "change", trial->change);
    clg_json_string(json, "outcome", clg_outcome_names[trial->outcome]);
    clg_json_string(json, "results", clg_results_names[trial->results]);
    clg_json_string(json, "remark", trial->remark);
    clg_json_int(json, "rounds", trial->rounds);
    clg_json_int(json, "baseline_ns", trial->stretch.baseline_ns);
    clg_json_int(json, "saving_ns", trial->stretch.saving_ns);
    clg_json_int(json, "saving_low_ns", trial->stretch.low_ns);
    clg_json_int(json, "saving_high_ns", trial->stretch.high_ns);
    clg_json_int(json, "run_ns", trial->run.baseline_ns);
    clg_json_int(json, "run_saving_ns", trial->run.saving_ns);
    clg_json_int(json, "run_saving_low_ns", trial->run.low_ns);
    clg_json_int(json, "run_saving_high_ns", trial->run.high_ns);
}

void clg_json_finding(JsonBuilder *json, const ClgAnalysis *analysis, const ClgFinding *finding)
{
    clg_json_id(json, "id", clg_finding_row(analysis, finding));
    clg_json_int(json, "number", clg_finding_number(analysis, finding));
    clg_json_string(json, "rule", finding->rule);
    clg_json_place(json, clg_frame_at(analysis->model, finding->frame));
    clg_json_string(json, "function", analysis->model->sites[finding->site].function);
    clg_json_int(json, "count", finding->count);
    add_claim(json, finding);
    clg_json_string(json, "message", finding->message);
    clg_json_string(json, "advice", finding->advice);
    g_autofree char *evidence = g_strjoinv("\n", finding->evidence);
    clg_json_string(json, "evidence", evidence);
    clg_json_id(json, "typical_call_id",
                finding->count > 0
                    ? clg_trace_call(analysis->model, finding->instances[finding->typical])
                    : CLG_NONE);
    ClgSpan burst = clg_burst_of(analysis->model, finding);
    clg_json_int(json, "burst_begin_ns", burst.begin_ns);
    clg_json_int(json, "burst_end_ns", burst.end_ns);
}

static void add_launch(JsonBuilder *json, const ClgModel *model, const ClgShape *shape)
{
    g_autofree char *global = clg_describe_work_size(shape->dimensions, shape->global);
    g_autofree char *local = clg_describe_work_size(shape->dimensions, shape->local);
    clg_json_string(json, "name", shape->name);
    clg_json_int(json, "variant", shape->variant != 0 ? shape->variant : CLG_NO_TIME);
    clg_json_string(json, "type", shape->type);
    clg_json_string(json, "global_size", global);
    clg_json_string(json, "local_size", local);
    clg_json_string(json, "local_args", shape->local_args);
    clg_json_string(json, "options", clg_shape_options(model, shape));
    clg_json_status(json, "private_bytes", shape->private_bytes);
    clg_json_status(json, "own_local_bytes", shape->own_local_bytes);
    clg_json_status(json, "spill_bytes", shape->spill_bytes);
}

void clg_json_group_time(JsonBuilder *json, const char *name, const ClgGroup *group, ClgTime time)
{
    clg_json_int(json, name, group->n_timed > 0 ? time : CLG_NO_TIME);
}

void clg_json_group(JsonBuilder *json, const ClgModel *model, ClgGrouping grouping,
                    const ClgGroup *group)
{
    if (grouping == CLG_GROUP_CALL_SITES) {
        const ClgSite *site = &model->sites[group->example];
        clg_json_string(json, "function", site->function);
        clg_json_place(json, clg_stack_own_frame(model, site->stack));
        clg_json_bool(json, "blocking", site->blocking);
    } else if (grouping == CLG_GROUP_KERNELS) {
        add_launch(json, model, &model->shapes[group->example]);
    } else if (grouping == CLG_GROUP_KERNEL_NAMES) {
        const ClgShape *shape = &model->shapes[group->example];
        clg_json_string(json, "name", shape->name != NULL ? shape->name : shape->type);
        clg_json_int(json, "variant", shape->variant != 0 ? shape->variant : CLG_NO_TIME);
    } else {
        clg_json_string(json, "type", model->shapes[group->example].type);
        clg_json_string(json, "direction", clg_describe_direction(&model->shapes[group->example]));
        clg_json_int(json, "bytes", (int64_t)group->bytes);
        clg_json_int(json, "bytes_per_s",
                     group->bytes_per_s > 0 ? group->bytes_per_s : CLG_NO_TIME);
    }
    clg_json_int(json, "count", group->count);
    clg_json_group_time(json, "total_ns", group, group->total_ns);
    clg_json_group_time(json, "min_ns", group, group->min_ns);
    clg_json_group_time(json, "median_ns", group, group->median_ns);
    clg_json_group_time(json, "p95_ns", group, group->p95_ns);
    clg_json_group_time(json, "max_ns", group, group->max_ns);
    if (grouping != CLG_GROUP_CALL_SITES) {
        clg_json_group_time(json, "submit_delay_ns", group, group->submit_delay_ns);
        clg_json_int(json, "estimated", group->n_estimated);
    }
}

char *clg_json_to_text(JsonBuilder *json, bool pretty)
{
    g_autoptr(JsonNode) root = json_builder_get_root(json);
    g_autofree char *written = json_to_string(root, pretty);
    /* json-glib escapes every control character but this one, which makes the text invalid. */
    GString *text = g_string_new(written);
    clg_replace(text, "\x1f", "\\u001f");
    return g_string_free(text, FALSE);
}

void clg_json_print(JsonBuilder *json, FILE *stream)
{
    g_autofree char *text = clg_json_to_text(json, true);
    fprintf(stream, "%s\n", text);
}

void clg_json_objects(JsonBuilder *json, const char *name, const ClgSummary *summary,
                      uint32_t count, ClgJsonMembers *add_members)
{
    clg_json_begin_array(json, name);
    for (ClgIndex i = 0; i < count; i++) {
        json_builder_begin_object(json);
        add_members(json, summary, i);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}
