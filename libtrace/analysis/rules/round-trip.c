/* Data is read, and written back as it was: to the same range, or to another. */
#include "libtrace/analysis/rules/needless-transfers.h"
#include "libtrace/analysis/rules/safety.h"

static bool moves_data(const ClgModel *model, ClgIndex read, ClgIndex write)
{
    uint32_t n_uses = 0;
    return clg_uses_of_command(model, read, &n_uses)->memory !=
               clg_uses_of_command(model, write, &n_uses)->memory ||
           clg_command_transfer(model, read)->offset != clg_command_transfer(model, write)->offset;
}

/* A write to another range becomes a copy. A device in the host's memory takes as long for that. */
static void add_trip(const ClgScene *scene, ClgCollector *collector, ClgIndex read, ClgIndex write)
{
    const ClgModel *model = scene->model;
    ClgIndex instance = model->commands[read].call;
    bool is_copy = moves_data(model, read, write);
    bool stays = is_copy && clg_graph_traits(scene->graph, write)->runs_on_host;
    ClgTime loss =
        clg_time_of_transfer(scene, read) + (stays ? 0 : clg_time_of_transfer(scene, write));
    if (clg_collector_add(collector, instance, loss, is_copy))
        clg_collector_edit(collector, instance,
                           (ClgEdit){model->commands[write].call,
                                     .actions = stays ? CLG_DO_NOT_WAIT : CLG_DO_DROP});
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    for (ClgIndex i = 0; scene->repeats != NULL && i < model->n_transfers; i++) {
        if (scene->repeats[i].kind == CLG_REPEAT_ROUND_TRIP)
            add_trip(scene, collector, scene->repeats[i].earlier, model->transfers[i].command);
    }
}

/* Swapping two buffers saves the copy too. */
static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    clg_repeats_widen(draft, interval);
    if (draft->total.needs_care)
        clg_interval_widen_by(interval, 0, 1);
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex read = clg_call_command(model, draft->total.example);
    ClgIndex write_call = g_array_index(draft->finding->fix->edits, ClgEdit, 0).call;
    clg_draft_require(draft, "the host has no use for the data in between");
    clg_repeats_explain_proof(draft);
    clg_draft_conclude(
        draft,
        clg_say(draft, "%s are read %s, %s, and written back unchanged%s by %s.",
                clg_say_bytes(draft, (uint64_t)clg_command_shape(model, read)->bytes),
                clg_say_where(draft), clg_say_times(draft, draft->total.count),
                draft->total.needs_care ? ", to another place," : "",
                clg_say_call(draft, write_call)),
        clg_say(draft,
                "Leave the data on the device: %s. If the host needs it, keep the read alone.%s",
                draft->total.needs_care
                    ? "pass the first buffer to the next kernel, or use clEnqueueCopyBuffer"
                    : "drop the read and the write",
                clg_safety_of_waits(draft)));
}

const ClgRule clg_rule_round_trip = {
    .name = "round-trip",
    .family = CLG_FAMILY_NEEDLESS,
    .parts = CLG_PART_BIT(TRANSFERS) | CLG_PART_BIT(LATENCY),
    .join = CLG_JOIN_LOOPS,
    .instance_actions = CLG_DO_DROP,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .needs_contents = true,
    .collect = collect,
    .widen = widen,
    .explain = explain,
};
