/* The runtime keeps apart commands that nothing in the program orders. */
#include "libtrace/analysis/rules/overlap.h"
#include "libtrace/analysis/rules/safety.h"
#include "libtrace/analysis/rules/suspects.h"

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    clg_collector_require_times(collector);
    CLG_FOR_BITS (command, scene->lasting, model->n_commands) {
        ClgEdge gate = scene->graph->gates[command];
        if (gate.kind != CLG_EDGE_HELD || !clg_overlap_is_long(scene, command))
            continue;
        if (!clg_overlap_is_possible(scene, gate.source, command))
            continue;
        ClgIndex call = model->commands[command].call;
        ClgTime held = model->commands[command].start_ns -
                       clg_edge_time(model, clg_graph_program_gate(scene->graph, command));
        clg_collector_add(collector, call, held, CLG_REMEDY_UNKNOWN);
        clg_collector_expect(collector, call, call, CLG_EXPECT_NO_HOLDING, 0);
        if (scene->graph->call_flags[call] & CLG_IS_STALLED)
            clg_collector_expect(collector, call, call, CLG_EXPECT_NO_STALL, 0);
    }
}

/* On a CPU device, a command also starts late when its worker thread gets no core. So the driver is
 * blamed only if it never overlaps kernels, and holds them often or for long. */
static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    ClgIndex command = clg_call_command(scene->model, tally->example);
    const ClgEngine *engine = clg_capacity_engine(scene->graph->capacity, command);
    return engine->host_cores == 0 ||
           (!engine->saw_overlap &&
            (tally->count >= CLG_SHORTEST_LOOP || tally->example_loss_ns > CLG_LONGEST_PREEMPTION));
}

/* How many times faster the commands could be, from the first start to the last end. */
static double find_speed_up(const ClgDraft *draft)
{
    ClgTime longest = 0;
    ClgSpan span = clg_overlap_span(draft, &longest);
    ClgTime length = span.end_ns - span.begin_ns;
    return (double)length / (double)MAX(length - draft->finding->saving_ns,
                                        MAX(longest, 1 + length / CLG_MOST_LANES));
}

static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    ClgIndex command = clg_call_command(draft->scene->model, draft->total.example);
    clg_overlap_widen(draft, draft->scene->graph->gates[command].source, command, interval);
}

static void explain(ClgDraft *draft)
{
    const ClgScene *scene = draft->scene;
    ClgIndex command = clg_call_command(scene->model, draft->total.example);
    bool stalled = scene->graph->call_flags[draft->total.example] & CLG_IS_STALLED;
    const char *held = clg_say_count(draft, draft->total.count, "command", "commands");
    const char *how = stalled ? clg_say(draft, "%s blocked %s %s until another queue's work ended",
                                        clg_draft_function(draft), clg_say_where(draft),
                                        clg_say_times(draft, draft->total.count))
                              : clg_say(draft, "it held %s, enqueued %s, until others ended", held,
                                        clg_say_where(draft));
    char factor[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(factor, sizeof factor, "%.2g", find_speed_up(draft));
    clg_draft_conclude(draft,
                       clg_say(draft,
                               "Nothing in the program orders these commands; the runtime does: "
                               "%s. Overlapped, they could be up to %s times faster.",
                               how, factor),
                       clg_suspects_explain(draft));
    clg_draft_require(draft, CLG_CONDITION_GAIN,
                      "the suspect is the cause, which the trace cannot show");
    clg_safety_of_reordering(draft);
    clg_overlap_explain(draft, scene->graph->gates[command].source, command);
}

const ClgRule clg_rule_serialized_by_runtime = {
    .name = "serialized-by-runtime",
    .title = "The driver runs queues in turn",
    .family = CLG_FAMILY_SERIALIZATION,
    .parts = CLG_OVERLAP_PARTS,
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_UNTIL_START,
    .collect = collect,
    .admits = admits,
    .widen = widen,
    .explain = explain,
};
