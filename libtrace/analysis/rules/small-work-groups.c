/* A kernel's work-groups are far smaller than what the device executes at once. */
#include "libtrace/analysis/rules/launch-shape.h"
#include "libtrace/model/describe.h"

/* Most GPUs prefer multiples of this group size. It serves where the trace lacks the kernel's
 * own. */
#define USUAL_MULTIPLE 32

/* This group size suits nearly all devices. */
#define GOOD_GROUP_SIZE 128

/* PoCL takes 10 to 25 ns to start a work-group, and cannot vectorize across groups. In a group that
 * lasts over ten times as long, the work itself takes the time. */
#define LONGEST_CHEAP_GROUP 250

static uint32_t preferred_size(const ClgScene *scene, const ClgShape *shape)
{
    return shape->preferred_multiple > 0
               ? shape->preferred_multiple
               : MIN(clg_traits_of_shape(scene, shape)->unit_lanes, USUAL_MULTIPLE);
}

/* Larger groups need enough work-items to fill the device. A CPU loops over a group's work-items,
 * so there only the cost of starting a group counts, which shows if groups are short. */
static double measure(const ClgScene *scene, const ClgShape *shape, ClgTime mean_ns)
{
    const ClgCapacity *capacity = scene->graph->capacity;
    double units = MAX(1, clg_device_of_shape(scene->model, shape)->compute_units);
    double size = clg_capacity_group_size(capacity, shape);
    double preferred = preferred_size(scene, shape);
    if (shape->has_required_size || size > preferred / 2 || mean_ns <= CLG_LONGEST_TINY ||
        clg_shape_work_items(shape) < preferred * units)
        return 0;
    double group_ns = (double)mean_ns * units / clg_capacity_work_groups(capacity, shape);
    if (clg_traits_of_shape(scene, shape)->runs_on_host && group_ns > LONGEST_CHEAP_GROUP)
        return 0;
    return 1 - size / preferred;
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    clg_collector_require_times(collector);
    clg_launches_collect(scene, collector, measure, CLG_REMEDY_LOCAL_SIZE);
}

static uint32_t good_size(const ClgScene *scene, const ClgShape *shape)
{
    uint32_t preferred = preferred_size(scene, shape);
    uint32_t good = (GOOD_GROUP_SIZE + preferred - 1) / preferred * preferred;
    return shape->largest_group >= preferred
               ? MIN(good, shape->largest_group / preferred * preferred)
               : good;
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex command = clg_call_command(model, draft->total.example);
    const ClgShape *shape = clg_command_shape(model, command);
    uint32_t preferred = preferred_size(draft->scene, shape);
    uint32_t good = good_size(draft->scene, shape);
    CLG_FOR_REMEDIES (remedy, draft->finding)
        remedy->group_size = good_size(
            draft->scene, clg_command_shape(model, clg_call_command(model, remedy->calls[0])));
    double size = clg_capacity_group_size(draft->scene->graph->capacity, shape);
    g_autofree char *global = clg_describe_work_size(shape->dimensions, shape->global);
    const char *groups = clg_say_count(draft, (uint64_t)size, "work-item", "work-items");
    bool is_chosen = shape->local[0] == 0;
    clg_draft_conclude(
        draft,
        clg_say(draft, "The %s, launched %s %s, %s; the device prefers multiples of %u.",
                clg_say_command(draft, command), clg_say_where(draft),
                clg_say_times(draft, draft->total.count),
                is_chosen
                    ? clg_say(draft,
                              "has the global size %s, which no work-group of more than %s divides",
                              global, groups)
                    : clg_say(draft, "runs in work-groups of %s", groups),
                preferred),
        clg_say(
            draft,
            "%s to a multiple of that, and let the kernel return past the end. Check first that "
            "it does not rely on the size of its group.",
            is_chosen
                ? clg_say(draft, "Take %u as the group's size: round the global size up", good)
                : clg_say(draft, "Use a local size of %u in all. Round the global size up", good)));
    clg_draft_add_evidence(draft,
                           "The cost is the share of the kernel's time, %.0f%%, for which such a "
                           "group leaves lanes empty.",
                           100 * (1 - size / preferred));
}

const ClgRule clg_rule_small_work_groups = {
    .name = "small-work-groups",
    .title = "Work-groups too small",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .parts = CLG_PART_BIT(KERNELS),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .collect = collect,
    .explain = explain,
};
