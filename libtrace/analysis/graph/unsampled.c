/* Untimed commands that follow each other in a queue form a stretch. It is laid out with the
 * lengths and latencies of the timed ones, and then fitted to what is known of its end: the return
 * of the wait for it, or the start of the next timed command. A stretch that ran back to back is
 * fitted by its lengths; any other by its latencies, which are thus those of rounds that were not
 * timed. */
#include "libtrace/analysis/graph/unsampled.h"

#include "libtrace/analysis/graph/priors.h"

enum { FITTING_STEPS = 10 };

#define LEAST_SCALE 0.05

typedef struct {
    const ClgGraph *graph;
    ClgCommand *commands; /* of the copy */
    const ClgIndex *flushes;
    ClgPriors priors;
    ClgIndex *next;     /* for each command: the one that continues its stretch, or CLG_NONE */
    ClgTime *deadlines; /* for each command: its latest end */
    uint8_t *holds_up;  /* a bit for each command whose deadline is a start that it delayed */
} Estimator;

typedef struct {
    ClgIndex first;
    ClgIndex last;
    ClgTime ready_ns; /* the last end of what its first command follows */
    const ClgLatency *latency;
    bool is_lazy;
    bool ends_in_wait;
    uint32_t n_back_to_back; /* at its end, as last laid out */
    double latency_scale;
    double length_scale;
} Stretch;

static bool is_missing(const ClgCommand *command)
{
    return command->state == CLG_STATE_NOT_SAMPLED && !clg_command_has_times(command);
}

static const ClgLatency *latency_of(const Estimator *estimator, ClgIndex command)
{
    return &estimator->priors
                .latencies[clg_queue_of_command(estimator->graph->model, command)->device];
}

static ClgTime enqueued_at(const Estimator *estimator, ClgIndex command)
{
    return estimator->graph->model->calls[estimator->commands[command].call].begin_ns;
}

/* A timed command that started over two launches after its enqueue was waiting for the one before.
 */
static void find_deadlines(Estimator *estimator)
{
    const ClgGraph *graph = estimator->graph;
    const ClgModel *model = graph->model;
    for (ClgIndex i = 0; i < model->n_commands; i++)
        estimator->deadlines[i] = graph->covering[i] != CLG_NONE
                                      ? clg_call_end(model, graph->covering[i])
                                      : model->end_ns;
    for (ClgIndex i = model->n_commands; i-- > 0;) {
        const ClgCommand *command = &estimator->commands[i];
        bool is_timed = clg_command_has_times(command);
        ClgTime start = is_timed ? command->start_ns : estimator->deadlines[i];

        bool was_held =
            is_timed && start - enqueued_at(estimator, i) > 2 * latency_of(estimator, i)->launch_ns;
        CLG_FOR_EDGES (edge, graph, command->call) {
            if (!clg_edge_is_to_command(*edge) || !clg_edge_is_from_command(*edge) ||
                start >= estimator->deadlines[edge->source])
                continue;
            estimator->deadlines[edge->source] = start;
            if (was_held && edge->kind == CLG_EDGE_QUEUE)
                clg_bit_set(estimator->holds_up, edge->source);
        }
    }
}

/* A stretch has one wait, and edges from or to other commands only at its ends. */
static void link_stretches(Estimator *estimator)
{
    const ClgGraph *graph = estimator->graph;
    const ClgModel *model = graph->model;
    g_autofree uint8_t *branches = clg_bits_new(model->n_commands);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex before = CLG_NONE;
        bool has_others = false;
        CLG_FOR_EDGES (edge, graph, model->commands[i].call) {
            if (edge->kind == CLG_EDGE_QUEUE && !clg_queue_of_command(model, i)->out_of_order) {
                before = edge->source;
            } else if (clg_edge_is_to_command(*edge) &&
                       (!clg_edge_is_from_command(*edge) ||
                        clg_queue_of_command(model, i)->out_of_order ||
                        clg_queue_of_command(model, edge->source) !=
                            clg_queue_of_command(model, i))) {
                has_others = true;
                if (clg_edge_is_from_command(*edge))
                    clg_bit_set(branches, edge->source);
            }
        }
        if (before != CLG_NONE && !has_others && is_missing(&model->commands[i]) &&
            graph->covering[before] == graph->covering[i])
            estimator->next[before] = i;
    }
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (clg_bit_is_set(branches, i))
            estimator->next[i] = CLG_NONE;
    }
}

/* Returns a command's length. Its hand-over is the less well known, so that shrinks first. */
static ClgTime scale_step(const Stretch *stretch, ClgTime length, ClgTime *handoff)
{
    *handoff = stretch->latency->handoff_ns;
    if (stretch->length_scale >= 1)
        return clg_time_scale(length, stretch->length_scale);
    ClgTime step = clg_time_scale(length + *handoff, stretch->length_scale);
    *handoff = MAX(step - length, clg_time_scale(*handoff, stretch->length_scale / 4));
    return step - *handoff;
}

/* Returns when the stretch's end would show: as the return of its wait, or as a start. */
static ClgTime lay_out(Estimator *estimator, Stretch *stretch)
{
    const ClgModel *model = estimator->graph->model;
    ClgTime launch = clg_time_scale(stretch->latency->launch_ns, stretch->latency_scale);
    ClgTime handoff = 0;
    ClgTime end = stretch->ready_ns;
    for (ClgIndex i = stretch->first; i != CLG_NONE; i = estimator->next[i]) {
        ClgCommand *command = &estimator->commands[i];
        command->queued_ns = command->submit_ns = enqueued_at(estimator, i);
        if (stretch->is_lazy && estimator->flushes[i] != CLG_NONE)
            command->submit_ns = model->calls[estimator->flushes[i]].begin_ns;
        ClgTime length = scale_step(stretch, estimator->priors.lengths[i], &handoff);
        bool follows = end + handoff >= command->submit_ns + launch;
        stretch->n_back_to_back = follows && i != stretch->first ? stretch->n_back_to_back + 1 : 1;
        command->start_ns = follows ? end + handoff : command->submit_ns + launch;
        end = command->end_ns = MIN(command->start_ns + length, 2 * CLG_MAX_TIME);
        stretch->last = i;
    }
    return end + (stretch->ends_in_wait
                      ? clg_time_scale(stretch->latency->wake_ns, stretch->latency_scale)
                      : handoff);
}

/* Sets one of the stretch's scales to the largest that does not end too late. The end is convex in
 * it, so the chord between two tries never overshoots. Returns the time left over. */
static ClgTime fit(Estimator *estimator, Stretch *stretch, double *scale, ClgTime target_ns)
{
    double low = LEAST_SCALE;
    double high = *scale = CLG_MOST_ROUND_TRIPS;
    ClgTime high_end = lay_out(estimator, stretch);
    if (high_end <= target_ns)
        return target_ns - high_end;
    *scale = low;
    ClgTime end = lay_out(estimator, stretch);
    for (int i = 0; i < FITTING_STEPS && target_ns - end > CLG_MICROSECOND / 10; i++) {
        double chord = low + (high - low) * (double)(target_ns - end) / (double)(high_end - end);
        *scale = i % 2 == 0 ? chord : (low + high) / 2;
        ClgTime tried = lay_out(estimator, stretch);
        *(tried <= target_ns ? &low : &high) = *scale;
        *(tried <= target_ns ? &end : &high_end) = tried;
    }
    if (*scale != low) {
        *scale = low;
        lay_out(estimator, stretch);
    }
    return target_ns - end;
}

/* Whether the stretch's wait returned because the stretch had ended, and not later. */
static bool ends_its_wait(const Estimator *estimator, const Stretch *stretch, ClgTime expected_ns,
                          const ClgIndex *last_covered)
{
    const ClgModel *model = estimator->graph->model;
    ClgIndex wait = estimator->graph->covering[stretch->last];
    return stretch->ends_in_wait && last_covered[wait] == stretch->last &&
           (expected_ns >= model->calls[wait].begin_ns ||
            clg_length_of_call(model, wait) > 2 * clg_latency_round_trip(stretch->latency));
}

static void keep_within_bounds(Estimator *estimator, const Stretch *stretch)
{
    for (ClgIndex i = stretch->first; i != CLG_NONE; i = estimator->next[i]) {
        ClgCommand *command = &estimator->commands[i];
        ClgTime latest = MAX(command->queued_ns, estimator->deadlines[i]);
        command->end_ns = MIN(command->end_ns, latest);
        command->start_ns = MIN(command->start_ns, latest);
        command->submit_ns = MIN(command->submit_ns, command->start_ns);
    }
}

/* Time that no scale explains goes to the last command. Taken as latency, it would be promised as a
 * saving. */
static void estimate_stretch(Estimator *estimator, ClgIndex first, const ClgIndex *last_covered)
{
    const ClgGraph *graph = estimator->graph;
    const ClgModel *model = graph->model;
    Stretch stretch = {first,
                       first,
                       CLG_LONG_AGO,
                       latency_of(estimator, first),
                       estimator->priors.is_lazy[clg_queue_of_command(model, first)->device],
                       .latency_scale = 1,
                       .length_scale = 1};
    CLG_FOR_EDGES (edge, graph, model->commands[first].call) {
        if (clg_edge_is_to_command(*edge))
            clg_time_raise(&stretch.ready_ns, clg_edge_is_from_command(*edge)
                                                  ? estimator->commands[edge->source].end_ns
                                                  : model->calls[edge->source].begin_ns);
    }
    while (estimator->next[stretch.last] != CLG_NONE)
        stretch.last = estimator->next[stretch.last];
    ClgIndex wait = graph->covering[stretch.last];
    ClgTime deadline = estimator->deadlines[stretch.last];
    stretch.ends_in_wait = wait != CLG_NONE && deadline == clg_call_end(model, wait);
    ClgTime expected = lay_out(estimator, &stretch);
    bool is_tight = clg_bit_is_set(estimator->holds_up, stretch.last) ||
                    ends_its_wait(estimator, &stretch, expected, last_covered);
    if (is_tight || expected > deadline) {
        bool by_length = stretch.n_back_to_back >= CLG_SHORTEST_LOOP;
        ClgTime left = fit(estimator, &stretch,
                           by_length ? &stretch.length_scale : &stretch.latency_scale, deadline);
        if (left < 0)
            left = fit(estimator, &stretch,
                       by_length ? &stretch.latency_scale : &stretch.length_scale, deadline);
        if (stretch.ends_in_wait)
            estimator->commands[stretch.last].end_ns += MAX(0, left);
    }
    keep_within_bounds(estimator, &stretch);
}

ClgModel *clg_estimate_unsampled(const ClgModel *model)
{
    ClgIndex first = 0;
    while (first < model->n_commands && !is_missing(&model->commands[first]))
        first++;
    if (first == model->n_commands)
        return clg_model_ref(model);
    ClgModel *copy = clg_model_copy_commands(model);
    g_autoptr(ClgGraph) graph = clg_graph_new(model);
    g_autofree ClgIndex *flushes = clg_graph_find_flushes(graph);
    g_auto(ClgPriors) priors = clg_find_priors(graph, flushes);
    g_autofree ClgIndex *next = clg_indexes_new(model->n_commands);
    g_autofree ClgTime *deadlines = g_new0(ClgTime, model->n_commands);
    g_autofree uint8_t *holds_up = clg_bits_new(model->n_commands);
    Estimator estimator = {graph, copy->commands, flushes, priors, next, deadlines, holds_up};
    find_deadlines(&estimator);
    link_stretches(&estimator);
    g_autofree ClgIndex *last_covered = clg_indexes_new(model->n_calls);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (graph->covering[i] != CLG_NONE)
            last_covered[graph->covering[i]] = i;
    }
    for (ClgIndex i = first; i < model->n_commands; i++) {
        if (is_missing(&copy->commands[i]))
            estimate_stretch(&estimator, i, last_covered);
    }
    return copy;
}
