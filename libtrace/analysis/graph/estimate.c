/* Commands without times that follow each other in a queue form a stretch. It is laid out with the
 * lengths and latencies of the timed ones, and then scaled to fit what is known of its end: the
 * return of the wait for it, or the start of the next timed command.
 *
 * Every command without times is laid out, since each passes on the order of its queue. Those that
 * the caller did not ask for lose their times again at the end. */
#include "libtrace/analysis/graph/estimate.h"

#include "libtrace/analysis/graph/lengths.h"
#include "libtrace/analysis/graph/timing-cost.h"
#include "libtrace/model/derive.h"

#include <math.h>

/* The kinds of time that a stretch consists of. Each is scaled by a factor of its own. */
typedef enum { HANDOFFS, LENGTHS, LATENCIES, N_SCALES } Scale;

#define LEAST_SCALE 0.05

typedef struct {
    const ClgGraph *graph;
    ClgCommand *commands; /* of the new model */
    const ClgIndex *flushes;
    const ClgTime *lengths;
    ClgIndex *next;     /* for each command: the one that continues its stretch, or CLG_NONE */
    ClgTime *deadlines; /* for each command: its latest end */
    uint8_t *is_tight;  /* a bit for each command whose end decided its deadline */
} Estimator;

typedef struct {
    ClgIndex first;
    ClgIndex last;
    ClgIndex last_working; /* the last that is no marker */
    ClgTime ready_ns;      /* the last end of what its first command follows */
    ClgLatency latency;
    ClgTime lengthening_ns; /* what timing adds to a reading */
    bool is_blind;          /* nothing like any of its commands was timed */
    bool ends_in_wait;
    double scales[N_SCALES];
    ClgTime extra_ns;        /* added to `last_working` */
    uint32_t n_back_to_back; /* at its end, as last laid out */
} Stretch;

static ClgTime enqueued_at(const ClgModel *model, ClgIndex command)
{
    return model->calls[model->commands[command].call].begin_ns;
}

/* A wait is taken to return because of the last command that it covers. A timed command that
 * started over two launches after its enqueue was waiting for the one before it. */
static void find_deadlines(Estimator *estimator)
{
    const ClgGraph *graph = estimator->graph;
    const ClgModel *model = graph->model;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        /* A command may fail before those ahead of it have ended. */
        bool is_over =
            graph->covering[i] != CLG_NONE && model->commands[i].state != CLG_STATE_FAILED;
        estimator->deadlines[i] =
            is_over ? clg_call_end(model, graph->covering[i])
                    : model->processes[clg_queue_of_command(model, i)->process].end_ns;
    }
    g_autofree uint8_t *has_last = clg_bits_new(model->n_calls);
    for (ClgIndex i = model->n_commands; i-- > 0;) {
        ClgIndex wait = graph->covering[i];
        if (wait != CLG_NONE && !clg_bit_is_set(has_last, wait)) {
            clg_bit_set(has_last, wait);
            clg_bit_set(estimator->is_tight, i);
        }
        bool is_timed = clg_has_times(model, i);
        ClgTime start = is_timed ? model->commands[i].start_ns : estimator->deadlines[i];
        bool was_held =
            is_timed && start - enqueued_at(model, i) > 2 * clg_graph_latency(graph, i)->launch_ns;
        CLG_FOR_EDGES (edge, graph, model->commands[i].call) {
            if (!clg_edge_is_to_command(*edge) || !clg_edge_is_from_command(*edge) ||
                start >= estimator->deadlines[edge->source])
                continue;
            estimator->deadlines[edge->source] = start;
            if (was_held && edge->kind == CLG_EDGE_QUEUE)
                clg_bit_set(estimator->is_tight, edge->source);
        }
    }
}

/* A stretch has one wait, and edges from or to other commands only at its ends. */
static void link_stretches(Estimator *estimator)
{
    const ClgGraph *graph = estimator->graph;
    const ClgModel *model = graph->model;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgQueue *queue = clg_queue_of_command(model, i);
        ClgIndex before = CLG_NONE;
        bool has_others = false;
        CLG_FOR_EDGES (edge, graph, model->commands[i].call) {
            if (!clg_edge_is_to_command(*edge))
                continue;
            bool is_queue_order = clg_edge_is_from_command(*edge) && !queue->out_of_order &&
                                  clg_queue_of_command(model, edge->source) == queue;
            has_others |= !is_queue_order;
            before = edge->kind == CLG_EDGE_QUEUE ? edge->source : before;
        }
        if (before != CLG_NONE && !has_others && !clg_has_times(model, i) &&
            graph->covering[before] == graph->covering[i])
            estimator->next[before] = i;
    }
    for (ClgIndex i = 0; model->n_links > 0 && i < model->n_commands; i++) {
        CLG_FOR_EDGES (edge, graph, model->commands[i].call) {
            if (edge->kind == CLG_EDGE_EVENT &&
                clg_queue_of_command(model, edge->source) != clg_queue_of_command(model, i))
                estimator->next[edge->source] = CLG_NONE;
        }
    }
}

static ClgTime submitted_at(const Estimator *estimator, const Stretch *stretch, ClgIndex command)
{
    const ClgModel *model = estimator->graph->model;
    ClgIndex flush = estimator->flushes != NULL && stretch->latency.waits_for_flush
                         ? estimator->flushes[command]
                         : CLG_NONE;
    return flush != CLG_NONE ? model->calls[flush].begin_ns : enqueued_at(model, command);
}

/* Before scaling. The kernels of a blind stretch get equal shares. */
static ClgTime length_of(const Estimator *estimator, const Stretch *stretch, ClgIndex command)
{
    ClgTime reading = estimator->lengths[command];
    if (reading != CLG_NO_TIME)
        return clg_length_without(reading, stretch->lengthening_ns);
    return stretch->is_blind && clg_is_kernel(estimator->graph->model, command);
}

/* Returns when the stretch's end would show: as the return of its wait, or as a start. */
static ClgTime lay_out(Estimator *estimator, Stretch *stretch)
{
    ClgTime launch = clg_time_scale(stretch->latency.launch_ns, stretch->scales[LATENCIES]);
    ClgTime wake = clg_time_scale(stretch->latency.wake_ns, stretch->scales[LATENCIES]);
    ClgTime handoff = clg_time_scale(stretch->latency.handoff_ns, stretch->scales[HANDOFFS]);
    ClgTime end = stretch->ready_ns;
    for (ClgIndex i = stretch->first; i != CLG_NONE; i = estimator->next[i]) {
        ClgCommand *command = &estimator->commands[i];
        ClgTime submitted = submitted_at(estimator, stretch, i);
        bool follows = end + handoff >= submitted + launch;
        stretch->n_back_to_back = follows && i != stretch->first ? stretch->n_back_to_back + 1 : 1;
        ClgTime start = follows ? end + handoff : submitted + launch;
        double length = (double)length_of(estimator, stretch, i) * stretch->scales[LENGTHS];
        end = start + (ClgTime)MIN(length, (double)CLG_MAX_TIME);
        end = MIN(end + (i == stretch->last_working ? stretch->extra_ns : 0), 2 * CLG_MAX_TIME);

        command->queued_ns = enqueued_at(estimator->graph->model, i);
        ClgTime latest = MAX(command->queued_ns, estimator->deadlines[i]);
        command->submit_ns = MIN(submitted, latest);
        command->start_ns = MIN(start, latest);
        command->end_ns = MIN(end, latest);
    }
    return end + (stretch->ends_in_wait ? wake : handoff);
}

/* The largest value of one scale at which the times of a path, laid end to end, fit into
 * `room_ns`. */
static double fit_path(const Stretch *stretch, Scale scale, const double path_ns[N_SCALES],
                       ClgTime room_ns)
{
    double room = (double)room_ns;
    for (Scale other = 0; other < N_SCALES; other++)
        room -= other != scale ? path_ns[other] * stretch->scales[other] : 0;
    return path_ns[scale] > 0 ? room / path_ns[scale] : HUGE_VAL;
}

/* Sets one scale to the largest value, up to `most`, at which the stretch ends in time. Its end is
 * that of the latest path, and one path leads from each submission through all commands after
 * it. */
static void fit(const Estimator *estimator, Stretch *stretch, Scale scale, double most)
{
    const ClgLatency *latency = &stretch->latency;
    ClgTime deadline = estimator->deadlines[stretch->last];
    double path_ns[N_SCALES] = {0};
    path_ns[HANDOFFS] = stretch->ends_in_wait ? 0 : (double)latency->handoff_ns;
    path_ns[LATENCIES] = stretch->ends_in_wait ? (double)latency->wake_ns : 0;
    for (ClgIndex i = stretch->first; i != CLG_NONE; i = estimator->next[i]) {
        path_ns[HANDOFFS] += (double)latency->handoff_ns;
        path_ns[LENGTHS] += (double)length_of(estimator, stretch, i);
    }
    most = MIN(most, fit_path(stretch, scale, path_ns, deadline - stretch->ready_ns));
    path_ns[LATENCIES] += (double)latency->launch_ns;
    for (ClgIndex i = stretch->first; i != CLG_NONE; i = estimator->next[i]) {
        path_ns[HANDOFFS] -= (double)latency->handoff_ns;
        ClgTime room = deadline - submitted_at(estimator, stretch, i);
        most = MIN(most, fit_path(stretch, scale, path_ns, room));
        path_ns[LENGTHS] -= (double)length_of(estimator, stretch, i);
    }
    stretch->scales[scale] = MAX(most, LEAST_SCALE);
}

static Stretch open_stretch(const Estimator *estimator, ClgIndex first)
{
    const ClgGraph *graph = estimator->graph;
    const ClgModel *model = graph->model;
    const ClgStampCost *stamps = &clg_graph_traits(graph, first)->stamps;
    Stretch stretch = {first,
                       first,
                       first,
                       CLG_LONG_AGO,
                       *clg_graph_latency(graph, first),
                       stamps->device_ns + stamps->early_start_ns,
                       .is_blind = true,
                       .scales = {1, 1, 1}};
    CLG_FOR_EDGES (edge, graph, model->commands[first].call) {
        if (clg_edge_is_to_command(*edge))
            clg_time_raise(&stretch.ready_ns, clg_edge_is_from_command(*edge)
                                                  ? estimator->commands[edge->source].end_ns
                                                  : model->calls[edge->source].begin_ns);
    }
    for (ClgIndex i = first; i != CLG_NONE; i = estimator->next[i]) {
        stretch.last = i;
        stretch.last_working = clg_is_marker(model, i) ? stretch.last_working : i;
        stretch.is_blind &= estimator->lengths[i] == CLG_NO_TIME;
    }
    ClgIndex wait = graph->covering[stretch.last];
    stretch.ends_in_wait =
        wait != CLG_NONE && estimator->deadlines[stretch.last] == clg_call_end(model, wait);
    return stretch;
}

/* Whether the stretch lasted until its deadline, although as laid out it ends at `expected_ns`. */
static bool lasts_until_deadline(const Estimator *estimator, const Stretch *stretch,
                                 ClgTime expected_ns)
{
    const ClgModel *model = estimator->graph->model;
    bool is_tight = clg_bit_is_set(estimator->is_tight, stretch->last);
    if (!stretch->ends_in_wait)
        return is_tight;
    ClgIndex wait = estimator->graph->covering[stretch->last];
    ClgTime waited = clg_length_of_call(model, wait);
    if (stretch->is_blind)
        return waited >= 2 * CLG_IDLE_WAIT;
    return is_tight && (expected_ns >= model->calls[wait].begin_ns ||
                        waited > 2 * clg_latency_round_trip(&stretch->latency));
}

/* If the commands of a stretch ran back to back, its known end corrects their lengths. Otherwise it
 * corrects their latencies. Time that no scale explains goes to the last command, since as latency
 * it would be promised as a saving. */
static void estimate_stretch(Estimator *estimator, ClgIndex first)
{
    Stretch stretch = open_stretch(estimator, first);
    ClgTime deadline = estimator->deadlines[stretch.last];
    ClgTime expected = lay_out(estimator, &stretch);
    bool by_length = stretch.is_blind || stretch.n_back_to_back >= CLG_SHORTEST_LOOP;
    if (expected > deadline) {
        const Scale shrinking[] = {by_length ? HANDOFFS : LATENCIES, by_length ? LENGTHS : HANDOFFS,
                                   by_length ? LATENCIES : LENGTHS};
        for (int i = 0; i < N_SCALES; i++)
            fit(estimator, &stretch, shrinking[i], 1);
    } else if (lasts_until_deadline(estimator, &stretch, expected)) {
        fit(estimator, &stretch, by_length ? LENGTHS : LATENCIES,
            stretch.is_blind ? (double)CLG_MAX_TIME : CLG_MOST_ROUND_TRIPS);
        stretch.extra_ns = deadline - lay_out(estimator, &stretch);
        if (!stretch.ends_in_wait || stretch.extra_ns <= 0)
            return;
    } else {
        return;
    }
    lay_out(estimator, &stretch);
}

/* `states` has a bit for each ClgCommandState whose commands keep their estimates. */
static ClgModel *estimate(ClgGraph *graph, unsigned states)
{
    const ClgModel *model = graph->model;
    ClgModel *filled = clg_model_derive(model);
    CLG_MODEL_UNSHARE(filled, commands);
    clg_graph_sort_by_start(graph);
    /* Only timed commands can show that a driver waits for flushes. */
    g_autofree ClgIndex *flushes = graph->n_timed > 0 ? clg_graph_find_flushes(graph) : NULL;
    clg_graph_learn_latencies(graph, flushes);
    g_autofree ClgTime *lengths = clg_expect_lengths(model);
    g_autofree ClgIndex *next = clg_indexes_new(model->n_commands);
    g_autofree ClgTime *deadlines = g_new0(ClgTime, model->n_commands);
    g_autofree uint8_t *is_tight = clg_bits_new(model->n_commands);
    Estimator estimator = {graph, filled->commands, flushes, lengths, next, deadlines, is_tight};
    find_deadlines(&estimator);
    link_stretches(&estimator);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (!clg_has_times(filled, i))
            estimate_stretch(&estimator, i);
    }
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (!(states & 1U << model->commands[i].state))
            filled->commands[i] = model->commands[i];
    }
    return filled;
}

ClgModel *clg_estimate_unsampled(const ClgModel *model)
{
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (model->commands[i].state == CLG_STATE_NOT_SAMPLED && !clg_has_times(model, i)) {
            g_autoptr(ClgGraph) graph = clg_graph_new(model);
            return estimate(graph, 1U << CLG_STATE_NOT_SAMPLED);
        }
    }
    return clg_model_ref(model);
}

ClgModel *clg_estimate_finished(ClgGraph *graph)
{
    return estimate(graph, 1U << CLG_STATE_UNTIMED | 1U << CLG_STATE_BAD_TIMES);
}

uint8_t *clg_find_untimed_processes(const ClgModel *model)
{
    g_autofree int64_t *lacking = g_new0(int64_t, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        uint8_t state = model->commands[i].state;
        bool is_lacking = state == CLG_STATE_UNTIMED || state == CLG_STATE_BAD_TIMES;
        if (!clg_is_marker(model, i))
            lacking[clg_queue_of_command(model, i)->process] +=
                is_lacking - clg_has_times(model, i);
    }
    uint8_t *processes = NULL;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        if (lacking[i] <= 0)
            continue;
        processes = processes != NULL ? processes : clg_bits_new(model->n_processes);
        clg_bit_set(processes, i);
    }
    return processes;
}
