#include "cli/report/host-json.h"

#include "libtrace/summary/host-words.h"

static void add_site_place(JsonBuilder *json, const char *name, const ClgModel *model,
                           ClgIndex site)
{
    clg_json_begin_object(json, name);
    clg_json_place(json,
                   site != CLG_NONE ? clg_stack_own_frame(model, model->sites[site].stack) : NULL);
    json_builder_end_object(json);
}

static void add_code(JsonBuilder *json, const ClgModel *model, ClgIndex index)
{
    const ClgFrame *frame = index != CLG_NONE ? &model->frames[index] : &(ClgFrame){0};
    clg_json_string(json, "function", frame->function);
    clg_json_string(json, "file", frame->file);
    clg_json_int(json, "line", frame->line != 0 ? frame->line : CLG_NO_TIME);
    clg_json_string(json, "module", frame->module);
}

static void add_idle_code(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgIdleCode *code = &summary->analysis->idle_code[index];
    add_code(json, summary->model, code->frame);
    clg_json_string(json, "state", clg_doing_name(code->doing));
    clg_json_int(json, "idle_ns", code->idle_ns);
    clg_json_id(json, "thread_id", code->thread);
    clg_json_string(json, "part", clg_part_name(code->part));
    clg_json_string(json, "callee", code->callee);
    clg_json_bool(json, "paces", code->is_pacing);
    add_site_place(json, "after", summary->model, code->site_before);
    add_site_place(json, "before", summary->model, code->site_after);
}

static void add_function(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgFunctionNode *node = &clg_summary_call_tree(summary)->nodes[index];
    const ClgFrame *frame = &summary->model->frames[node->frame];
    clg_json_id(json, "id", index);
    clg_json_id(json, "parent_id", node->parent);
    clg_json_int(json, "depth", node->depth);
    clg_json_string(json, "function",
                    frame->full_name != NULL ? frame->full_name : frame->function);
    clg_json_string(json, "file", frame->file);
    clg_json_string(json, "module", frame->module);
    clg_json_int(json, "wall_ns", node->wall_ns);
    clg_json_int(json, "device_ns", node->device_ns);
    clg_json_int(json, "idle_ns", node->idle_ns);
}

static void add_profile(JsonBuilder *json, const char *name, const ClgModel *model,
                        const ClgStepProfile *profile)
{
    if (profile->n_steps == 0) {
        clg_json_null(json, name);
        return;
    }
    clg_json_begin_object(json, name);
    clg_json_int(json, "duration_ns", profile->length_ns);
    clg_json_int(json, "kernels_ns", profile->kernels_ns);
    clg_json_int(json, "transfers_ns", profile->transfers_ns);
    clg_json_begin_object(json, "host_ns");
    for (ClgDoing doing = 0; doing < CLG_N_DOINGS; doing++)
        clg_json_int(json, doing != CLG_DOING_UNKNOWN ? clg_doing_name(doing) : "unknown",
                     profile->doing_ns[doing]);
    json_builder_end_object(json);
    clg_json_begin_array(json, "items");
    for (uint32_t i = 0; i < profile->n_items; i++) {
        const ClgStepItem *item = &profile->items[i];
        const ClgShape *shape = item->shape != CLG_NONE ? &model->shapes[item->shape] : NULL;
        json_builder_begin_object(json);
        add_code(json, model, item->frame);
        clg_json_string(json, "command",
                        shape == NULL         ? NULL
                        : shape->name != NULL ? shape->name
                                              : shape->type);
        clg_json_int(json, "duration_ns", item->ns);
        json_builder_add_double_value(json_builder_set_member_name(json, "count"), item->count);
        json_builder_end_object(json);
    }
    json_builder_end_object(json_builder_end_array(json));
}

static void add_loop(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgModel *model = summary->model;
    const ClgLoops *loops = clg_summary_loops(summary);
    const ClgLoop *loop = &loops->loops[index];
    clg_json_id(json, "id", index);
    clg_json_id(json, "parent_id", loop->parent);
    clg_json_id(json, "thread_id", loop->thread);
    clg_json_bool(json, "is_main", index == loops->main);
    add_code(json, model, loop->frame);
    clg_json_int(json, "steps", loop->n_steps);
    clg_json_int(json, "warm_up_steps", loop->n_warm_up);
    clg_json_int(json, "slow_steps", loop->n_slow);
    clg_json_int(json, "total_ns", loop->total_ns);
    clg_json_int(json, "median_ns", loop->median_ns);
    clg_json_int(json, "p95_ns", loop->p95_ns);
    clg_json_int(json, "slowest_step", loop->slowest + 1);
    add_profile(json, "typical_step", model, &loop->typical_step);
    add_profile(json, "slow_excess", model, &loop->slow_excess);
}

static void add_range_group(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgRangeGroup *group = &clg_summary_ranges(summary)->groups[index];
    clg_json_string(json, "name", summary->model->ranges[group->example].name);
    clg_json_string(json, "domain", summary->model->ranges[group->example].domain);
    clg_json_int(json, "count", group->count);
    clg_json_int(json, "total_ns", group->total_ns);
    clg_json_int(json, "median_ns", group->median_ns);
    clg_json_int(json, "max_ns", group->max_ns);
    clg_json_int(json, "commands", group->n_commands);
    clg_json_int(json, "device_ns", group->device_ns);
}

static void add_largest_gap(JsonBuilder *json, const ClgSummary *summary)
{
    const ClgGap *gap = clg_find_largest_gap(summary->analysis, (ClgSpan){0, CLG_MAX_TIME});
    if (gap == NULL) {
        clg_json_null(json, "largest_gap");
        return;
    }
    clg_json_begin_object(json, "largest_gap");
    clg_json_int(json, "begin_ns", clg_trace_time(summary->model, gap->begin_ns));
    clg_json_int(json, "duration_ns", gap->end_ns - gap->begin_ns);
    clg_json_string(json, "cause", clg_cause_name(gap->cause));
    clg_json_string(json, "detail", clg_doing_name(gap->detail));
    clg_json_string(json, "text", clg_phrase_gap(summary->analysis, gap));
    json_builder_end_object(json);
}

void clg_json_add_host(JsonBuilder *json, const ClgSummary *summary)
{
    add_largest_gap(json, summary);
    clg_json_objects(json, "idle_by_code", summary, summary->analysis->n_idle_code, add_idle_code);
    clg_json_objects(json, "call_tree", summary, clg_summary_call_tree(summary)->n_nodes,
                     add_function);
    clg_json_objects(json, "loops", summary, clg_summary_loops(summary)->n_loops, add_loop);
    clg_json_objects(json, "ranges_by_name", summary, clg_summary_ranges(summary)->n_groups,
                     add_range_group);
}
