/* The host waits for the device, then works while the device idles. */
#include "libtrace/analysis/host/walk.h"
#include "libtrace/analysis/rules/safety.h"
#include "libtrace/model/cpu-time.h"

/* Less host time than this after a wait is the overhead of waiting, and not work to overlap. */
#define LEAST_HOST_WORK (250 * CLG_MICROSECOND)

enum { HANDS_OVER_DATA = CLG_BRINGS_DATA | CLG_SHARES_DATA };
enum { MOST_WAITS = 16 };

/* A turn is a thread's waits since its last kernel or host work, and the work that follows them. */
typedef struct {
    uint32_t n_waits;
    ClgIndex waits[MOST_WAITS];
    ClgIndex longest;
    ClgTime blocked_ns;
    ClgTime work_ns;
    ClgTime last_return_ns;
    uint32_t n_added; /* instances in a row at `place` */
    ClgIndex place;
} Turn;

typedef struct {
    ClgTime busy_until; /* the end of the commands enqueued so far */
    bool has_helper;    /* a thread of the program that never calls OpenCL */
} Process;

static Process *find_helpers(const ClgModel *model)
{
    g_autofree uint8_t *callers = clg_bits_new(model->n_threads);
    for (ClgIndex site = 0; site < model->n_sites; site++)
        clg_bit_set(callers, model->sites[site].thread);
    Process *processes = g_new0(Process, model->n_processes + 1);
    for (ClgIndex thread = 0; thread < model->n_threads; thread++) {
        processes[model->threads[thread].process].has_helper |=
            !clg_bit_is_set(callers, thread) && !model->threads[thread].of_runtime;
    }
    return processes;
}

/* A thread that sleeps after its wait, in a program with a helper thread, is joining the helper.
 * CPU samples are too coarse to show that for less than a millisecond. */
static bool was_joining(const ClgModel *model, const Process *process, const Turn *turn,
                        ClgIndex next_call)
{
    if (!process->has_helper || turn->work_ns < CLG_MILLISECOND)
        return false;
    ClgSpan work = {clg_call_end(model, turn->waits[turn->n_waits - 1]),
                    model->calls[next_call].begin_ns};
    double share = clg_cpu_share(model, clg_thread_of_call(model, next_call), work);
    return share >= 0 && share < CLG_ASLEEP_SHARE / 2;
}

static void add_rest(const ClgHostPiece *piece, void *rest_ns)
{
    if (piece->doing == CLG_DOING_RUNNABLE ||
        (piece->doing == CLG_DOING_SLEEPING && piece->sample->on_timer))
        *(ClgTime *)rest_ns += clg_span_length(piece->span);
}

/* Waiting for a core and sleeping on a timer are not work either. */
static bool was_resting(const ClgScene *scene, const Turn *turn, ClgIndex next_call)
{
    const ClgModel *model = scene->model;
    ClgIndex thread = clg_thread_of_call(model, next_call);
    ClgSpan work = {clg_call_end(model, turn->waits[turn->n_waits - 1]),
                    model->calls[next_call].begin_ns};
    ClgTime rest_ns = 0;
    if (scene->accounts->host->threads[thread].n_samples > 0)
        clg_host_walk(scene->accounts->host, thread, work, NULL, add_rest, &rest_ns);
    return turn->work_ns - rest_ns < LEAST_HOST_WORK;
}

static uint8_t flags_of_waits(const ClgScene *scene, const Turn *turn)
{
    uint8_t flags = 0;
    for (uint32_t i = 0; i < turn->n_waits; i++)
        flags |= scene->graph->call_flags[turn->waits[i]];
    return flags;
}

static void add_turn(const ClgScene *scene, ClgCollector *collector, Turn *turn)
{
    if (turn->blocked_ns == 0)
        return;
    ClgIndex thread = clg_thread_of_call(scene->model, turn->longest);
    if (scene->accounts->host->threads[thread].n_samples == 0)
        clg_collector_cannot_see(collector, 1,
                                 "no sample shows whether the host worked or slept between waits");
    ClgIndex place = clg_place_index(scene->places, turn->longest);
    turn->n_added = place == turn->place ? turn->n_added + 1 : 1;
    turn->place = place;
    ClgIndex blocker = clg_graph_return_gate(scene->graph, turn->longest).source;
    bool may_use_data =
        (flags_of_waits(scene, turn) & HANDS_OVER_DATA) || !clg_is_kernel(scene->model, blocker);
    ClgRemedyKind remedy =
        may_use_data ? CLG_REMEDY_DOUBLE_BUFFER : CLG_REMEDY_WAIT_AFTER_HOST_WORK;
    clg_collector_add(collector, turn->longest, MIN(turn->blocked_ns, turn->work_ns), remedy);
    for (uint32_t i = 0; i < turn->n_waits; i++) {
        if (turn->waits[i] != turn->longest)
            clg_collector_change(collector, turn->longest, turn->waits[i], remedy);
    }
}

static void add_wait(const ClgScene *scene, Turn *turn, ClgIndex call)
{
    const ClgModel *model = scene->model;
    if (turn->n_waits == MOST_WAITS || clg_scene_is_claimed(scene, call)) {
        turn->n_waits = 0;
        return;
    }
    if (turn->n_waits == 0) {
        turn->longest = CLG_NONE;
        turn->blocked_ns = 0;
    }
    turn->waits[turn->n_waits++] = call;
    ClgEdge gate = clg_graph_return_gate(scene->graph, call);
    if (!clg_edge_is_from_command(gate))
        return;
    if (clg_graph_blocker(scene->graph, call) != CLG_NONE)
        clg_time_add(&turn->blocked_ns, clg_length_of_call(model, call));
    if (turn->longest == CLG_NONE ||
        clg_length_of_call(model, call) > clg_length_of_call(model, turn->longest))
        turn->longest = call;
}

/* Work after a thread's final wait is no fault, unless it is the last round of a loop that has
 * the fault, and does not need what the wait brought. */
static void add_last_turn(const ClgScene *scene, ClgCollector *collector, Turn *turn)
{
    if (turn->n_waits > 0 && turn->longest != CLG_NONE && turn->work_ns >= LEAST_HOST_WORK &&
        turn->n_added > 1 && turn->place == clg_place_index(scene->places, turn->longest) &&
        !(flags_of_waits(scene, turn) & HANDS_OVER_DATA))
        add_turn(scene, collector, turn);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    g_autofree Turn *turns = g_new0(Turn, model->n_threads + 1);
    g_autofree Process *processes = find_helpers(model);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        Turn *turn = &turns[clg_thread_of_call(model, call)];
        Process *process = &processes[clg_process_of_call(model, call)];
        uint8_t flags = scene->graph->call_flags[call];
        ClgTime idle_since = MAX(turn->last_return_ns, process->busy_until);
        if (!(flags & CLG_IS_RESUMED))
            clg_time_add(&turn->work_ns, MAX(0, model->calls[call].begin_ns - idle_since));
        turn->last_return_ns = clg_call_end(model, call);
        ClgIndex command = clg_call_command(model, call);
        if (command == CLG_NONE && !(flags & CLG_IS_WAIT))
            continue;

        if (turn->n_waits > 0 && turn->work_ns >= LEAST_HOST_WORK) {
            if (turn->longest != CLG_NONE && !was_joining(model, process, turn, call) &&
                !was_resting(scene, turn, call))
                add_turn(scene, collector, turn);
            turn->n_waits = 0;
        }
        turn->work_ns = 0;
        if (command != CLG_NONE && clg_is_kernel(model, command))
            turn->n_waits = 0;
        if (command != CLG_NONE)
            clg_time_raise(&process->busy_until, model->commands[command].end_ns);
        if (flags & CLG_IS_WAIT)
            add_wait(scene, turn, call);
    }
    for (ClgIndex thread = 0; thread < model->n_threads; thread++)
        add_last_turn(scene, collector, &turns[thread]);
}

/* If the host may work on what the wait brought, it can only overlap the next round of a loop. */
static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    const ClgPlace *place = clg_place_of(scene->places, tally->example);
    return tally->remedy != CLG_REMEDY_DOUBLE_BUFFER ||
           (clg_call_is_in_loop(scene->loops, tally->example) &&
            tally->count >= place->n_calls / 2);
}

static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    ClgIndex blocker = clg_graph_return_gate(draft->scene->graph, draft->total.example).source;
    if (clg_graph_traits(draft->scene->graph, blocker)->runs_on_host)
        clg_interval_widen_by(interval, CLG_DOUBT_OF_SHARING, 0);
}

static void explain(ClgDraft *draft)
{
    bool may_use_data = draft->total.remedy == CLG_REMEDY_DOUBLE_BUFFER;
    if (may_use_data)
        clg_draft_require(draft, CLG_CONDITION_HOST_MEMORY,
                          "the next piece does not depend on what the host makes of this one");
    const char *fix =
        may_use_data
            ? "Enqueue and flush the next piece of work, with a second set of buffers, before "
              "handling this one."
            : "Call clFlush here, do the host's work, and wait after it.";
    clg_draft_conclude(draft,
                       clg_say(draft,
                               "The host waits in %s %s %s, then works while the device idles.",
                               clg_draft_function(draft), clg_say_where(draft),
                               clg_say_times(draft, draft->total.count)),
                       clg_say(draft, "%s%s", fix, clg_safety_of_waits(draft)));
    ClgIndex blocker = clg_graph_return_gate(draft->scene->graph, draft->total.example).source;
    clg_draft_add_evidence(draft, "The wait is for %s on %s.", clg_say_command(draft, blocker),
                           clg_say_device(draft, blocker));
    if (clg_graph_traits(draft->scene->graph, blocker)->runs_on_host) {
        clg_draft_add_evidence(draft, "Kernels on a CPU device share its cores with the host's "
                                      "work; the saving allows for that.");
    }
}

const ClgRule clg_rule_no_host_overlap = {
    .name = "no-host-overlap",
    .title = "Host and device take turns",
    .family = CLG_FAMILY_SERIALIZATION,
    .parts = CLG_PART_BIT(HOST_WORK) | CLG_PART_BIT(LATENCY),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_AFTER_CALL,
    .instance_noun = "wait",
    .collect = collect,
    .admits = admits,
    .widen = widen,
    .explain = explain,
};
