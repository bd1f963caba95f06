/* A loop makes blocking transfers, and the device idles after each. */
#include "libtrace/analysis/rules/safety.h"
#include "libtrace/analysis/rules/waits.h"

/* For each device: by how many its reads, and its writes, that were asked not to block and did
 * outnumber those that did not. */
typedef struct {
    int64_t reads;
    int64_t writes;
} Stalls;

static Stalls *count_stalls(const ClgScene *scene)
{
    const ClgModel *model = scene->model;
    Stalls *devices = g_new0(Stalls, model->n_devices + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgCommandKind kind = clg_command_shape(model, i)->kind;
        uint8_t flags = scene->graph->call_flags[model->commands[i].call];
        if ((kind != CLG_COMMAND_READ && kind != CLG_COMMAND_WRITE) || (flags & CLG_IS_WAIT))
            continue;
        Stalls *stalls = &devices[clg_queue_of_command(model, i)->device];
        *(kind == CLG_COMMAND_READ ? &stalls->reads : &stalls->writes) +=
            flags & CLG_IS_NEEDED ? 1 : -1;
    }
    return devices;
}

/* Whether asking not to block would be in vain. With ordinary host memory some drivers are known
 * to gain nothing but for small writes; of others the trace must show it. */
static bool blocks_anyway(const ClgScene *scene, const Stalls *devices, ClgIndex command)
{
    const ClgModel *model = scene->model;
    const ClgShape *shape = clg_command_shape(model, command);
    ClgIndex device = model->queues[shape->queue].device;
    const ClgTransfer *transfer = clg_command_transfer(model, command);
    bool is_known = clg_graph_traits(scene->graph, command)->pageable_memory_blocks &&
                    (transfer == NULL || transfer->host_memory != CLG_HOST_MEMORY_PINNED);
    if (shape->kind == CLG_COMMAND_WRITE)
        return devices[device].writes > 0 || (is_known && shape->bytes > CLG_LARGEST_GATHERED);
    return shape->kind == CLG_COMMAND_READ && (devices[device].reads > 0 || is_known);
}

static void visit(const ClgScene *scene, ClgCollector *collector, const ClgRepeatedWait *wait,
                  const void *stalls)
{
    const ClgModel *model = scene->model;
    ClgIndex command = clg_call_command(model, wait->call);
    if (command == CLG_NONE) {
        ClgIndex transfer = clg_place_of(scene->places, wait->call)->transfer;
        if (transfer != CLG_NONE && !wait->ends_loop)
            clg_collector_change(collector, transfer, wait->call, CLG_REMEDY_DROP_WAIT);
        return;
    }
    if (clg_command_shape(model, command)->bytes > CLG_LARGEST_GATHERED &&
        blocks_anyway(scene, stalls, command))
        return;
    clg_waits_add(collector, wait, CLG_REMEDY_DO_NOT_BLOCK);

    /* A wait just before the transfer only repeats what the transfer does. */
    ClgIndex before = scene->graph->previous[wait->call];
    if (before != CLG_NONE && !wait->ends_loop && clg_call_command(model, before) == CLG_NONE &&
        (scene->graph->call_flags[before] & CLG_IS_WAIT) && !clg_scene_is_claimed(scene, before))
        clg_collector_change(collector, wait->call, before, CLG_REMEDY_DROP_WAIT);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    if (scene->places->n_blocking_enqueues < CLG_SHORTEST_LOOP)
        return;
    g_autofree Stalls *stalls = count_stalls(scene);
    clg_waits_visit_repeated(scene, collector, visit, stalls);
}

static ClgTime time_in_transfers(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgTime total = 0;
    for (uint32_t i = 0; i < draft->finding->count; i++) {
        ClgIndex command = clg_call_command(model, draft->finding->instances[i]);
        if (clg_has_times(model, command))
            clg_time_add(&total, clg_length_of_command(model, command));
    }
    return total / draft->finding->n_processes;
}

/* Gathering small transfers saves their own time as well. */
static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    const ClgModel *model = draft->scene->model;
    clg_waits_widen(draft, interval);
    if (clg_command_shape(model, clg_call_command(model, draft->total.example))->bytes <=
        CLG_LARGEST_GATHERED)
        clg_interval_widen(interval, 0, time_in_transfers(draft));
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
    g_autofree Stalls *stalls = count_stalls(draft->scene);
    const char *fix = "Pass CL_FALSE and wait once after the loop, or gather the data into one "
                      "transfer.";
    if (reuses_host_memory(draft))
        fix = "Give each round host memory of its own, as all now use the same. Then pass CL_FALSE "
              "and wait once after the loop; or gather the data into one transfer.";
    if (blocks_anyway(draft->scene, stalls, command)) {
        clg_draft_refine(draft, CLG_REMEDY_DO_NOT_BLOCK, CLG_REMEDY_GATHER_ON_DEVICE);
        fix = "Gather the data in a device buffer and transfer it once; CL_FALSE would not help "
              "with this driver.";
        clg_draft_add_evidence(draft,
                               "With ordinary host memory, this driver holds up such a transfer's "
                               "call even when asked not to. The saving is that of gathering.");
    }
    if (clg_command_shape(model, command)->kind == CLG_COMMAND_READ && bytes <= CLG_LARGEST_SCALARS)
        fix = clg_say(draft,
                      "%s If the value decides when to stop and a round too many does no harm, "
                      "read it only every few rounds.",
                      fix);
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
    .family = CLG_FAMILY_WAITING,
    .parts = CLG_PART_BIT(LATENCY) | CLG_PART_BIT(HOST_WORK),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_WAKING,
    .instance_noun = "transfer",
    .collect = collect,
    .widen = widen,
    .explain = explain,
};
