/* Device memory over time: the total, and within it the largest buffers. */
#include "viewer/timeline/lanes-private.h"

enum {
    LEAST_SHOWN_BYTES = 1 << 20, /* unless it changes while commands run */
    BANDS_IN_PEAK = 16,          /* a thinner one could not be seen */
    BANDS_IN_RUN = 100,
    MOST_READ_STEPS = 64,
};

static const ClgMemoryStep *step_at(const ClgMemoryLane *lane, guint index)
{
    return &g_array_index(lane->steps, ClgMemoryStep, index);
}

static guint count_until(const ClgMemoryLane *lane, ClgTime at_ns)
{
    guint first = 0;
    for (guint past = lane->steps->len; first < past;) {
        guint middle = first + (past - first) / 2;
        if (step_at(lane, middle)->at_ns <= at_ns)
            first = middle + 1;
        else
            past = middle;
    }
    return first;
}

/* Of very many steps, an odd stride meets both creations and releases. */
uint64_t clg_memory_lane_held(const ClgMemoryLane *lane, ClgSpan span)
{
    guint first = count_until(lane, span.begin_ns);
    guint past = count_until(lane, span.end_ns);
    uint64_t most = first > 0 ? step_at(lane, first - 1)->bytes : 0;
    for (guint i = first; i < past; i += (past - first) / MOST_READ_STEPS | 1)
        most = MAX(most, step_at(lane, i)->bytes);
    return most;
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

void clg_lanes_find_memory(ClgLanes *lanes)
{
    const ClgModel *model = lanes->trace->model;
    const ClgMemoryFigures *figures = clg_summary_memory(lanes->trace->summary);
    g_autofree uint64_t *of_context = g_new0(uint64_t, model->n_contexts + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        lanes->processes[i].memory.steps = g_array_new(FALSE, FALSE, sizeof(ClgMemoryStep));
    for (uint32_t i = 0; i < figures->n_steps; i++) {
        ClgMemoryStep step = figures->steps[i];
        ClgMemoryLane *lane = &lanes->processes[model->contexts[step.context].process].memory;
        uint64_t others = lane->steps->len > 0 ? step_at(lane, lane->steps->len - 1)->bytes -
                                                     of_context[step.context]
                                               : 0;
        of_context[step.context] = step.bytes;
        step.bytes += others;
        lane->peak_bytes = MAX(lane->peak_bytes, step.bytes);
        g_array_append_val(lane->steps, step);
    }
    for (ClgIndex i = 0; i < model->n_memories; i++) {
        const ClgMemory *memory = &model->memories[i];
        ClgIndex process = model->contexts[memory->context].process;
        ClgMemoryLane *lane = &lanes->processes[process].memory;
        ClgBand band = {i,
                        {memory->held_from_ns, memory->held_until_ns != CLG_NO_TIME
                                                   ? memory->held_until_ns
                                                   : model->processes[process].end_ns}};
        if (memory->parent == CLG_NONE && memory->held_from_ns != CLG_NO_TIME &&
            memory->size > lane->peak_bytes / BANDS_IN_PEAK && memory->size <= lane->peak_bytes &&
            clg_span_length(band.life) > clg_span_length(lanes->active) / BANDS_IN_RUN)
            offer_band(lane, model, band);
    }
}

void clg_add_memory_row(ClgRowBuilder *builder, ClgIndex parent)
{
    const ClgMemoryLane *lane = &builder->lanes->processes[builder->process].memory;
    ClgSpan active = builder->lanes->active;
    if (lane->peak_bytes >= LEAST_SHOWN_BYTES ||
        (lane->peak_bytes > CLG_LARGEST_SCALARS &&
         count_until(lane, active.end_ns) > count_until(lane, active.begin_ns) + 2))
        clg_add_row(builder, (ClgRow){CLG_ROW_MEMORY, builder->process, .parent = parent,
                                      .title = g_strdup("Device memory")});
}
