/* A call that was not asked to block waits for the device all the same. */
#include "libtrace/analysis/rules/suspects.h"

static bool is_back_pressure(const ClgScene *scene, ClgIndex call, ClgIndex blocker)
{
    const ClgModel *model = scene->model;
    ClgIndex own = clg_call_command(model, call);
    if (own == CLG_NONE || own == blocker)
        return false;
    /* The device was still busy with earlier commands when the call returned. */
    bool queued_behind = clg_has_times(model, own) &&
                         scene->graph->gates[own].kind == CLG_EDGE_QUEUE &&
                         scene->graph->gates[own].source != blocker;
    return queued_behind || (own > blocker && own - blocker >= CLG_FULL_QUEUE);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    enum { STALL = CLG_IS_STALLED | CLG_IS_NEEDED };
    if (scene->graph->n_stalls == 0)
        return;
    for (ClgIndex call = 0; call < scene->model->n_calls; call++) {
        if ((scene->graph->call_flags[call] & STALL) != STALL || clg_scene_is_claimed(scene, call))
            continue;
        if (!is_back_pressure(scene, call, clg_graph_return_gate(scene->graph, call).source))
            clg_collector_add(collector, call, clg_length_of_call(scene->model, call), false);
    }
}

/* A rare stall may be the operating system's doing, unless a first use explains it. */
static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    ClgIndex own = clg_call_command(scene->model, tally->example);
    return tally->count >= clg_place_of(scene->places, tally->example)->n_calls / 4 ||
           (own != CLG_NONE && clg_suspects_fresh_host_memory(scene, own) != CLG_NONE);
}

static const char *choose_advice(const ClgDraft *draft, ClgIndex own, ClgIndex blocker)
{
    const ClgModel *model = draft->scene->model;
    ClgCallKind kind = clg_call_site(model, draft->total.example)->kind;
    if (kind == CLG_CALL_RELEASE_MEMORY || kind == CLG_CALL_RELEASE_QUEUE ||
        kind == CLG_CALL_RELEASE_CONTEXT)
        return "Release the object after the wait for the commands that use it.";
    if (own == CLG_NONE)
        return "Make this call before the device is given work, or on a thread of its own.";
    if (own != blocker && clg_suspects_fresh_host_memory(draft->scene, own) != CLG_NONE)
        return "It is the first use of a buffer with host data. Use each buffer once beforehand, "
               "or fill it with clEnqueueWriteBuffer.";
    if (clg_command_kind_is_transfer(clg_command_shape(model, own)->kind))
        return "Transfer from and to pinned memory: a mapped buffer made with "
               "CL_MEM_ALLOC_HOST_PTR. Drivers stage ordinary memory inside the call.";
    return "This driver does the work inside the call. Enqueue from a thread of its own, or use "
           "another driver.";
}

/* Pinned memory also moves faster. */
static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    ClgIndex own = clg_call_command(draft->scene->model, draft->total.example);
    ClgIndex blocker = clg_graph_return_gate(draft->scene->graph, draft->total.example).source;
    if (own == blocker && !clg_is_kernel(draft->scene->model, own))
        clg_interval_widen(interval, 0, draft->total.loss_ns / draft->finding->n_processes / 2);
}

static void explain(ClgDraft *draft)
{
    ClgIndex own = clg_call_command(draft->scene->model, draft->total.example);
    ClgIndex blocker = clg_graph_return_gate(draft->scene->graph, draft->total.example).source;
    clg_draft_conclude(
        draft,
        clg_say(draft, "%s was not asked to block, but held the host %s %s, for %s, %s.",
                clg_draft_function(draft), clg_say_where(draft),
                clg_say_times(draft, draft->total.count), clg_say_loss_each(draft),
                own == blocker ? "while its own command ran"
                               : clg_say(draft, "until %s ended", clg_say_command(draft, blocker))),
        choose_advice(draft, own, blocker));
    clg_draft_add_evidence(draft, "The longest such call took %s, on %s.",
                           clg_say_duration(draft, draft->total.example_loss_ns),
                           clg_say_device(draft, blocker));
}

const ClgRule clg_rule_hidden_blocking = {
    .name = "hidden-blocking",
    .family = CLG_FAMILY_OTHER,
    .parts = CLG_PART_BIT(HOST_WORK) | CLG_PART_BIT(LATENCY),
    .join = CLG_JOIN_LOOPS,
    .instance_actions = CLG_DO_WAIT_LATER,
    .loss_shape = CLG_LOSS_IN_CALL,
    .needs_timestamps = true,
    .collect = collect,
    .admits = admits,
    .widen = widen,
    .explain = explain,
};
