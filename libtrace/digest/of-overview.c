/* The overview, field by field. Its legend and its outline of functions are quickly made again. */
#include "libtrace/digest/archive.h"

static void archive_scale(ClgArchive *archive, const ClgTrack *track, ClgScale *scale)
{
    ClgColumnLayout layout = {.element_size = track->row_width * sizeof(ClgTime)};
    for (uint32_t i = 0; i < track->row_width; i++)
        layout.fields[i] =
            (ClgColumnField){i * sizeof(ClgTime), sizeof(ClgTime), track->count + 1ULL,
                             .is_free = i != CLG_BLOCK_POSITION};
    BELOW(scale->n_blocks, track->count + 1);
    SET(scale->rows, clg_archive_column(archive, scale->rows, scale->n_blocks + 1, &layout));
}

/* The ids are below `n_ids`. */
static void archive_track(ClgArchive *archive, ClgTrack **place, ClgSpanSource source,
                          uint32_t n_ids)
{
    ARRAY(*place, 1);
    ClgTrack *track = *place;
    g_assert(track != NULL);
    if (archive->is_reading)
        *track = (ClgTrack){source, .is_orderly = true};
    BELOW(track->count, MIN(n_ids, UINT32_MAX - 1) + 1);
    bool has_ids = track->ids != NULL;
    FLAG(has_ids);
    if (has_ids)
        COLUMN(track->ids, track->count, {0, sizeof(ClgIndex), .past = n_ids});
    else
        BELOW(track->first_id, n_ids - track->count + 1ULL);
    BELOW(track->inks, 1U << CLG_N_INKS);
    REQUIRE(NUMBER(track->row_width) == CLG_BLOCK_INKS + (uint32_t)__builtin_popcount(track->inks));
    BELOW(track->n_scales, CLG_MOST_SCALES + 1);
    for (uint32_t i = 0; i < track->n_scales; i++) {
        archive_scale(archive, track, &track->scales[i]);
        REQUIRE(i == 0 ? track->count == 0 || track->scales[0].n_blocks > 0
                       : track->scales[i].n_blocks ==
                             (track->scales[i - 1].n_blocks + CLG_BLOCK_SIZE - 1) / CLG_BLOCK_SIZE);
    }
}

static void archive_levels(ClgArchive *archive, ClgLevels *levels, ClgSpanSource source,
                           uint32_t n_ids)
{
    BELOW(levels->n_tracks, CLG_MOST_LEVELS + 1);
    EACH (track, levels->tracks, levels->n_tracks)
        archive_track(archive, track, source, n_ids);
    NUMBER(levels->left_out);
}

static void archive_work(ClgArchive *archive, ClgWorkload *work)
{
    const ClgModel *model = archive->model;
    EACH (levels, work->of_thread, model->n_threads)
        archive_levels(archive, levels, (ClgSpanSource){CLG_SPANS_CALLS, .legend = work->legend},
                       model->n_calls);
    EACH (levels, work->of_queue, model->n_queues) {
        archive_levels(archive, levels, (ClgSpanSource){CLG_SPANS_COMMANDS, .legend = work->legend},
                       model->n_commands);
        REQUIRE(levels->n_tracks > 0);
    }
    EACH (count, work->untimed_of_queue, model->n_queues)
        NUMBER(*count);
}

static void archive_loss(ClgArchive *archive, const ClgLegend *legend, ClgTrack **track)
{
    const ClgAnalysis *analysis = legend->summary->analysis;
    ClgSpanSource source = {CLG_SPANS_LOSSES, legend, .part = analysis};
    ClgIndex finding = 0;
    uint32_t n_spans = 0;
    if (!archive->is_reading) {
        source = (*track)->source;
        finding = (ClgIndex)(source.finding - analysis->findings);
        n_spans = source.spans != NULL ? (*track)->count : 0;
    }
    BELOW(finding, clg_analysis_count_ranked(analysis));
    source.finding = &analysis->findings[finding];
    NUMBER(n_spans);
    SPANS(source.spans, n_spans);
    archive_track(archive, track, source, n_spans > 0 ? n_spans : source.finding->count);
}

static void archive_queue_losses(ClgArchive *archive, ClgQueueLosses *queue,
                                 const ClgProcessLosses *process)
{
    NUMBER(queue->n_losses);
    EACH (loss, queue->losses, queue->n_losses) {
        uint32_t index = 0;
        while (!archive->is_reading && process->tracks[index] != loss->track)
            index++;
        BELOW(index, process->n_tracks);
        SET(loss->track, process->tracks[index]);
        SPAN(loss->span);
    }
}

static void archive_losses(ClgArchive *archive, ClgLosses *losses)
{
    const ClgModel *model = archive->model;
    EACH (process, losses->of_process, model->n_processes) {
        NUMBER(process->n_tracks);
        EACH (track, process->tracks, process->n_tracks)
            archive_loss(archive, losses->legend, track);
    }
    EACH (queue, losses->of_queue, model->n_queues)
        archive_queue_losses(archive, queue,
                             &losses->of_process[model->queues[queue - losses->of_queue].process]);
}

static void archive_gaps(ClgArchive *archive, const ClgLegend *legend, ClgTrack ***tracks,
                         const ClgActivity *activities, uint32_t count, bool may_lack)
{
    ARRAY(*tracks, count);
    for (uint32_t i = 0; i < count; i++) {
        bool exists = (*tracks)[i] != NULL;
        FLAG(exists);
        if (exists || !may_lack)
            archive_track(archive, &(*tracks)[i],
                          (ClgSpanSource){CLG_SPANS_GAPS, legend, .gaps = activities[i].gaps},
                          activities[i].n_gaps);
    }
}

static void archive_glimpses(ClgArchive *archive, ClgGlimpses *glimpses, uint32_t n_functions)
{
    NUMBER(glimpses->begin_ns);
    NUMBER(glimpses->period_ns);
    REQUIRE(NUMBER(glimpses->n_glimpses) == 0 || glimpses->period_ns > 0);
    COLUMN(glimpses->glimpses, glimpses->n_glimpses,
           BOUND_OR_NONE(ClgGlimpse, function, n_functions),
           BOUND_OR_NONE(ClgGlimpse, stack, archive->model->n_stacks),
           BOUND(ClgGlimpse, doing, CLG_N_DOINGS));
}

static void archive_memory_lane(ClgArchive *archive, ClgMemoryLane *lane)
{
    BELOW(lane->n_levels, 2 * CLG_MAX_CALLS);
    COLUMN(lane->levels, lane->n_levels, FREE(ClgMemoryLevel, from_ns),
           FREE(ClgMemoryLevel, bytes));
    COLUMN(lane->peaks, clg_memory_lane_count_peaks(lane), FREE(ClgMemoryLevel, from_ns),
           FREE(ClgMemoryLevel, bytes));
    NUMBER(lane->peak_bytes);
    BELOW(lane->n_bands, CLG_MOST_BANDS + 1);
    for (ClgBand *band = lane->bands; band < lane->bands + lane->n_bands; band++) {
        INDEX(band->memory, memories);
        SPAN(band->life);
    }
}

void clg_archive_overview(ClgArchive *archive, const ClgSummary *summary, ClgOverview *overview)
{
    const ClgModel *model = summary->model;
    if (archive->is_reading) {
        overview->legend = clg_archive_own(archive, clg_legend_new(summary, NULL),
                                           (GDestroyNotify)clg_legend_free);
        overview->functions = clg_archive_own(archive, clg_call_tree_new_outline(model),
                                              (GDestroyNotify)clg_call_tree_free);
    }
    const ClgLegend *legend = overview->legend;
    SPAN(overview->active);
    ARRAY(overview->work, 1);
    SET(overview->work->legend, overview->legend);
    archive_work(archive, overview->work);
    ARRAY(overview->losses, 1);
    SET(overview->losses->legend, overview->legend);
    archive_losses(archive, overview->losses);
    archive_gaps(archive, legend, &overview->queue_gaps, summary->analysis->queues, model->n_queues,
                 false);
    archive_gaps(archive, legend, &overview->device_gaps, summary->analysis->devices,
                 model->n_devices, true);
    const ClgLoop *loop = clg_main_loop(clg_summary_loops(summary));
    if (loop != NULL) {
        ClgSpanSource source = {CLG_SPANS_STEPS, legend, .spans = loop->steps};
        archive_track(archive, &overview->steps, source, loop->n_steps);
        archive_track(archive, &overview->slow_steps, source, loop->n_steps);
    }
    EACH (glimpses, overview->of_thread, model->n_threads)
        archive_glimpses(archive, glimpses, overview->functions->n_nodes);
    EACH (levels, overview->ranges, model->n_threads)
        archive_levels(archive, levels, (ClgSpanSource){CLG_SPANS_RANGES, .legend = legend},
                       model->n_ranges);
    EACH (lane, overview->memory, model->n_processes)
        archive_memory_lane(archive, lane);
}
