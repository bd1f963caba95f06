/* Turns the instances of findings and leads into tracks. */
#include "viewer/timeline/lanes-private.h"

void clg_loss_free(void *loss)
{
    clg_track_free(((ClgLoss *)loss)->track);
    g_free(((ClgLoss *)loss)->merged);
    g_free(loss);
}

static ClgTrack *track_of_first(ClgSpanSource source, uint32_t count)
{
    ClgTrack *track = clg_track_new(source);
    for (uint32_t i = 0; i < count; i++)
        clg_track_append(track, i);
    return track;
}

static void add_loss(ClgLanes *lanes, ClgIndex process, ClgTrack *track)
{
    ClgLoss *loss = g_new(ClgLoss, 1);
    *loss = (ClgLoss){track->source.finding, track, (ClgSpan *)track->source.spans};
    clg_track_seal(track);
    g_ptr_array_add(lanes->processes[process].losses, loss);
}

static int compare_begins(const void *a, const void *b)
{
    ClgTime first = ((const ClgSpan *)a)->begin_ns;
    ClgTime second = ((const ClgSpan *)b)->begin_ns;
    return (first > second) - (first < second);
}

/* Takes the array. */
static ClgTrack *track_of_union(ClgSpanSource source, GArray *array)
{
    g_array_sort(array, compare_begins);
    uint32_t count = array->len;
    ClgSpan *spans = (ClgSpan *)g_array_free(array, FALSE);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept > 0 && spans[i].begin_ns < spans[kept - 1].end_ns)
            spans[kept - 1] = clg_span_join(spans[kept - 1], spans[i]);
        else
            spans[kept++] = spans[i];
    }
    source.spans = g_renew(ClgSpan, spans, kept);
    return track_of_first(source, kept);
}

static void add_merged_losses(ClgLanes *lanes, ClgSpanSource source)
{
    const ClgModel *model = lanes->trace->model;
    const ClgFinding *finding = source.finding;
    g_autofree GArray **of_process = g_new0(GArray *, model->n_processes);
    for (uint32_t i = 0; i < finding->count; i++) {
        ClgSpan span = clg_trace_instance_span(lanes->trace, finding, i);
        ClgIndex call = clg_trace_instance_call(lanes->trace, finding, i);
        ClgIndex process = model->threads[clg_call_site(model, call)->thread].process;
        if (clg_span_length(span) <= 0)
            continue;
        if (of_process[process] == NULL)
            of_process[process] = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
        g_array_append_val(of_process[process], span);
    }
    for (ClgIndex process = 0; process < model->n_processes; process++) {
        if (of_process[process] != NULL)
            add_loss(lanes, process, track_of_union(source, of_process[process]));
    }
}

static void show_on_queue(ClgLanes *lanes, const ClgFinding *finding, ClgIndex queue, ClgTime until)
{
    GPtrArray *of_process = lanes->processes[lanes->trace->model->queues[queue].process].losses;
    const ClgLoss *loss = of_process->len > 0 ? of_process->pdata[of_process->len - 1] : NULL;
    if (loss == NULL || loss->finding != finding)
        return;
    GArray *of_queue = lanes->queues[queue].losses;
    const ClgActivity *activity = &lanes->trace->analysis->queues[queue];
    if (of_queue->len == 0 || g_array_index(of_queue, ClgQueueLoss, of_queue->len - 1).loss != loss)
        g_array_append_val(of_queue,
                           ((ClgQueueLoss){loss, {activity->begin_ns, activity->begin_ns}}));
    ClgSpan *span = &g_array_index(of_queue, ClgQueueLoss, of_queue->len - 1).span;
    span->end_ns = MAX(span->end_ns, MIN(until, activity->end_ns));
}

/* A queue that had to wait for its turn loses nothing more once its command has started. Any other
 * loss is not drawn on a queue that has only a stray few of the finding's commands. */
static void show_on_queues(ClgLanes *lanes, const ClgFinding *finding)
{
    enum { STRAY_PART = 20 };
    const ClgModel *model = lanes->trace->model;
    g_autofree uint32_t *counts = g_new0(uint32_t, model->n_queues + 1);
    uint32_t most = 0;
    bool takes_turns = finding->family == CLG_FAMILY_SERIALIZATION;
    for (uint32_t i = 0; i < finding->n_commands; i++) {
        const ClgCommand *command =
            &model->commands[clg_trace_command_of_part(lanes->trace, finding->commands[i])];
        ClgIndex queue = model->shapes[command->shape].queue;
        counts[queue]++;
        most = MAX(most, counts[queue]);
        if (takes_turns)
            show_on_queue(lanes, finding, queue, command->start_ns);
    }
    for (ClgIndex queue = 0; queue < model->n_queues; queue++) {
        if (most == 0 || (!takes_turns && counts[queue] > most / STRAY_PART))
            show_on_queue(lanes, finding, queue, CLG_MAX_TIME);
    }
}

void clg_lanes_find_losses(ClgLanes *lanes)
{
    const ClgAnalysis *analysis = lanes->trace->part->analysis;
    for (uint32_t f = 0; f < clg_analysis_count_ranked(analysis); f++) {
        const ClgFinding *finding = analysis->ranking[f];
        ClgSpanSource source = {CLG_SPANS_LOSSES, lanes->trace, .finding = finding};
        /* The usual loop of one thread needs no copy of its millions of spans. */
        g_autoptr(ClgTrack) instances = track_of_first(source, finding->count);
        if (finding->n_processes == 1 && clg_track_is_orderly(instances))
            add_loss(lanes, finding->processes[0], g_steal_pointer(&instances));
        else
            add_merged_losses(lanes, source);
        if (finding->saving_ns > 0 || finding->own_ns > 0)
            show_on_queues(lanes, finding);
    }
}
