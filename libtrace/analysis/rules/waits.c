#include "libtrace/analysis/rules/waits.h"

/* More host time than this after a wait is the program's work, and not the wait's overhead. */
#define LONGEST_TURNAROUND CLG_MILLISECOND

/* In another run, a CPU device's round trip may be shorter or longer by these shares. */
#define FASTER_SCHEDULING 0.35
#define SLOWER_SCHEDULING 0.6

/* The same for any other device. */
#define DOUBT_OF_ROUND_TRIP 0.1

/* If less than this share of a saving is sure, the figure would mislead. */
#define LEAST_SURE_SHARE 0.25

typedef struct {
    ClgIndex next_enqueue;
    ClgIndex next_wait;  /* before that enqueue */
    ClgIndex later_wait; /* before or after it */
    uint32_t n_enqueues; /* until the next wait */
} Future;

/* Some drivers run a command inside its enqueue, so that the waits cost nothing. */
static bool ran_in_enqueue(const ClgModel *model, ClgIndex command)
{
    ClgIndex call = model->commands[command].call;
    return !clg_call_site(model, call)->blocking &&
           model->commands[command].end_ns <= clg_call_end(model, call);
}

static ClgRepeatedWait assess(const ClgScene *scene, ClgIndex call, Future future)
{
    const ClgModel *model = scene->model;
    ClgRepeatedWait wait = {call, 0, true};
    if (future.next_enqueue == CLG_NONE || future.later_wait == CLG_NONE)
        return wait;
    ClgIndex next = clg_call_command(model, future.next_enqueue);
    const ClgLatency *latency = clg_graph_latency(scene->graph, next);
    ClgTime round_trip = clg_latency_round_trip(latency);
    ClgTime returned = clg_call_end(model, call);
    ClgIndex next_call = MIN(future.next_wait, future.next_enqueue);
    ClgTime turnaround = MAX(0, model->calls[next_call].begin_ns - returned);
    wait.ends_loop = turnaround > LONGEST_TURNAROUND;
    ClgEdge gate = clg_graph_return_gate(scene->graph, call);
    if (wait.ends_loop || !clg_edge_is_from_command(gate) || !clg_has_times(model, next) ||
        !(scene->graph->call_flags[call] & CLG_IS_NEEDED) || future.next_wait != CLG_NONE ||
        ran_in_enqueue(model, next))
        return wait;
    ClgTime idle = model->commands[next].start_ns - clg_edge_time(model, gate);
    wait.idle_ns = CLAMP(idle, 0, turnaround + CLG_MOST_ROUND_TRIPS * round_trip);
    return wait;
}

void clg_waits_visit_repeated(const ClgScene *scene, ClgCollector *collector, ClgWaitVisitor visit)
{
    const ClgModel *model = scene->model;
    g_autofree Future *futures = g_new(Future, model->n_threads + 1);
    for (ClgIndex i = 0; i <= model->n_threads; i++)
        futures[i] = (Future){CLG_NONE, CLG_NONE, CLG_NONE, 0};
    for (ClgIndex call = model->n_calls; call-- > 0;) {
        Future *future = &futures[clg_thread_of_call(model, call)];
        uint8_t flags = scene->graph->call_flags[call];
        if ((flags & CLG_IS_WAIT) && !clg_scene_is_claimed(scene, call) &&
            future->n_enqueues <= CLG_LARGEST_BATCH && clg_call_is_in_loop(scene->loops, call)) {
            ClgRepeatedWait wait = assess(scene, call, *future);
            visit(scene, collector, &wait);
        }
        if ((flags & CLG_IS_WAIT) && (flags & CLG_IS_NEEDED))
            *future = (Future){future->next_enqueue, call, call, 0};
        if (clg_call_command(model, call) != CLG_NONE)
            *future = (Future){call, CLG_NONE, future->later_wait, future->n_enqueues + 1};
    }
}

void clg_waits_add(ClgCollector *collector, const ClgRepeatedWait *wait, ClgRemedyKind remedy)
{
    clg_collector_add(collector, wait->call, wait->idle_ns, remedy);
    if (wait->ends_loop)
        clg_collector_spare(collector, wait->call);
}

/* On a CPU device, a kernel that is launched cold may have to start without most of its worker
 * threads. Returns how much shorter such kernels could get. */
static ClgTime time_short_of_workers(const ClgDraft *draft)
{
    const ClgGraph *graph = draft->scene->graph;
    ClgTime total = 0;
    for (uint32_t i = 0; i < draft->finding->n_commands; i++) {
        ClgIndex command = draft->finding->commands[i];
        if (!(graph->command_flags[command] & CLG_WAS_CROWDED) ||
            graph->gates[command].kind != CLG_EDGE_ENQUEUE)
            continue;
        uint32_t cores = clg_capacity_engine(graph->capacity, command)->host_cores;
        ClgTime length = clg_length_of_command(graph->model, command);
        ClgTime most =
            CLG_MOST_ROUND_TRIPS * clg_latency_round_trip(clg_graph_latency(graph, command));
        if (cores > 0)
            clg_time_add(&total, MIN(length - length / cores, most));
    }
    return total / draft->finding->n_processes;
}

/* NULL where the trace has no times to learn them from. */
static const ClgLatency *find_latency(const ClgDraft *draft)
{
    const ClgFinding *finding = draft->finding;
    if (finding->n_commands == 0 || clg_scene_is_estimated(draft->scene, draft->total.example))
        return NULL;
    return clg_graph_latency(draft->scene->graph, finding->commands[0]);
}

/* Whether, without their waits, threads would fill queues and then hold each other up. */
static bool threads_would_collide(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgFinding *finding = draft->finding;
    if (!clg_graph_traits(draft->scene->graph, finding->commands[0])->full_queue_blocks_all)
        return false;
    ClgIndex example = draft->total.example;
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        ClgIndex thread = model->sites[site].thread;
        if (draft->site_counts[site] > 0 && thread != clg_thread_of_call(model, example) &&
            model->threads[thread].process == clg_process_of_call(model, example))
            return true;
    }
    return false;
}

/* A trace with waits shows little of what a queued command costs. On a CPU device a round trip also
 * differs from run to run, with the cores that the scheduler gives to the threads. */
void clg_waits_widen(const ClgDraft *draft, ClgInterval *interval)
{
    const ClgLatency *latency = find_latency(draft);
    if (latency == NULL)
        return;
    const ClgFinding *finding = draft->finding;
    ClgTime n_waits = finding->count / finding->n_processes;
    ClgTime handoffs = MIN(latency->handoff_ns, CLG_MILLISECOND) * n_waits;
    ClgTime round_trips = MIN(clg_latency_round_trip(latency) * n_waits, interval->saving_ns);
    if (clg_graph_traits(draft->scene->graph, finding->commands[0])->runs_on_host) {
        clg_interval_widen(interval, handoffs + clg_time_scale(round_trips, FASTER_SCHEDULING),
                           handoffs + clg_time_scale(round_trips, SLOWER_SCHEDULING) +
                               time_short_of_workers(draft));
    } else {
        ClgTime doubt = handoffs / 2 + clg_time_scale(round_trips, DOUBT_OF_ROUND_TRIP);
        clg_interval_widen(interval, doubt, doubt);
    }
    /* A transfer that does not block may be cheaper to enqueue than the trace's other commands. */
    if (clg_call_command(draft->scene->model, draft->total.example) != CLG_NONE)
        clg_interval_widen(interval, 0, latency->enqueue_ns * n_waits);
    if (interval->low_ns < clg_time_scale(interval->saving_ns, LEAST_SURE_SHARE) ||
        threads_would_collide(draft))
        clg_interval_doubt(interval, CLG_DOUBT_GAIN);
}

void clg_waits_explain_latency(ClgDraft *draft)
{
    const ClgLatency *latency = find_latency(draft);
    if (latency == NULL)
        return;
    clg_draft_add_evidence(
        draft,
        "The host typically wakes %s after a command ends, and a launch takes %s; a command that "
        "is already queued %s %s after the one before.",
        clg_say_duration(draft, latency->wake_ns), clg_say_duration(draft, latency->launch_ns),
        latency->saw_handoff ? "starts" : "is assumed to start",
        clg_say_duration(draft, latency->handoff_ns));
}

/* The ClgCallFlags of all calls that a finding's fix touches. */
static uint8_t flags_of_fix(const ClgDraft *draft)
{
    const ClgFinding *finding = draft->finding;
    const uint8_t *call_flags = draft->scene->graph->call_flags;
    uint8_t flags = 0;
    for (uint32_t i = 0; i < finding->count; i++)
        flags |= call_flags[finding->instances[i]];
    CLG_FOR_REMEDIES (remedy, finding) {
        for (uint32_t i = 0; i < remedy->n_calls; i++)
            flags |= call_flags[remedy->calls[i]];
    }
    return flags;
}

uint32_t clg_waits_count_staying(const ClgDraft *draft)
{
    const ClgScene *scene = draft->scene;
    const ClgModel *model = scene->model;
    g_autofree uint8_t *places = clg_bits_new(scene->places->n_places);
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        if (draft->site_counts[site] > 0)
            clg_bit_set(places, scene->places->of_site[site]);
    }
    uint32_t count = 0;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (scene->graph->call_flags[call] & CLG_BRINGS_DATA)
            count += clg_bit_is_set(places, clg_place_index(scene->places, call));
    }
    return flags_of_fix(draft) & CLG_BRINGS_DATA ? 0 : count;
}
