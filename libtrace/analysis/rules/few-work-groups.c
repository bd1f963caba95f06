/* A long kernel has too few work-items to fill its device, and nothing runs beside it. */
#include "libtrace/analysis/rules/launch-shape.h"

static double measure(const ClgScene *scene, const ClgShape *shape, ClgTime mean_ns)
{
    double occupancy = clg_capacity_occupancy(scene->graph->capacity, shape);
    return occupancy <= CLG_LOW_OCCUPANCY && mean_ns >= CLG_SHORTEST_OVERLAPPED ? 1 - occupancy : 0;
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    clg_collector_require_times(collector);
    clg_launches_collect(scene, collector, measure, CLG_REMEDY_MORE_WORK_ITEMS);
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgCapacity *capacity = draft->scene->graph->capacity;
    ClgIndex command = clg_call_command(model, draft->total.example);
    const ClgShape *shape = clg_command_shape(model, command);
    double occupancy = clg_capacity_occupancy(capacity, shape);
    double items = MIN(clg_shape_work_items(shape), 1e18);
    const char *groups =
        clg_say_count(draft, (uint64_t)MIN(clg_capacity_work_groups(capacity, shape), 1e18),
                      "work-group", "work-groups");
    uint32_t units = clg_device_of_shape(model, shape)->compute_units;
    const ClgDriverTraits *traits = clg_traits_of_shape(draft->scene, shape);
    const char *enough =
        traits->units == CLG_UNITS_ARE_CORES
            ? clg_say_count(draft, units, "work-group", "work-groups")
            : clg_say_count(draft, (uint64_t)units * traits->unit_work_items / CLG_FILLING_PART,
                            "work-item", "work-items");
    clg_draft_conclude(
        draft,
        clg_say(
            draft,
            "The %s, launched %s %s, runs as %s in %s%s, on a device with %s. That fills %s of it.",
            clg_say_command(draft, command), clg_say_where(draft),
            clg_say_times(draft, draft->total.count),
            clg_say_count(draft, (uint64_t)items, "work-item", "work-items"),
            shape->local[0] == 0 ? "about " : "", groups,
            clg_say_count(draft, units, "compute unit", "compute units"),
            occupancy < 0.01 ? "under 1%" : clg_say(draft, "about %.0f%%", 100 * occupancy)),
        clg_say(
            draft,
            "Spread the work over at least %s: turn a loop inside the kernel into a dimension of "
            "the launch, or give one launch the work of several.",
            enough));
    clg_draft_add_evidence(
        draft,
        "The cost is the kernel's time, times the share of the device that it leaves empty.");
}

const ClgRule clg_rule_few_work_groups = {
    .name = "few-work-groups",
    .title = "Too few work-groups",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .parts = CLG_PART_BIT(KERNELS),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .collect = collect,
    .explain = explain,
};
