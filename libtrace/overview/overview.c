#include "libtrace/overview/overview.h"

#include "libtrace/overview/active-span.h"

static ClgTrack **tracks_of_gaps(const ClgLegend *legend, const ClgActivity *activities,
                                 uint32_t count)
{
    ClgTrack **tracks = g_new(ClgTrack *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        tracks[i] = clg_track_new_of_all(
            (ClgSpanSource){CLG_SPANS_GAPS, legend, .gaps = activities[i].gaps},
            activities[i].n_gaps);
    return tracks;
}

static void add_steps(ClgOverview *overview, const ClgLoop *loop)
{
    ClgSpanSource source = {CLG_SPANS_STEPS, overview->legend, .spans = loop->steps};
    overview->steps = clg_track_new_of_all(source, loop->n_steps);
    overview->slow_steps = clg_track_new(source);
    for (ClgIndex step = 0; step < loop->n_steps; step++) {
        if (clg_step_is_slow(loop, step))
            clg_track_append(overview->slow_steps, step);
    }
    clg_track_seal(overview->slow_steps);
}

static ClgLevels *stack_ranges(const ClgLegend *legend)
{
    const ClgModel *model = legend->summary->model;
    ClgLevels *of_thread = g_new0(ClgLevels, model->n_threads + 1);
    for (ClgIndex i = 0; i < model->n_ranges;) {
        ClgIndex thread = model->ranges[i].thread;
        ClgTrack *track = clg_track_new((ClgSpanSource){CLG_SPANS_RANGES, .legend = legend});
        while (i < model->n_ranges && model->ranges[i].thread == thread)
            clg_track_append(track, i++);
        of_thread[thread] = clg_track_stack(track, CLG_MOST_LEVELS);
    }
    return of_thread;
}

ClgOverview *clg_overview_new(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    const ClgAnalysis *analysis = summary->analysis;
    ClgOverview *overview = g_new0(ClgOverview, 1);
    overview->legend = clg_legend_new(summary, NULL);
    overview->functions = clg_call_tree_new_outline(model);
    overview->active = clg_find_active_span(analysis);
    overview->work = clg_workload_new(overview->legend, NULL);
    overview->losses = clg_losses_new(overview->legend, analysis);
    overview->queue_gaps = tracks_of_gaps(overview->legend, analysis->queues, model->n_queues);
    overview->device_gaps = tracks_of_gaps(overview->legend, analysis->devices, model->n_devices);
    overview->of_thread = g_new(ClgGlimpses, model->n_threads + 1);
    for (ClgIndex i = 0; i < model->n_threads; i++)
        overview->of_thread[i] = clg_take_glimpses(overview->functions, analysis->host, i);
    overview->ranges = stack_ranges(overview->legend);
    overview->memory = clg_memory_lanes_new(summary, overview->active);
    const ClgLoop *loop = clg_main_loop(clg_summary_loops(summary));
    if (loop != NULL)
        add_steps(overview, loop);
    return overview;
}

static void free_tracks(ClgTrack **tracks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        clg_track_free(tracks[i]);
    g_free(tracks);
}

void clg_overview_free(ClgOverview *overview)
{
    const ClgModel *model = overview->legend->summary->model;
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        g_free(overview->of_thread[i].glimpses);
        clg_levels_clear(&overview->ranges[i]);
    }
    g_free(overview->ranges);
    clg_memory_lanes_free(overview->memory, model);
    g_free(overview->of_thread);
    clg_track_free(overview->slow_steps);
    clg_track_free(overview->steps);
    free_tracks(overview->device_gaps, model->n_devices);
    free_tracks(overview->queue_gaps, model->n_queues);
    clg_losses_free(overview->losses);
    clg_workload_free(overview->work);
    clg_call_tree_free(overview->functions);
    clg_legend_free(overview->legend);
    g_free(overview);
}
