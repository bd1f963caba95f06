/* Kernels come from a program that is built with optimization turned off. */
#include "libtrace/analysis/rules/launch-shape.h"
#include "libtrace/drivers/build-options.h"

static bool is_unoptimized(const ClgModel *model, const ClgShape *shape)
{
    return clg_options_have(clg_shape_options(model, shape), CLG_NO_OPTIMIZATION);
}

static bool lacks_options(const ClgModel *model, const ClgShape *shape)
{
    return shape->name != NULL && clg_shape_options(model, shape) == NULL;
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    clg_launches_miss(scene, collector, lacks_options, "the trace has no build options");
    clg_launches_collect_whole(scene, collector, is_unoptimized, CLG_REMEDY_OPTIMIZE_BUILD);
}

/* The instances are the launches, but the line to change is the build's. */
static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgFinding *finding = draft->finding;
    ClgIndex command = clg_call_command(model, draft->total.example);
    const ClgBuild *build = &model->builds[clg_command_shape(model, command)->build];
    finding->stack = build->stack;
    finding->frame = model->stacks[build->stack].own_frame;
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        if (model->sites[site].stack == build->stack && model->sites[site].kind == CLG_CALL_BUILD)
            finding->site = site;
    }
    clg_draft_conclude(draft,
                       clg_say(draft,
                               "%s gets " CLG_NO_OPTIMIZATION " here, so %s, above all of the %s, "
                               "run unoptimized code.",
                               build->function,
                               clg_say_count(draft, draft->total.count, "launch", "launches"),
                               clg_say_command(draft, command)),
                       "Remove that option, or keep it for debugging.");
    clg_draft_add_evidence(draft, "The options are: %s", build->options);
    clg_draft_add_evidence(draft, "The cost is all of those kernels' time.");
}

const ClgRule clg_rule_unoptimized_build = {
    .name = "unoptimized-build",
    .title = "Optimization is off",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .is_alternative = true,
    .parts = CLG_PART_BIT(KERNELS),
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .blames_host_code = true,
    .collect = collect,
    .explain = explain,
};
