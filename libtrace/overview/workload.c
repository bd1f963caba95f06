#include "libtrace/overview/workload.h"

static ClgLevels *stack_each(ClgTrack **tracks, uint32_t count)
{
    ClgLevels *levels = g_new0(ClgLevels, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        if (tracks[i] != NULL)
            levels[i] = clg_track_stack(tracks[i], CLG_MOST_LEVELS);
    }
    return levels;
}

static void deal_out_calls(ClgWorkload *work, const ClgSpan *replayed)
{
    const ClgModel *model = work->legend->summary->model;
    ClgSpanSource source = {CLG_SPANS_CALLS, work->legend, .spans = replayed};
    g_autofree ClgTrack **of_thread = g_new0(ClgTrack *, model->n_threads + 1);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (replayed != NULL && replayed[call].end_ns <= replayed[call].begin_ns)
            continue;
        ClgTrack **track = &of_thread[clg_call_site(model, call)->thread];
        if (*track == NULL)
            *track = clg_track_new(source);
        clg_track_append(*track, call);
    }
    work->of_thread = stack_each(of_thread, model->n_threads);
}

static void deal_out_commands(ClgWorkload *work, const ClgSpan *replayed)
{
    const ClgModel *model = work->legend->summary->model;
    ClgSpanSource source = {CLG_SPANS_COMMANDS, work->legend, .spans = replayed};
    g_autofree ClgTrack **of_queue = g_new0(ClgTrack *, model->n_queues + 1);
    work->untimed_of_queue = g_new0(uint32_t, model->n_queues + 1);
    for (ClgIndex queue = 0; queue < model->n_queues; queue++)
        of_queue[queue] = clg_track_new(source);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex queue = clg_command_shape(model, command)->queue;
        if (!clg_command_has_times(&model->commands[command]))
            work->untimed_of_queue[queue]++;
        else if (replayed == NULL || replayed[command].begin_ns != CLG_NO_TIME)
            clg_track_append(of_queue[queue], command);
    }
    work->of_queue = stack_each(of_queue, model->n_queues);
}

ClgWorkload *clg_workload_new(const ClgLegend *legend, const ClgReplay *replay)
{
    ClgWorkload *work = g_new0(ClgWorkload, 1);
    work->legend = legend;
    deal_out_calls(work, replay != NULL ? replay->calls : NULL);
    deal_out_commands(work, replay != NULL ? replay->commands : NULL);
    return work;
}

void clg_workload_free(ClgWorkload *work)
{
    const ClgModel *model = work->legend->summary->model;
    for (ClgIndex i = 0; i < model->n_threads; i++)
        clg_levels_clear(&work->of_thread[i]);
    for (ClgIndex i = 0; i < model->n_queues; i++)
        clg_levels_clear(&work->of_queue[i]);
    g_free(work->of_thread);
    g_free(work->of_queue);
    g_free(work->untimed_of_queue);
    g_free(work);
}
