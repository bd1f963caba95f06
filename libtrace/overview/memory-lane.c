#include "libtrace/overview/memory-lane.h"

enum {
    BANDS_IN_PEAK = 16, /* a thinner one could not be seen */
    BANDS_IN_RUN = 100,
};

static uint32_t count_until(const ClgMemoryLevel *levels, uint32_t first, uint32_t past,
                            ClgTime at_ns)
{
    while (first < past) {
        uint32_t middle = first + (past - first) / 2;
        if (levels[middle].from_ns <= at_ns)
            first = middle + 1;
        else
            past = middle;
    }
    return first;
}

static uint32_t count_peaks_until(const ClgMemoryLane *lane, ClgTime at_ns)
{
    return count_until(lane->peaks, 0, clg_memory_lane_count_peaks(lane), at_ns);
}

uint32_t clg_memory_lane_count_until(const ClgMemoryLane *lane, ClgTime at_ns)
{
    uint32_t n_peaks = count_peaks_until(lane, at_ns);
    uint32_t first = (MAX(n_peaks, 1) - 1) * CLG_LEVELS_PER_PEAK;
    return count_until(lane->levels, first, MIN(first + CLG_LEVELS_PER_PEAK, lane->n_levels),
                       at_ns);
}

static uint64_t highest(const ClgMemoryLevel *levels, uint32_t first, uint32_t past)
{
    uint64_t most = 0;
    for (uint32_t i = MAX(first, 1) - 1; i < past; i++)
        most = MAX(most, levels[i].bytes);
    return most;
}

uint64_t clg_memory_lane_held(const ClgMemoryLane *lane, ClgSpan span)
{
    uint32_t first = count_peaks_until(lane, span.begin_ns);
    uint32_t past = count_peaks_until(lane, span.end_ns);
    if (past > first + 1)
        return highest(lane->peaks, first, past);
    return highest(lane->levels, clg_memory_lane_count_until(lane, span.begin_ns),
                   clg_memory_lane_count_until(lane, span.end_ns));
}

uint64_t clg_memory_lane_below(const ClgMemoryLane *lane, const ClgModel *model, uint32_t band,
                               ClgTime at_ns)
{
    uint64_t bytes = 0;
    for (const ClgBand *under = lane->bands; under < lane->bands + band; under++) {
        if (at_ns >= under->life.begin_ns && at_ns < under->life.end_ns)
            bytes += model->memories[under->memory].size;
    }
    return bytes;
}

static double area_of(const ClgModel *model, const ClgBand *band)
{
    return (double)model->memories[band->memory].size * (double)clg_span_length(band->life);
}

static void offer_band(ClgMemoryLane *lane, const ClgModel *model, ClgBand band)
{
    uint32_t at = MIN(lane->n_bands, CLG_MOST_BANDS - 1);
    if (lane->n_bands == CLG_MOST_BANDS &&
        area_of(model, &band) <= area_of(model, &lane->bands[at]))
        return;
    for (; at > 0 && area_of(model, &lane->bands[at - 1]) < area_of(model, &band); at--)
        lane->bands[at] = lane->bands[at - 1];
    lane->bands[at] = band;
    lane->n_bands = MIN(lane->n_bands + 1, CLG_MOST_BANDS);
}

static void add_level(ClgMemoryLane *lane, ClgMemoryLevel level)
{
    uint32_t run = lane->n_levels / CLG_LEVELS_PER_PEAK;
    if (lane->n_levels % CLG_LEVELS_PER_PEAK == 0) {
        lane->peaks = clg_model_grow(lane->peaks, run, sizeof *lane->peaks);
        lane->peaks[run] = level;
    }
    lane->peaks[run].bytes = MAX(lane->peaks[run].bytes, level.bytes);
    lane->peak_bytes = MAX(lane->peak_bytes, level.bytes);
    CLG_MODEL_APPEND(lane, levels, level);
}

ClgMemoryLane *clg_memory_lanes_new(const ClgSummary *summary, ClgSpan active)
{
    const ClgModel *model = summary->model;
    const ClgMemoryFigures *figures = clg_summary_memory(summary);
    ClgMemoryLane *lanes = g_new0(ClgMemoryLane, model->n_processes + 1);
    g_autofree uint64_t *of_context = g_new0(uint64_t, model->n_contexts + 1);
    for (uint32_t i = 0; i < figures->n_steps; i++) {
        ClgMemoryStep step = figures->steps[i];
        ClgMemoryLane *lane = &lanes[model->contexts[step.context].process];
        uint64_t others = lane->n_levels > 0
                              ? lane->levels[lane->n_levels - 1].bytes - of_context[step.context]
                              : 0;
        of_context[step.context] = step.bytes;
        add_level(lane, (ClgMemoryLevel){step.at_ns, step.bytes + others});
    }
    for (ClgIndex i = 0; i < model->n_memories; i++) {
        const ClgMemory *memory = &model->memories[i];
        ClgIndex process = model->contexts[memory->context].process;
        ClgMemoryLane *lane = &lanes[process];
        ClgBand band = {i,
                        {memory->held_from_ns, memory->held_until_ns != CLG_NO_TIME
                                                   ? memory->held_until_ns
                                                   : model->processes[process].end_ns}};
        if (memory->parent == CLG_NONE && memory->held_from_ns != CLG_NO_TIME &&
            memory->size > lane->peak_bytes / BANDS_IN_PEAK && memory->size <= lane->peak_bytes &&
            clg_span_length(band.life) > clg_span_length(active) / BANDS_IN_RUN)
            offer_band(lane, model, band);
    }
    return lanes;
}

void clg_memory_lanes_free(ClgMemoryLane *lanes, const ClgModel *model)
{
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        g_free(lanes[i].levels);
        g_free(lanes[i].peaks);
    }
    g_free(lanes);
}
