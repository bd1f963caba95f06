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

/* A write to another range becomes a copy on the device. On a CPU device, that copy takes as long
 * as the write. */
static void add_trip(const ClgScene *scene, ClgCollector *collector, ClgIndex read, ClgIndex write)
{
    const ClgModel *model = scene->model;
    ClgIndex instance = model->commands[read].call;
    bool is_copy = moves_data(model, read, write);
    bool stays = is_copy && clg_graph_traits(scene->graph, write)->runs_on_host;
    ClgTime loss =
        clg_time_of_transfer(scene, read) + (stays ? 0 : clg_time_of_transfer(scene, write));
    ClgRemedyKind remedy = is_copy ? CLG_REMEDY_COPY_ON_DEVICE : CLG_REMEDY_SKIP_TRANSFER;
    if (clg_collector_add(collector, instance, loss, remedy))
        clg_collector_change(collector, instance, model->commands[write].call, remedy);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    clg_repeats_note_unseen(scene, collector, CLG_MAY_RETURN);
    for (ClgIndex i = 0; scene->repeats != NULL && i < model->n_transfers; i++) {
        if (scene->repeats[i].kind == CLG_REPEAT_ROUND_TRIP)
            add_trip(scene, collector, scene->repeats[i].earlier, model->transfers[i].command);
    }
}

/* The program may save the copy too, by swapping its two buffers. */
static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    clg_repeats_widen(draft, interval);
    if (draft->total.remedy == CLG_REMEDY_COPY_ON_DEVICE)
        clg_interval_widen_by(interval, 0, 1);
}

/* The call that wrote back what an instance read. */
static ClgIndex find_write(const ClgScene *scene, ClgIndex read)
{
    const ClgModel *model = scene->model;
    ptrdiff_t i = clg_command_transfer(model, read) - model->transfers;
    while (scene->repeats[i].kind != CLG_REPEAT_ROUND_TRIP || scene->repeats[i].earlier != read)
        i++;
    return model->commands[model->transfers[i].command].call;
}

static void name_sources(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    CLG_FOR_REMEDIES (remedy, draft->finding) {
        const ClgRepeat *repeat =
            clg_repeat_of(draft->scene, clg_call_command(model, remedy->calls[0]));
        if (remedy->kind == CLG_REMEDY_COPY_ON_DEVICE && repeat != NULL &&
            repeat->kind == CLG_REPEAT_ROUND_TRIP)
            remedy->other_site = model->calls[model->commands[repeat->earlier].call].site;
    }
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex read = clg_call_command(model, draft->total.example);
    bool is_copy = draft->total.remedy == CLG_REMEDY_COPY_ON_DEVICE;
    name_sources(draft);
    clg_draft_require(draft, CLG_CONDITION_HOST_MEMORY,
                      "the host has no use for the data in between");
    clg_repeats_explain_proof(draft);
    clg_draft_conclude(
        draft,
        clg_say(draft, "%s are read %s, %s, and written back unchanged%s by %s.",
                clg_say_bytes(draft, (uint64_t)clg_command_shape(model, read)->bytes),
                clg_say_where(draft), clg_say_times(draft, draft->total.count),
                is_copy ? ", to another place," : "",
                clg_say_call(draft, find_write(draft->scene, read))),
        clg_say(draft,
                "Leave the data on the device: %s. If the host needs it, keep the read alone.%s",
                is_copy ? "pass the first buffer to the next kernel, or use clEnqueueCopyBuffer"
                        : "drop the read and the write",
                clg_safety_of_waits(draft)));
}

const ClgRule clg_rule_round_trip = {
    .name = "round-trip",
    .title = "Data goes out and back unchanged",
    .family = CLG_FAMILY_NEEDLESS,
    .parts = CLG_PART_BIT(TRANSFERS) | CLG_PART_BIT(LATENCY),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .collect = collect,
    .widen = widen,
    .explain = explain,
};
