/* A command lies unsubmitted until some later call flushes its queue. */
#include "libtrace/analysis/findings/rule.h"

static ClgTime time_unflushed(const ClgScene *scene, ClgIndex command)
{
    return clg_edge_time(scene->model, scene->graph->gates[command]) -
           clg_edge_time(scene->model, clg_graph_program_gate(scene->graph, command));
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    clg_collector_require_times(collector);
    if (scene->graph->n_gates[CLG_EDGE_FLUSH] == 0)
        return;
    for (ClgIndex command = 0; command < scene->model->n_commands; command++) {
        if (scene->graph->gates[command].kind == CLG_EDGE_FLUSH)
            clg_collector_add(collector, scene->model->commands[command].call,
                              time_unflushed(scene, command), CLG_REMEDY_FLUSH);
    }
}

/* The longest wait of the enqueueing thread while the command lay there, or CLG_NONE. */
static ClgIndex find_wait_between(const ClgScene *scene, ClgIndex enqueue, ClgIndex flush)
{
    const ClgModel *model = scene->model;
    ClgIndex longest = CLG_NONE;
    for (ClgIndex call = enqueue + 1; call < flush; call++) {
        if ((scene->graph->call_flags[call] & CLG_IS_WAIT) &&
            clg_thread_of_call(model, call) == clg_thread_of_call(model, enqueue) &&
            (longest == CLG_NONE ||
             clg_length_of_call(model, call) > clg_length_of_call(model, longest)))
            longest = call;
    }
    return longest;
}

static void explain(ClgDraft *draft)
{
    const ClgScene *scene = draft->scene;
    ClgIndex command = clg_call_command(scene->model, draft->total.example);
    ClgIndex flush = scene->graph->gates[command].source;
    const char *what =
        draft->total.count == 1
            ? clg_say(draft, "The %s enqueued here lay unflushed for %s,",
                      clg_say_command(draft, command),
                      clg_say_duration(draft, time_unflushed(scene, command)))
            : clg_say(draft, "%s enqueued %s lay unflushed",
                      clg_say_count(draft, draft->total.count, "command", "commands"),
                      clg_say_where(draft));
    ClgIndex wait = find_wait_between(scene, draft->total.example, flush);
    bool was_waiting = wait != CLG_NONE &&
                       clg_length_of_call(scene->model, wait) > time_unflushed(scene, command) / 2;
    clg_draft_conclude(
        draft, clg_say(draft, "%s until %s.", what, clg_say_call(draft, flush)),
        was_waiting ? clg_say(draft,
                              "Call clFlush on every queue before the first wait (%s): a wait "
                              "submits only its own queue's work.",
                              clg_say_call(draft, wait))
                    : "Call clFlush after the enqueue, so that the device works while the host "
                      "goes on.");
    const ClgCommand *times = &scene->model->commands[command];
    ClgTime submitted = times->submit_ns != CLG_NO_TIME ? times->submit_ns : times->start_ns;
    clg_draft_add_evidence(
        draft, "%s was given %s %s after its enqueue; the host spent that time %s.",
        clg_say_device(draft, command), clg_say_command(draft, command),
        clg_say_duration(draft, submitted - scene->model->calls[times->call].begin_ns),
        was_waiting ? "waiting for another queue" : "outside OpenCL waits");
}

const ClgRule clg_rule_late_flush = {
    .name = "late-flush",
    .title = "Work lies unflushed",
    .family = CLG_FAMILY_SERIALIZATION,
    .parts = CLG_OVERLAP_PARTS,
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_UNTIL_START,
    .instance_noun = "command",
    .collect = collect,
    .explain = explain,
};
