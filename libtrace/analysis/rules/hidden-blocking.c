/* A call that was not asked to block waits for the device all the same. */
#include "libtrace/analysis/rules/suspects.h"

/* An enqueue that waits for room in a full queue is no fault. The device is then still busy with
 * earlier commands when the call returns. */
static bool is_back_pressure(const ClgScene *scene, ClgIndex call, ClgIndex blocker)
{
    ClgIndex own = clg_call_command(scene->model, call);
    if (own == CLG_NONE || own == blocker || !clg_has_times(scene->model, own))
        return false;
    ClgEdge gate = scene->graph->gates[own];
    return clg_edge_is_from_command(gate) && gate.source != blocker;
}

/* A short kernel may get to run during a call that is slow for another reason, as when other
 * processes use the device. Only a transfer has work that its timestamps leave out. */
static bool is_coincidence(const ClgScene *scene, ClgIndex call, ClgIndex blocker)
{
    const ClgModel *model = scene->model;
    return blocker == clg_call_command(model, call) && clg_is_kernel(model, blocker) &&
           !clg_edge_is_from_command(scene->graph->gates[blocker]) &&
           clg_length_of_command(model, blocker) < clg_length_of_call(model, call) / 4;
}

static ClgRemedyKind choose_remedy(const ClgScene *scene, ClgIndex call, ClgIndex blocker)
{
    ClgCallKind kind = clg_call_site(scene->model, call)->kind;
    ClgIndex own = clg_call_command(scene->model, call);
    if (kind == CLG_CALL_RELEASE_MEMORY || kind == CLG_CALL_RELEASE_QUEUE ||
        kind == CLG_CALL_RELEASE_CONTEXT)
        return CLG_REMEDY_RELEASE_LATER;
    if (own == CLG_NONE)
        return CLG_REMEDY_CALL_EARLIER;
    if (own != blocker && clg_suspects_fresh_host_memory(scene, own) != CLG_NONE)
        return CLG_REMEDY_WARM_UP_BUFFERS;
    return clg_command_kind_is_transfer(clg_command_shape(scene->model, own)->kind)
               ? CLG_REMEDY_PIN_MEMORY
               : CLG_REMEDY_ENQUEUE_ON_THREAD;
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    enum { STALL = CLG_IS_STALLED | CLG_IS_NEEDED };
    clg_collector_require_times(collector);
    if (scene->graph->n_stalls == 0)
        return;
    for (ClgIndex call = 0; call < scene->model->n_calls; call++) {
        if ((scene->graph->call_flags[call] & STALL) != STALL || clg_scene_is_claimed(scene, call))
            continue;
        ClgIndex blocker = clg_graph_return_gate(scene->graph, call).source;
        if (is_back_pressure(scene, call, blocker) || is_coincidence(scene, call, blocker))
            continue;
        clg_collector_add(collector, call, clg_length_of_call(scene->model, call),
                          choose_remedy(scene, call, blocker));
        clg_collector_expect(collector, call, call, CLG_EXPECT_NO_STALL, 0);
    }
}

static const char *advise(ClgRemedyKind remedy)
{
    switch (remedy) {
    case CLG_REMEDY_RELEASE_LATER:
        return "Release the object after the wait for the commands that use it.";
    case CLG_REMEDY_CALL_EARLIER:
        return "Make this call before the device is given work, or on a thread of its own.";
    case CLG_REMEDY_WARM_UP_BUFFERS:
        return "It is the first use of a buffer with host data. Use each "
               "buffer once beforehand, or fill it with clEnqueueWriteBuffer.";
    case CLG_REMEDY_PIN_MEMORY:
        return "Transfer from and to pinned memory: a mapped buffer made with "
               "CL_MEM_ALLOC_HOST_PTR. "
               "Drivers stage ordinary memory inside the call; pinned memory must be left alone "
               "until a "
               "wait has covered the transfer.";
    default:
        return "This driver does the work inside the call. Enqueue from a "
               "thread of its own, or use another driver.";
    }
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
        clg_say(draft, "%s was not asked to block, but held the host %s %s, %s.",
                clg_draft_function(draft), clg_say_where(draft),
                clg_say_times(draft, draft->total.count),
                own == blocker ? "while its own command ran"
                               : clg_say(draft, "until %s ended", clg_say_command(draft, blocker))),
        advise(draft->total.remedy));
    clg_draft_add_evidence(draft, "The longest such call took %s, on %s.",
                           clg_say_duration(draft, draft->total.example_loss_ns),
                           clg_say_device(draft, blocker));
}

const ClgRule clg_rule_hidden_blocking = {
    .name = "hidden-blocking",
    .title = "An enqueue that blocks",
    .family = CLG_FAMILY_OTHER,
    .parts = CLG_PART_BIT(HOST_WORK) | CLG_PART_BIT(LATENCY),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_CALL,
    .instance_noun = "call",
    .collect = collect,
    .widen = widen,
    .explain = explain,
};
