/* A line enqueues very many commands, each shorter than what it costs to enqueue and start it. */
#include "libtrace/analysis/findings/rule.h"

/* This many empty kernels cost 3 ms on an H200, about the least that a lead needs. */
#define FEWEST_TINY 500

/* Where hand-overs are slow, as between the cores of a virtual machine, even an empty command's
 * measured length holds about two of them. */
#define TINY_IN_HANDOFFS 2

static bool is_tiny(const ClgScene *scene, ClgIndex command)
{
    const ClgModel *model = scene->model;
    const ClgLatency *latency = clg_graph_latency(scene->graph, command);
    ClgTime longest =
        CLAMP(TINY_IN_HANDOFFS * latency->handoff_ns, CLG_LONGEST_TINY, CLG_SHORTEST_OVERLAPPED);
    return clg_has_times(model, command) && !clg_is_marker(model, command) &&
           clg_length_of_command(model, command) <= longest;
}

/* The commands of a queue are merged into its last, which does all their work. A command's measured
 * length includes about one hand-over, which merging saves too. */
static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    clg_collector_require_times(collector);
    bool has_busy_place = false;
    for (ClgIndex i = 0; i < scene->places->n_places; i++)
        has_busy_place |= scene->places->places[i].n_calls >= FEWEST_TINY;
    if (!has_busy_place)
        return;
    g_autofree uint8_t *has_last = clg_bits_new(model->n_queues);
    for (ClgIndex command = model->n_commands; command-- > 0;) {
        ClgIndex call = model->commands[command].call;
        ClgIndex queue = clg_command_shape(model, command)->queue;
        if (clg_scene_is_removed(scene, call))
            continue;
        bool is_last = !clg_bit_is_set(has_last, queue);
        clg_bit_set(has_last, queue);
        if (!is_tiny(scene, command))
            continue;
        const ClgLatency *latency = clg_graph_latency(scene->graph, command);
        ClgTime in_call = scene->graph->call_flags[call] & (CLG_IS_WAIT | CLG_IS_STALLED)
                              ? latency->enqueue_ns
                              : clg_length_of_call(model, call);
        ClgTime idling = MIN(clg_length_of_command(model, command), latency->handoff_ns);
        bool is_kernel = clg_is_kernel(model, command);
        clg_collector_add(collector, call, in_call + latency->handoff_ns + idling,
                          is_kernel ? CLG_REMEDY_FUSE_KERNELS : CLG_REMEDY_MERGE_TRANSFERS);
        if (!is_kernel) /* CLG_DO_FUSE says this of a kernel */
            clg_collector_expect(collector, call, call, CLG_EXPECT_SHORTER, idling);
        if (is_last)
            clg_collector_spare(collector, call);
    }
}

static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    return tally->count / clg_place_of(scene->places, tally->example)->n_processes >= FEWEST_TINY;
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgFinding *finding = draft->finding;
    ClgTime running = 0;
    for (uint32_t i = 0; i < finding->count; i++)
        running += clg_length_of_command(model, clg_call_command(model, finding->instances[i]));
    ClgIndex command = clg_call_command(model, draft->total.example);
    bool is_kernel = clg_is_kernel(model, command);
    clg_draft_conclude(
        draft,
        clg_say(
            draft,
            "%s are enqueued %s, such as %s. They are so short that much of the time goes to "
            "enqueuing and starting them.",
            clg_say_count(draft, finding->count, "command", is_kernel ? "launches" : "commands"),
            clg_say_where(draft), clg_say_command(draft, command)),
        is_kernel ? "Do more in each launch: move the loop into the kernel, give one launch the "
                    "work of many, or fuse kernels that follow each other."
                  : "Gather the data and move it with fewer, larger commands. Pass single values "
                    "as kernel arguments.");
    clg_draft_add_evidence(draft, "On average, they run for %s.",
                           clg_say_duration(draft, running / draft->total.count));
}

const ClgRule clg_rule_small_commands = {
    .name = "small-commands",
    .title = "Many tiny commands",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .rank = CLG_RANK_LOW,
    .parts = CLG_PART_BIT(KERNELS) | CLG_PART_BIT(TRANSFERS) | CLG_PART_BIT(LATENCY) |
             CLG_PART_BIT(HOST_WORK),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_CALL,
    .instance_noun = "one",
    .collect = collect,
    .admits = admits,
    .explain = explain,
};
