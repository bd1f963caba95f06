#include "libtrace/overview/losses.h"

#include "libtrace/analysis/base/support.h"

static void add_loss(ClgLosses *losses, ClgIndex process, ClgTrack *track)
{
    CLG_MODEL_APPEND(&losses->of_process[process], tracks, track);
}

static int compare_begins(const void *a, const void *b)
{
    return clg_time_compare(((const ClgSpan *)a)->begin_ns, ((const ClgSpan *)b)->begin_ns);
}

typedef struct {
    ClgSpan *spans;
    uint32_t n_spans;
} Spans;

/* The track's source takes the spans. */
static ClgTrack *track_of_union(ClgSpanSource source, Spans all)
{
    qsort(all.spans, all.n_spans, sizeof *all.spans, compare_begins);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < all.n_spans; i++) {
        if (kept > 0 && all.spans[i].begin_ns < all.spans[kept - 1].end_ns)
            all.spans[kept - 1] = clg_span_join(all.spans[kept - 1], all.spans[i]);
        else
            all.spans[kept++] = all.spans[i];
    }
    source.spans = g_renew(ClgSpan, all.spans, kept);
    return clg_track_new_of_all(source, kept);
}

static void add_merged_losses(ClgLosses *losses, ClgSpanSource source)
{
    const ClgModel *model = source.part->model;
    const ClgFinding *finding = source.finding;
    g_autofree Spans *of_process = g_new0(Spans, model->n_processes);
    for (uint32_t i = 0; i < finding->count; i++) {
        ClgSpan span = clg_instance_span_in_whole(source.part, finding, i);
        Spans *own = &of_process[clg_process_of_call(model, finding->instances[i])];
        if (clg_span_length(span) > 0)
            CLG_MODEL_APPEND(own, spans, span);
    }
    for (ClgIndex process = 0; process < model->n_processes; process++) {
        if (of_process[process].n_spans > 0)
            add_loss(losses, process, track_of_union(source, of_process[process]));
    }
}

static void show_on_queue(ClgLosses *losses, const ClgFinding *finding, ClgIndex queue,
                          ClgTime until)
{
    const ClgAnalysis *whole = losses->legend->summary->analysis;
    const ClgProcessLosses *process = &losses->of_process[whole->model->queues[queue].process];
    const ClgTrack *track = process->n_tracks > 0 ? process->tracks[process->n_tracks - 1] : NULL;
    if (track == NULL || track->source.finding != finding)
        return;
    ClgQueueLosses *own = &losses->of_queue[queue];
    const ClgActivity *activity = &whole->queues[queue];
    if (own->n_losses == 0 || own->losses[own->n_losses - 1].track != track)
        CLG_MODEL_APPEND(own, losses,
                         (ClgQueueLoss){track, {activity->begin_ns, activity->begin_ns}});
    clg_time_raise(&own->losses[own->n_losses - 1].span.end_ns, MIN(until, activity->end_ns));
}

/* A queue that had to wait for its turn loses nothing more once its command has started. Any other
 * loss is not drawn on a queue that has only a stray few of the finding's commands. */
static void show_on_queues(ClgLosses *losses, const ClgModel *part, const ClgFinding *finding)
{
    enum { STRAY_PART = 20 };
    const ClgModel *model = losses->legend->summary->model;
    g_autofree uint32_t *counts = g_new0(uint32_t, model->n_queues + 1);
    uint32_t most = 0;
    bool takes_turns = finding->family == CLG_FAMILY_SERIALIZATION;
    for (uint32_t i = 0; i < finding->n_commands; i++) {
        const ClgCommand *command =
            &model->commands[clg_trace_command(model, part, finding->commands[i])];
        ClgIndex queue = model->shapes[command->shape].queue;
        counts[queue]++;
        most = MAX(most, counts[queue]);
        if (takes_turns)
            show_on_queue(losses, finding, queue, command->start_ns);
    }
    for (ClgIndex queue = 0; queue < model->n_queues; queue++) {
        if (most == 0 || (!takes_turns && counts[queue] > most / STRAY_PART))
            show_on_queue(losses, finding, queue, CLG_MAX_TIME);
    }
}

static void add_finding(ClgLosses *losses, const ClgAnalysis *part, const ClgFinding *finding)
{
    ClgSpanSource source = {CLG_SPANS_LOSSES, losses->legend, .finding = finding, .part = part};
    /* The usual loop of one thread needs no copy of its millions of spans. */
    g_autoptr(ClgTrack) instances =
        finding->n_processes == 1 ? clg_track_new_of_all(source, finding->count) : NULL;
    if (instances != NULL && instances->is_orderly)
        add_loss(losses, finding->processes[0], g_steal_pointer(&instances));
    else
        add_merged_losses(losses, source);
    if (finding->saving_ns > 0 || finding->own_ns > 0)
        show_on_queues(losses, part->model, finding);
}

ClgLosses *clg_losses_new(const ClgLegend *legend, const ClgAnalysis *part)
{
    const ClgModel *model = legend->summary->model;
    ClgLosses *losses = g_new(ClgLosses, 1);
    *losses = (ClgLosses){legend, g_new0(ClgProcessLosses, model->n_processes + 1),
                          g_new0(ClgQueueLosses, model->n_queues + 1)};
    for (uint32_t i = 0; part != NULL && i < clg_analysis_count_ranked(part); i++)
        add_finding(losses, part, part->ranking[i]);
    return losses;
}

void clg_losses_free(ClgLosses *losses)
{
    const ClgModel *model = losses->legend->summary->model;
    for (ClgProcessLosses *own = losses->of_process; own < losses->of_process + model->n_processes;
         own++) {
        for (uint32_t i = 0; i < own->n_tracks; i++) {
            g_free((void *)own->tracks[i]->source.spans);
            clg_track_free(own->tracks[i]);
        }
        g_free(own->tracks);
    }
    for (ClgIndex i = 0; i < model->n_queues; i++)
        g_free(losses->of_queue[i].losses);
    g_free(losses->of_process);
    g_free(losses->of_queue);
    g_free(losses);
}
