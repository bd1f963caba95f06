#include "libtrace/overview/overview.h"

#include "libtrace/model/tasks.h"
#include "libtrace/overview/active-span.h"

/* Each add_ function fills in parts of an overview that has its legend and its functions. */

static void *add_work(void *data)
{
    ClgOverview *overview = data;
    return overview->work = clg_workload_new(overview->legend, NULL);
}

static void *add_losses(void *data)
{
    ClgOverview *overview = data;
    return overview->losses = clg_losses_new(overview->legend, overview->legend->summary->analysis);
}

static ClgTrack *track_of_gaps(const ClgLegend *legend, const ClgActivity *activity)
{
    return clg_track_new_of_all((ClgSpanSource){CLG_SPANS_GAPS, legend, .gaps = activity->gaps},
                                activity->n_gaps);
}

static void *add_gaps(void *data)
{
    ClgOverview *overview = data;
    const ClgAnalysis *analysis = overview->legend->summary->analysis;
    const ClgModel *model = analysis->model;
    overview->queue_gaps = g_new(ClgTrack *, model->n_queues + 1);
    overview->device_gaps = g_new0(ClgTrack *, model->n_devices + 1);
    for (ClgIndex i = 0; i < model->n_queues; i++) {
        ClgIndex device = model->queues[i].device;
        uint32_t n_commands = analysis->queues[i].n_commands;
        overview->queue_gaps[i] = track_of_gaps(overview->legend, &analysis->queues[i]);
        if (n_commands > 0 && n_commands < analysis->devices[device].n_commands &&
            overview->device_gaps[device] == NULL)
            overview->device_gaps[device] =
                track_of_gaps(overview->legend, &analysis->devices[device]);
    }
    return NULL;
}

static void *add_steps(void *data)
{
    ClgOverview *overview = data;
    const ClgLoop *loop = clg_main_loop(clg_summary_loops(overview->legend->summary));
    if (loop == NULL)
        return NULL;
    ClgSpanSource source = {CLG_SPANS_STEPS, overview->legend, .spans = loop->steps};
    overview->steps = clg_track_new_of_all(source, loop->n_steps);
    overview->slow_steps = clg_track_new(source);
    for (ClgIndex step = 0; step < loop->n_steps; step++) {
        if (clg_step_is_slow(loop, step))
            clg_track_append(overview->slow_steps, step);
    }
    clg_track_seal(overview->slow_steps);
    return NULL;
}

static void *add_glimpses(void *data)
{
    ClgOverview *overview = data;
    const ClgHost *host = overview->legend->summary->analysis->host;
    overview->of_thread = g_new(ClgGlimpses, host->model->n_threads + 1);
    for (ClgIndex i = 0; i < host->model->n_threads; i++)
        overview->of_thread[i] = clg_take_glimpses(overview->functions, host, i);
    return NULL;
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
    ClgOverview *overview = g_new0(ClgOverview, 1);
    overview->legend = clg_legend_new(summary, NULL);
    overview->functions = clg_call_tree_new_outline(summary->model);
    G_GNUC_UNUSED g_autoptr(GPtrArray) tasks = clg_tasks_offer(
        (const GThreadFunc[]){add_work, add_losses, add_gaps, add_steps, add_glimpses, NULL},
        overview, false);
    overview->active = clg_find_active_span(summary->analysis);
    overview->ranges = stack_ranges(overview->legend);
    overview->memory = clg_memory_lanes_new(summary, overview->active);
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
