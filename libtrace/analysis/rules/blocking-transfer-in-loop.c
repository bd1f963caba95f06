/* A loop makes blocking transfers, and the device idles after each. */
#include "libtrace/analysis/rules/safety.h"
#include "libtrace/analysis/rules/waits.h"

/* Whether passing CL_FALSE would be in vain. With pageable host memory, some drivers block in every
 * read and in large writes. */
static bool blocks_anyway(const ClgScene *scene, ClgIndex command)
{
    const ClgShape *shape = clg_command_shape(scene->model, command);
    const ClgTransfer *transfer = clg_command_transfer(scene->model, command);
    if (!clg_graph_traits(scene->graph, command)->pageable_memory_blocks ||
        (transfer != NULL && transfer->host_memory == CLG_HOST_MEMORY_PINNED))
        return false;
    return shape->kind == CLG_COMMAND_READ ||
           (shape->kind == CLG_COMMAND_WRITE && shape->bytes > CLG_LARGEST_GATHERED);
}

static void visit(const ClgScene *scene, ClgCollector *collector, const ClgRepeatedWait *wait)
{
    const ClgModel *model = scene->model;
    ClgIndex command = clg_call_command(model, wait->call);
    if (command == CLG_NONE) {
        ClgIndex transfer = clg_place_of(scene->places, wait->call)->transfer;
        if (transfer != CLG_NONE && !wait->ends_loop)
            clg_collector_change(collector, transfer, wait->call, CLG_REMEDY_DROP_WAIT);
        return;
    }
    bool must_gather = blocks_anyway(scene, command);
    if (must_gather && clg_command_shape(model, command)->bytes > CLG_LARGEST_GATHERED)
        return;
    clg_waits_add(collector, wait,
                  must_gather ? CLG_REMEDY_GATHER_ON_DEVICE : CLG_REMEDY_DO_NOT_BLOCK);

    /* A wait just before the transfer only repeats what the transfer does. */
    ClgIndex before = scene->graph->previous[wait->call];
    if (before != CLG_NONE && !wait->ends_loop && clg_call_command(model, before) == CLG_NONE &&
        (scene->graph->call_flags[before] & CLG_IS_WAIT) && !clg_scene_is_claimed(scene, before))
        clg_collector_change(collector, wait->call, before, CLG_REMEDY_DROP_WAIT);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    if (scene->places->n_blocking_enqueues > 0)
        clg_waits_visit_repeated(scene, collector, visit);
}

static bool reuses_host_memory(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgTransfer *example =
        clg_command_transfer(model, clg_call_command(model, draft->total.example));
    for (uint32_t i = 0; example != NULL && i < MIN(draft->finding->count, CLG_MOST_CALLS_BETWEEN);
         i++) {
        const ClgTransfer *other =
            clg_command_transfer(model, clg_call_command(model, draft->finding->instances[i]));
        if (other != NULL && other != example && clg_host_ranges_overlap(example, other))
            return true;
    }
    return false;
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex command = clg_call_command(model, draft->total.example);
    int64_t bytes = clg_command_shape(model, command)->bytes;
    const char *fix = "Pass CL_FALSE and wait once after the loop, or gather the data into one "
                      "transfer.";
    if (reuses_host_memory(draft))
        fix = "Use new host memory in each round, pass CL_FALSE, and wait once after the loop.";
    if (draft->total.remedy == CLG_REMEDY_GATHER_ON_DEVICE) {
        fix = "Gather the data in a device buffer and transfer it once; CL_FALSE would not help "
              "with this driver.";
        clg_draft_add_evidence(draft,
                               "With ordinary host memory, this driver holds up such a transfer's "
                               "call even when asked not to. The saving is that of gathering.");
    }
    if (clg_command_shape(model, command)->kind == CLG_COMMAND_READ && bytes <= CLG_LARGEST_SCALARS)
        fix = clg_say(draft,
                      "If the value only ends the loop and a round too many does no harm, read it "
                      "every few rounds. Otherwise, %c%s",
                      g_ascii_tolower(*fix), fix + 1);
    clg_draft_conclude(
        draft,
        clg_say(draft, "%s blocks %s %s in a loop%s, and the device idles after each.",
                clg_draft_function(draft), clg_say_where(draft),
                clg_say_times(draft, draft->total.count),
                bytes >= 0 ? clg_say(draft, ", to move %s%s", clg_say_bytes(draft, (uint64_t)bytes),
                                     draft->n_places > 1 ? " here" : "")
                           : ""),
        clg_say(draft, "%s%s", fix, clg_safety_of_waits(draft)));
    clg_waits_explain_latency(draft);

    if (clg_draft_count_changed(draft, CLG_REMEDY_DROP_WAIT) > draft->total.count / 2 &&
        draft->total.count > 2)
        clg_draft_add_evidence(draft, "The wait beside each transfer has to go as well.");
}

const ClgRule clg_rule_blocking_transfer_in_loop = {
    .name = "blocking-transfer-in-loop",
    .title = "Blocking transfers in a loop",
    .family = CLG_FAMILY_WAITING,
    .parts = CLG_PART_BIT(LATENCY) | CLG_PART_BIT(HOST_WORK),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_WAKING,
    .instance_noun = "transfer",
    .collect = collect,
    .widen = clg_waits_widen,
    .explain = explain,
};
