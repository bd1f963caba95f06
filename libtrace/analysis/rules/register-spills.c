/* A GPU's compiler could not keep a kernel's variables in registers. */
#include "libtrace/analysis/base/thresholds.h"
#include "libtrace/analysis/rules/launch-shape.h"
#include "libtrace/drivers/build-options.h"

/* Functions such as sin take a little private memory for arguments that are hardly ever met. */
enum { FEWEST_BYTES = 64 };

/* Unoptimized code keeps everything in memory, and has a rule of its own. */
static bool spills(const ClgModel *model, const ClgShape *shape)
{
    return MAX(shape->spill_bytes, shape->private_bytes) >= FEWEST_BYTES &&
           !clg_options_have(clg_shape_options(model, shape), CLG_NO_OPTIMIZATION);
}

static bool is_untold(const ClgModel *model, const ClgShape *shape)
{
    return shape->name != NULL && shape->private_bytes == CLG_NO_VALUE &&
           !clg_traits_of_device(clg_device_of_shape(model, shape))->runs_on_host;
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    clg_launches_miss(scene, collector, is_untold, "the trace has no size of private memory");
    clg_launches_collect_whole(scene, collector, spills, CLG_REMEDY_CHANGE_KERNEL);
}

static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    return tally->loss_ns >= clg_working_time(scene->accounts->part_ns) / CLG_LARGE_PART;
}

static void explain(ClgDraft *draft)
{
    ClgIndex command = clg_call_command(draft->scene->model, draft->total.example);
    const ClgShape *shape = clg_command_shape(draft->scene->model, command);
    bool is_spill = shape->spill_bytes >= FEWEST_BYTES;
    clg_draft_conclude(
        draft,
        clg_say(
            draft, "The %s, launched %s %s, %s %s%s.", clg_say_command(draft, command),
            clg_say_where(draft), clg_say_times(draft, draft->total.count),
            is_spill ? "spills" : "keeps",
            clg_say_bytes(draft, (uint64_t)(is_spill ? shape->spill_bytes : shape->private_bytes)),
            is_spill ? " of registers to memory"
                     : " of each work-item's variables in memory, not in registers"),
        "Index private arrays only by constants, or keep fewer values alive at once.");
    clg_draft_add_evidence(draft, "The cost is all of the kernel's time.");
}

const ClgRule clg_rule_register_spills = {
    .name = "register-spills",
    .title = "Variables spill to memory",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .is_alternative = true,
    .rank = CLG_RANK_LOW,
    .parts = CLG_PART_BIT(KERNELS),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .collect = collect,
    .admits = admits,
    .explain = explain,
};
