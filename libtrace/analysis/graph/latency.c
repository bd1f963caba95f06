/* Learns from a trace how long each device takes to launch, hand over and wake the host. */
#include "libtrace/analysis/base/sample.h"
#include "libtrace/analysis/graph/graph.h"

/* An enqueue is taken to last this long if the trace has no example. */
#define DEFAULT_ENQUEUE (2 * CLG_MICROSECOND)

/* The median of fewer examples may be a first launch or a preempted thread, so it is capped at a
 * multiple of the default. */
#define ENOUGH_EXAMPLES 8
#define MOST_TIMES_DEFAULT 10

typedef struct {
    ClgSample enqueue, launch, handoff, wake;
    bool saw_late_flush; /* a command was flushed long after its enqueue */
} Samples;

static Samples *samples_of(Samples **samples, const ClgModel *model, ClgIndex command)
{
    ClgIndex device = clg_queue_of_command(model, command)->device;
    if (samples[device] == NULL)
        samples[device] = g_new0(Samples, 1);
    return samples[device];
}

/* The last end of what a command follows; CLG_NO_TIME if one without times may still have run. */
static ClgTime find_ready_time(const ClgGraph *graph, ClgIndex call)
{
    ClgTime ready = CLG_LONG_AGO;
    CLG_FOR_EDGES (edge, graph, call) {
        if (!clg_edge_is_to_command(*edge))
            continue;
        ClgTime time = clg_edge_time(graph->model, *edge);
        if (time == CLG_NO_TIME && graph->covering[edge->source] >= call)
            return CLG_NO_TIME;
        clg_time_raise(&ready, time);
    }
    return ready;
}

static void sample_command(const ClgGraph *graph, ClgIndex index, ClgTime busy_until,
                           Samples *samples)
{
    const ClgModel *model = graph->model;
    const ClgCommand *command = &model->commands[index];
    ClgTime enqueued = model->calls[command->call].begin_ns;
    ClgTime returned = clg_call_end(model, command->call);
    ClgTime ready = find_ready_time(graph, command->call);
    bool was_idle = ready != CLG_NO_TIME && MAX(ready, busy_until) <= enqueued;
    if (!(graph->call_flags[command->call] & CLG_IS_WAIT)) {
        /* A long enqueue did more than launch: it allocated, or waited. */
        if (MIN(returned, command->start_ns) - enqueued >= CLG_SHORTEST_STALL)
            return;
        if (returned - enqueued < CLG_SHORTEST_STALL &&
            !(was_idle && clg_graph_traits(graph, index)->runs_on_host))
            clg_sample_add(&samples->enqueue, returned - enqueued);
    }
    if (was_idle) {
        ClgTime unsubmitted = command->submit_ns > returned ? command->submit_ns - returned : 0;
        ClgTime unflushed = unsubmitted > CLG_DEFAULT_LAUNCH ? unsubmitted : 0;
        clg_sample_add(&samples->launch, command->start_ns - enqueued - unflushed);
    } else if (ready >= busy_until && ready > returned + CLG_DEFAULT_LAUNCH) {
        clg_sample_add(&samples->handoff, MAX(0, command->start_ns - ready));
    }
}

static void sample_commands(ClgGraph *graph, const ClgIndex *flushes, Samples **samples)
{
    const ClgModel *model = graph->model;
    g_autofree ClgTime *busy_until = g_new0(ClgTime, model->n_devices);
    for (uint32_t i = 0; i < graph->n_timed; i++) {
        ClgIndex command = clg_graph_started(graph, i);
        ClgIndex device = clg_queue_of_command(model, command)->device;
        sample_command(graph, command, busy_until[device], samples_of(samples, model, command));
        clg_time_raise(&busy_until[device], model->commands[command].end_ns);
        if (flushes[command] == CLG_NONE)
            continue;
        ClgTime flushed = model->calls[flushes[command]].begin_ns;
        graph->latencies[device].starts_unflushed |= model->commands[command].start_ns < flushed;
        samples[device]->saw_late_flush |=
            flushed - model->calls[model->commands[command].call].begin_ns >
            CLG_SHORTEST_OVERLAPPED;
    }
}

static void sample_waits(ClgGraph *graph, Samples **samples)
{
    const ClgModel *model = graph->model;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (!(graph->call_flags[call] & CLG_IS_WAIT))
            continue;
        ClgIndex blocker = clg_graph_blocker(graph, call);
        if (blocker == CLG_NONE || model->calls[call].end_ns == CLG_NO_TIME)
            continue;
        clg_sample_add(&samples_of(samples, model, blocker)->wake,
                       model->calls[call].end_ns - model->commands[blocker].end_ns);
        if (graph->covering[blocker] == call)
            graph->command_flags[blocker] |= CLG_WOKE_HOST;
    }
}

static ClgTime typical(ClgSample *sample, ClgTime fallback)
{
    ClgTime most = sample->n_seen >= ENOUGH_EXAMPLES ? CLG_SECOND : MOST_TIMES_DEFAULT * fallback;
    ClgTime median = clg_sample_median(sample, fallback);
    return CLAMP(median, 0, most);
}

/* The timestamps of some drivers miss a part of the hand-over. So the result is at least
 * `measured_ns`, which was measured for the driver without timestamps. */
static ClgTime find_handoff(ClgSample *sample, const ClgLatency *latency, ClgTime measured_ns)
{
    ClgTime usual = measured_ns > 0 ? measured_ns : CLG_DEFAULT_HANDOFF;
    ClgTime seen = typical(sample, usual);
    seen = MIN(latency->saw_handoff ? seen : MIN(seen, usual), latency->launch_ns);
    return MAX(seen, measured_ns);
}

void clg_graph_learn_latencies(ClgGraph *graph, const ClgIndex *flushes)
{
    const ClgModel *model = graph->model;
    g_free(graph->latencies);
    graph->latencies = g_new0(ClgLatency, model->n_devices);
    g_autofree Samples **samples = g_new0(Samples *, model->n_devices);
    sample_commands(graph, flushes, samples);
    if (graph->n_timed > 0)
        sample_waits(graph, samples);
    for (ClgIndex device = 0; device < model->n_devices; device++) {
        g_autofree Samples *seen = samples[device] ? samples[device] : g_new0(Samples, 1);
        ClgLatency *latency = &graph->latencies[device];
        latency->enqueue_ns = typical(&seen->enqueue, DEFAULT_ENQUEUE);
        if (seen->enqueue.n_seen < ENOUGH_EXAMPLES)
            latency->enqueue_ns = MIN(latency->enqueue_ns, DEFAULT_ENQUEUE);
        latency->launch_ns = typical(&seen->launch, CLG_DEFAULT_LAUNCH);
        latency->waits_for_flush = seen->saw_late_flush && !latency->starts_unflushed;
        latency->wake_ns = typical(&seen->wake, CLG_DEFAULT_WAKE);
        latency->saw_handoff = seen->handoff.n_seen >= ENOUGH_EXAMPLES;
        latency->handoff_ns =
            find_handoff(&seen->handoff, latency, graph->capacity->traits[device]->handoff_ns);
    }
}
