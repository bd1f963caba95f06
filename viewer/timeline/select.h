/* Finding items: under the pointer, by index, and by stepping from the selection. */
#pragma once

#include "viewer/timeline/timeline.h"

ClgItem clg_timeline_hit(const ClgTimeline *timeline, double x, double y);

/* CLG_ITEM_NONE if it is not drawn. A command without times yields its enqueue call. */
ClgItem clg_timeline_find_command(const ClgTimeline *timeline, ClgRunId run, ClgIndex command);
ClgItem clg_timeline_find_call(const ClgTimeline *timeline, ClgRunId run, ClgIndex call);

/* Selects an item, and scrolls and pans until it is in view. */
void clg_timeline_go_to(ClgTimeline *timeline, ClgItem item);

/* Zooms to the measured span, else to the selection. */
void clg_timeline_fit_selection(ClgTimeline *timeline);

/* Opens or closes a group, turns to a finding, or zooms to a slice. */
void clg_timeline_activate_selection(ClgTimeline *timeline);

/* Measures the selection, or extends the measured span over it. */
void clg_timeline_measure_selection(ClgTimeline *timeline);

/* Each of these goes forward for a `direction` of 1 and back for -1. */
void clg_timeline_step_along_row(ClgTimeline *timeline, int direction);
void clg_timeline_step_across_rows(ClgTimeline *timeline, int direction);
void clg_timeline_step_gap(ClgTimeline *timeline, int direction);
void clg_timeline_step_mark(ClgTimeline *timeline, int direction);
void clg_timeline_step_instance(ClgTimeline *timeline, int direction);

/* Steps of the first run's main loop. Each is selected and zoomed to. */
void clg_timeline_step_loop(ClgTimeline *timeline, int direction);
void clg_timeline_go_to_step(ClgTimeline *timeline, ClgIndex step);

/* Selects the largest gap of a device in a span, on the queue that shows it. Where no device
 * falls idle, it is the gap of a queue that takes most of the span. Both are of the first run. */
void clg_timeline_go_to_gap(ClgTimeline *timeline, ClgSpan within);

/* Zooms to the typical instance of a finding of the first run, or of its part, and selects its
 * call. NULL takes the focus away. */
void clg_timeline_focus_finding(ClgTimeline *timeline, const ClgFinding *finding);

static inline bool clg_item_has_span(const ClgItem *item)
{
    return item->kind > CLG_ITEM_ROW;
}

static inline bool clg_items_equal(const ClgItem *a, const ClgItem *b)
{
    return a->kind == b->kind && a->run == b->run && a->row == b->row && a->index == b->index &&
           clg_spans_equal(a->span, b->span);
}

static inline const ClgGap *clg_item_gap(const ClgLanes *lanes, const ClgItem *item)
{
    return &lanes->trace->analysis->queues[clg_lanes_row(lanes, item->row)->subject]
                .gaps[item->index];
}

static inline ClgIndex clg_item_memory(const ClgLanes *lanes, const ClgItem *item)
{
    return clg_lanes_memory(lanes, clg_lanes_row(lanes, item->row)->process)
        ->bands[item->index]
        .memory;
}
