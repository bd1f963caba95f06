/* The order of a queue keeps apart commands that could run at once. */
#include "libtrace/analysis/rules/overlap.h"
#include "libtrace/analysis/rules/safety.h"

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    clg_collector_require_times(collector);
    clg_overlap_collect_ordered(scene, collector, false);
}

static void explain(ClgDraft *draft)
{
    ClgIndex command = clg_call_command(draft->scene->model, draft->total.example);
    bool by_event = false;
    ClgIndex ahead = clg_overlap_find_ahead(draft->scene, command, &by_event);
    bool by_barrier = clg_queue_of_command(draft->scene->model, command)->out_of_order;
    clg_draft_conclude(
        draft,
        clg_say(draft,
                "%s kept %s, enqueued %s, behind others that use different memory: %s "
                "waited for %s.",
                by_barrier ? "A barrier" : "An in-order queue",
                clg_say_count(draft, draft->total.count, "command", "commands"),
                clg_say_where(draft), clg_overlap_say_launch(draft, command, ahead),
                clg_overlap_say_launch(draft, ahead, command)),
        clg_say(draft,
                "%s events between the commands that depend on each other%s. Where the host waited "
                "for the later command, wait for both.",
                by_barrier
                    ? "Replace the barrier by"
                    : "Give independent work a queue of its own, or use an out-of-order queue with",
                by_barrier ? "" : "; call clFlush on a queue before another waits for it"));
    clg_safety_of_reordering(draft);
    clg_overlap_explain(draft, ahead, command);
}

const ClgRule clg_rule_serialized_by_queue = {
    .name = "serialized-by-queue",
    .title = "One queue for independent work",
    .family = CLG_FAMILY_SERIALIZATION,
    .parts = CLG_OVERLAP_PARTS,
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_UNTIL_START,
    .collect = collect,
    .widen = clg_overlap_widen_ordered,
    .explain = explain,
};
