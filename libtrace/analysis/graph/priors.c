#include "libtrace/analysis/graph/priors.h"

#include "libtrace/analysis/base/sample.h"

typedef struct {
    ClgIndex shape;
    ClgIndex site; /* CLG_NONE where it stands for the whole shape */
    bool is_drawn; /* the shape's command before it was not timed */
    ClgTime ns;
} Reading;

static bool are_alike(const Reading *a, const Reading *b)
{
    return a->shape == b->shape && a->site == b->site && a->is_drawn == b->is_drawn;
}

static int compare_readings(const void *first, const void *second)
{
    const Reading *a = first;
    const Reading *b = second;
    if (are_alike(a, b))
        return clg_time_compare(a->ns, b->ns);
    if (a->shape != b->shape)
        return a->shape > b->shape ? 1 : -1;
    return a->site != b->site ? (a->site > b->site) - (a->site < b->site)
                              : a->is_drawn - b->is_drawn;
}

/* Commands of one site, name and order of size stand in for each other, as in the recorder. */
static gpointer family_of(const ClgModel *model, ClgIndex command)
{
    const ClgShape *shape = clg_command_shape(model, command);
    uint64_t size = (uint64_t)MAX(1, shape->bytes);
    for (uint32_t i = 0; i < shape->dimensions; i++)
        size *= shape->global[i];
    gsize site = model->calls[model->commands[command].call].site;
    return GSIZE_TO_POINTER((site * 64 + g_bit_storage(size)) * 2654435761U + (gsize)shape->name);
}

static gpointer key_of(ClgIndex site, ClgIndex shape)
{
    return GSIZE_TO_POINTER(((gsize)site << 32 | shape) * 0x9e3779b97f4a7c15U);
}

/* By site and shape: the reading that is the median. Those among untimed commands are preferred, as
 * the others were first or long. Sorts the readings. */
static GHashTable *find_medians(GArray *readings)
{
    GHashTable *medians = g_hash_table_new(NULL, NULL);
    g_array_sort(readings, compare_readings);
    Reading *sorted = (Reading *)readings->data;
    for (guint first = 0, past = 0; first < readings->len; first = past) {
        while (past < readings->len && are_alike(&sorted[past], &sorted[first]))
            past++;
        if (sorted[first].site == CLG_NONE || sorted[first].is_drawn ||
            past - first >= CLG_SHORTEST_LOOP)
            g_hash_table_insert(medians, key_of(sorted[first].site, sorted[first].shape),
                                &sorted[first + (past - first - 1) / 2]);
    }
    return medians;
}

/* Lines may launch one shape with very different arguments, so its median at the command's site
 * comes first. A shape that was never timed is like the last timed one of its family, or else of
 * its site. */
static ClgTime *find_lengths(const ClgModel *model)
{
    g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(Reading));
    g_autoptr(GHashTable) last_of_family = g_hash_table_new(NULL, NULL);
    g_autofree ClgTime *last_at_site = g_new0(ClgTime, model->n_sites + 1);
    g_autofree bool *was_skipped = g_new0(bool, model->n_shapes + 1);
    g_autofree ClgTime *stand_ins = g_new0(ClgTime, model->n_shapes + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex shape = model->commands[i].shape;
        ClgIndex site = model->calls[model->commands[i].call].site;
        if (clg_has_times(model, i)) {
            ClgTime length = last_at_site[site] = clg_length_of_command(model, i);
            const Reading both[] = {{shape, site, was_skipped[shape], length},
                                    {shape, CLG_NONE, was_skipped[shape], length}};
            g_array_append_vals(readings, both, G_N_ELEMENTS(both));
            g_hash_table_insert(last_of_family, family_of(model, i), &model->commands[i]);
        } else if (!was_skipped[shape]) {
            const ClgCommand *like = g_hash_table_lookup(last_of_family, family_of(model, i));
            stand_ins[shape] = like != NULL ? like->end_ns - like->start_ns : last_at_site[site];
        }
        was_skipped[shape] = !clg_has_times(model, i);
    }
    g_autoptr(GHashTable) medians = find_medians(readings);
    g_autofree ClgTime *lengthenings = g_new(ClgTime, model->n_devices);
    for (ClgIndex i = 0; i < model->n_devices; i++)
        lengthenings[i] = clg_traits_of_device(&model->devices[i])->event_lengthening_ns;
    ClgTime *lengths = g_new0(ClgTime, model->n_commands + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex shape = model->commands[i].shape;
        const Reading *median =
            g_hash_table_lookup(medians, key_of(model->calls[model->commands[i].call].site, shape));
        median = median != NULL ? median : g_hash_table_lookup(medians, key_of(CLG_NONE, shape));
        ClgTime reading = median != NULL ? median->ns : stand_ins[shape];
        lengths[i] =
            MAX(reading / 8, reading - lengthenings[clg_queue_of_command(model, i)->device]);
    }
    return lengths;
}

typedef struct {
    ClgSample launch, launch_from_flush, handoff, wake;
    uint32_t n_held; /* commands that had time to start before their flush, and did not */
    uint32_t n_eager;
} Samples;

/* Whether all that a command follows was known to be over when it was enqueued. Sets the last end
 * among those, or CLG_NO_TIME if one is unknown. */
static bool found_device_idle(const ClgGraph *graph, ClgIndex index, ClgTime *ready_ns)
{
    const ClgModel *model = graph->model;
    ClgIndex call = model->commands[index].call;
    bool is_idle = true;
    bool is_known = true;
    *ready_ns = CLG_NO_TIME;
    CLG_FOR_EDGES (edge, graph, call) {
        if (!clg_edge_is_to_command(*edge))
            continue;
        bool is_timed = clg_edge_is_from_command(*edge) && clg_has_times(model, edge->source);
        is_known &= is_timed;
        if (is_timed)
            clg_time_raise(ready_ns, model->commands[edge->source].end_ns);
        is_idle &= is_timed
                       ? model->commands[edge->source].end_ns <= model->calls[call].begin_ns
                       : clg_edge_is_from_command(*edge) && graph->covering[edge->source] < call;
    }
    *ready_ns = is_known ? *ready_ns : CLG_NO_TIME;
    return is_idle;
}

static void sample_command(const ClgGraph *graph, ClgIndex index, ClgIndex flush, Samples *samples)
{
    const ClgModel *model = graph->model;
    const ClgCommand *command = &model->commands[index];
    ClgTime origin = model->calls[command->call].begin_ns;
    ClgTime flushed = flush != CLG_NONE ? model->calls[flush].begin_ns : origin;
    ClgTime ready = CLG_NO_TIME;
    bool is_idle = found_device_idle(graph, index, &ready);
    samples->n_eager += command->start_ns < flushed;
    if (is_idle && command->start_ns >= flushed) {
        samples->n_held += flushed - origin > CLG_SHORTEST_OVERLAPPED;
        clg_sample_add(&samples->launch_from_flush, command->start_ns - flushed);
    }
    if (is_idle)
        clg_sample_add(&samples->launch, command->start_ns - origin);
    else if (ready != CLG_NO_TIME && ready > origin + CLG_DEFAULT_LAUNCH)
        clg_sample_add(&samples->handoff, MAX(0, command->start_ns - ready));

    ClgIndex wait = graph->covering[index];
    bool is_last = index + 1 == model->n_commands || graph->covering[index + 1] != wait;
    if (wait != CLG_NONE && is_last && model->calls[wait].begin_ns < command->end_ns)
        clg_sample_add(&samples->wake, MAX(0, clg_call_end(model, wait) - command->end_ns));
}

/* First launches are slow, so a few examples count only if they are faster than the default. */
static ClgTime typical(ClgSample *sample, ClgTime fallback)
{
    ClgTime median = clg_sample_median(sample, fallback);
    return sample->n_seen >= CLG_ENOUGH_EXAMPLES ? MIN(median, CLG_LONGEST_LAUNCH)
                                                 : MIN(median, fallback);
}

ClgPriors clg_find_priors(const ClgGraph *graph, const ClgIndex *flushes)
{
    const ClgModel *model = graph->model;
    ClgPriors priors = {find_lengths(model), g_new0(ClgLatency, model->n_devices),
                        g_new0(bool, model->n_devices)};
    g_autofree Samples *samples = g_new0(Samples, model->n_devices);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (clg_has_times(model, i))
            sample_command(graph, i, flushes[i], &samples[clg_queue_of_command(model, i)->device]);
    }
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        ClgLatency *latency = &priors.latencies[i];
        const ClgDriverTraits *traits = clg_traits_of_device(&model->devices[i]);
        priors.is_lazy[i] = samples[i].n_held > 0 && samples[i].n_eager == 0;
        latency->launch_ns =
            typical(priors.is_lazy[i] ? &samples[i].launch_from_flush : &samples[i].launch,
                    CLG_DEFAULT_LAUNCH);
        /* The part of an event's cost that does not lengthen its command delays it. */
        if (traits->event_lengthening_ns > 0)
            latency->launch_ns =
                MAX(latency->launch_ns / 2,
                    latency->launch_ns - traits->event_cost_ns + traits->event_lengthening_ns);
        latency->wake_ns = typical(&samples[i].wake, CLG_DEFAULT_WAKE);
        latency->handoff_ns = typical(&samples[i].handoff, CLG_DEFAULT_HANDOFF);
        /* Between two timed commands, their events take most of the time. */
        if (traits->event_cost_ns > 0)
            latency->handoff_ns = MIN(latency->handoff_ns, CLG_DEFAULT_HANDOFF);
    }
    return priors;
}

void clg_priors_clear(ClgPriors *priors)
{
    g_free(priors->lengths);
    g_free(priors->latencies);
    g_free(priors->is_lazy);
}
