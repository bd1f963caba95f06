/* Finds the item under the pointer. */
#include "viewer/timeline/select-private.h"

#include "viewer/timeline/flame.h"

#include <math.h>

ClgItem clg_item_in_track(ClgRunId run, ClgIndex row, const ClgTrack *track, uint32_t position)
{
    static const ClgItemKind kinds[] = {
        [CLG_SPANS_COMMANDS] = CLG_ITEM_COMMAND,   [CLG_SPANS_CALLS] = CLG_ITEM_CALL,
        [CLG_SPANS_GAPS] = CLG_ITEM_GAP,           [CLG_SPANS_LOSSES] = CLG_ITEM_LOSS,
        [CLG_SPANS_RANGES] = CLG_ITEM_RANGE,       [CLG_SPANS_STEPS] = CLG_ITEM_STEP,
        [CLG_SPANS_FUNCTIONS] = CLG_ITEM_FUNCTION,
    };
    const ClgSpanSource *source = &track->source;
    ClgIndex index = source->kind == CLG_SPANS_LOSSES
                         ? (ClgIndex)(source->finding - source->part->findings)
                         : clg_track_id(track, position);
    if (source->kind == CLG_SPANS_FUNCTIONS)
        index = source->functions[index];
    return (ClgItem){kinds[source->kind], run, row, index, clg_track_span(track, position)};
}

ClgItem clg_nearest_item(const ClgRowPlace *place, const ClgTrack *track, ClgTime time,
                         ClgTime reach_ns)
{
    ClgTime distance;
    uint32_t position = track != NULL ? clg_track_nearest(track, time, &distance) : CLG_NONE;
    if (position == CLG_NONE || distance > reach_ns)
        return (ClgItem){0};
    return clg_item_in_track(place->run, place->row, track, position);
}

/* Merged commands are a bar as high as their busy share, and what is above it stands for gaps. */
static bool is_above_bar(const ClgTimeline *timeline, const ClgRowPlace *place,
                         const ClgTrack *track, ClgSpan around, double y)
{
    if (clg_track_count_before(track, around.end_ns) <
        clg_track_count_before(track, around.begin_ns) + 3)
        return false;
    ClgSums sums = clg_track_sum(track, around, 0);
    double share = (double)clg_sums_total(&sums) / (double)MAX(1, clg_span_length(around));
    ClgRect rect = clg_timeline_slice_rect(timeline, place);
    return y < rect.bottom - MAX(CLG_REACH_PIXELS, share * (rect.bottom - rect.top));
}

static ClgItem hit_queue(const ClgTimeline *timeline, const ClgRowPlace *place, ClgTime time,
                         ClgTime reach_ns, double y)
{
    const ClgLanes *lanes = timeline->runs[place->run].lanes;
    const ClgRow *row = clg_lanes_row(lanes, place->row);
    ClgItem command = clg_nearest_item(place, row->track, time, reach_ns);
    ClgItem gap = clg_nearest_item(place, clg_lanes_gaps(lanes, row->subject), time, reach_ns);
    if (command.kind == CLG_ITEM_NONE || gap.kind == CLG_ITEM_NONE)
        return gap.kind == CLG_ITEM_NONE ? command : gap;
    if (is_above_bar(timeline, place, row->track, (ClgSpan){time - reach_ns, time + reach_ns}, y))
        return gap;
    bool beside = time < command.span.begin_ns || time > command.span.end_ns;
    return beside && clg_span_length(command.span) > 2 * reach_ns ? gap : command;
}

/* A slice is followed for a view's length to each side. */
static ClgItem hit_host(const ClgTimeline *timeline, const ClgRowPlace *place, ClgTime time,
                        double y)
{
    const ClgLanes *lanes = timeline->runs[place->run].lanes;
    const ClgRow *row = clg_lanes_row(lanes, place->row);
    uint32_t n_levels = clg_timeline_count_levels(timeline, place);
    uint32_t level = 0;
    while (level + 1 < n_levels && y > clg_timeline_level_rect(timeline, place, level).bottom)
        level++;
    g_autoptr(GArray) probed = clg_timeline_probe_thread(timeline, place, 1);
    g_autoptr(GArray) slices = clg_flame_level(lanes->trace, row, probed, level, n_levels);
    for (guint i = 0; i < slices->len; i++) {
        ClgHostSlice slice = g_array_index(slices, ClgHostSlice, i);
        if (time < slice.span.begin_ns || time >= slice.span.end_ns)
            continue;
        return row->kind == CLG_ROW_STATE
                   ? (ClgItem){CLG_ITEM_STATE, place->run, place->row, slice.doing, slice.span}
                   : (ClgItem){CLG_ITEM_FUNCTION, place->run, place->row, slice.function,
                               slice.span};
    }
    return (ClgItem){0};
}

static ClgItem hit_memory(const ClgTimeline *timeline, const ClgRowPlace *place, ClgTime time,
                          double y)
{
    const ClgLanes *lanes = timeline->runs[place->run].lanes;
    const ClgModel *model = lanes->trace->model;
    const ClgMemoryLane *lane = clg_lanes_memory(lanes, clg_lanes_row(lanes, place->row)->process);
    for (uint32_t i = 0; i < lane->n_bands; i++) {
        ClgSpan life = lane->bands[i].life;
        uint64_t top = clg_memory_lane_below(lane, model, i + 1, time);
        if (time >= life.begin_ns && time < life.end_ns &&
            y >= clg_timeline_bytes_rect(timeline, place, 0, top).top)
            return (ClgItem){CLG_ITEM_BUFFER, place->run, place->row, i, life};
    }
    return (ClgItem){0};
}

ClgItem clg_timeline_hit(const ClgTimeline *timeline, double x, double y)
{
    uint32_t index = clg_timeline_place_at(timeline, y);
    if (y < timeline->rows.top || y >= timeline->rows.bottom || index == timeline->places->len)
        return (ClgItem){0};
    const ClgRowPlace *place = clg_timeline_place(timeline, index);
    if (place->row == CLG_NONE)
        return (ClgItem){0};
    const ClgRun *run = &timeline->runs[place->run];
    const ClgRow *row = clg_lanes_row(run->lanes, place->row);
    ClgTime time = clg_timeline_time(timeline, x) - run->shift_ns;
    if (x >= timeline->rows.left && (row->kind == CLG_ROW_FUNCTIONS || row->kind == CLG_ROW_STATE))
        return hit_host(timeline, place, time, y);
    if (x >= timeline->rows.left && row->kind == CLG_ROW_MEMORY)
        return hit_memory(timeline, place, time, y);
    if (x < timeline->rows.left || row->track == NULL)
        return (ClgItem){CLG_ITEM_ROW, place->run, place->row, CLG_NONE, {0}};
    ClgTime reach_ns = llround(CLG_REACH_PIXELS * clg_timeline_ns_per_pixel(timeline));
    if (row->kind == CLG_ROW_QUEUE)
        return hit_queue(timeline, place, time, reach_ns, y);
    ClgItem slow = clg_nearest_item(
        place, row->kind == CLG_ROW_STEPS ? run->lanes->trace->overview->slow_steps : NULL, time,
        reach_ns / 2);
    return slow.kind != CLG_ITEM_NONE ? slow : clg_nearest_item(place, row->track, time, reach_ns);
}
