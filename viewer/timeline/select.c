#include "viewer/timeline/select-private.h"

#include "libtrace/summary/host-words.h"

#include <math.h>

#define STEP_MARGIN 0.4

static ClgItem find_in_rows(const ClgTimeline *timeline, ClgRunId run, ClgRowKind kind,
                            ClgIndex subject, ClgIndex id, ClgTime begin_ns)
{
    const ClgLanes *lanes = timeline->runs[run].lanes;
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        if (row->kind != kind || row->subject != subject)
            continue;
        uint32_t position = clg_track_find(row->track, id, begin_ns);
        if (position != CLG_NONE)
            return clg_item_in_track(run, i, row->track, position);
    }
    return (ClgItem){0};
}

ClgItem clg_timeline_find_call(const ClgTimeline *timeline, ClgRunId run, ClgIndex call)
{
    const ClgLanes *lanes = timeline->runs[run].lanes;
    const ClgModel *model = lanes->trace->model;
    ClgTime begin =
        lanes->replay != NULL ? lanes->replay->calls[call].begin_ns : model->calls[call].begin_ns;
    return find_in_rows(timeline, run, CLG_ROW_CALLS, clg_call_site(model, call)->thread, call,
                        begin);
}

ClgItem clg_timeline_find_command(const ClgTimeline *timeline, ClgRunId run, ClgIndex command)
{
    const ClgLanes *lanes = timeline->runs[run].lanes;
    const ClgModel *model = lanes->trace->model;
    if (!clg_command_has_times(&model->commands[command]))
        return clg_timeline_find_call(timeline, run, model->commands[command].call);
    ClgTime begin = lanes->replay != NULL ? lanes->replay->commands[command].begin_ns
                                          : model->commands[command].start_ns;
    return find_in_rows(timeline, run, CLG_ROW_QUEUE, clg_command_shape(model, command)->queue,
                        command, begin);
}

static ClgSpan shown_span(const ClgTimeline *timeline, const ClgItem *item)
{
    return clg_span_shift(item->span, timeline->runs[item->run].shift_ns);
}

void clg_timeline_go_to(ClgTimeline *timeline, ClgItem item)
{
    if (item.kind == CLG_ITEM_NONE)
        return;
    timeline->selection = item;
    timeline->hover = (ClgItem){0};
    clg_timeline_reveal_row(timeline, item.run, item.row);
    ClgSpan span = shown_span(timeline, &item);
    if (clg_item_has_span(&item) &&
        (span.end_ns <= timeline->view.begin_ns || span.begin_ns >= timeline->view.end_ns))
        clg_timeline_centre(timeline, span.begin_ns + clg_span_length(span) / 2);
}

void clg_timeline_fit_selection(ClgTimeline *timeline)
{
    if (clg_span_length(timeline->measured) > 0)
        clg_timeline_fit(timeline, timeline->measured, 0.05);
    else if (clg_item_has_span(&timeline->selection))
        clg_timeline_fit(timeline, shown_span(timeline, &timeline->selection), 1);
    else
        clg_timeline_fit_activity(timeline);
}

void clg_timeline_activate_selection(ClgTimeline *timeline)
{
    ClgItem item = timeline->selection;
    if (item.kind == CLG_ITEM_NONE)
        return;
    const ClgRun *run = &timeline->runs[item.run];
    const ClgRow *row = clg_lanes_row(run->lanes, item.row);
    if (clg_item_has_span(&item))
        clg_timeline_fit(timeline, shown_span(timeline, &item), 1);
    else if (row->kind == CLG_ROW_FINDING && item.run == CLG_RUN_FIRST)
        clg_timeline_focus_finding(timeline, row->track->source.finding);
    else if (row->kind == CLG_ROW_HIDDEN)
        clg_timeline_show_hidden(timeline);
    else
        clg_timeline_set_collapsed(timeline, item.run, item.row,
                                   !run->choices[item.row].is_collapsed);
}

void clg_timeline_measure_selection(ClgTimeline *timeline)
{
    if (!clg_item_has_span(&timeline->selection))
        return;
    ClgSpan span = shown_span(timeline, &timeline->selection);
    timeline->measured =
        clg_span_length(timeline->measured) > 0 ? clg_span_join(timeline->measured, span) : span;
}

static ClgItem neighbour_in_row(const ClgTimeline *timeline, const ClgItem *from, int direction)
{
    const ClgLanes *lanes = timeline->runs[from->run].lanes;
    const ClgRow *row = clg_lanes_row(lanes, from->row);
    const ClgTrack *track = row->track;
    if (track == NULL)
        return (ClgItem){0};
    uint32_t position = from->kind == CLG_ITEM_LOSS
                            ? clg_track_count_before(track, from->span.end_ns) - 1
                            : clg_track_find(track, from->index, from->span.begin_ns);
    if (from->kind == CLG_ITEM_ROW)
        position = clg_track_count_before(track, timeline->view.begin_ns -
                                                     timeline->runs[from->run].shift_ns);
    else if (from->kind == CLG_ITEM_GAP)
        position = clg_track_count_before(track, from->span.end_ns) - (direction < 0);
    else
        position += (uint32_t)direction;
    return position < track->count ? clg_item_in_track(from->run, from->row, track, position)
                                   : (ClgItem){0};
}

static ClgItem first_queue(const ClgTimeline *timeline)
{
    const ClgLanes *lanes = timeline->runs[CLG_RUN_FIRST].lanes;
    ClgItem item = {0};
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        if (row->track == NULL || row->track->count == 0)
            continue;
        item = (ClgItem){CLG_ITEM_ROW, CLG_RUN_FIRST, i, CLG_NONE, {0}};
        if (row->kind == CLG_ROW_QUEUE)
            break;
    }
    return item;
}

void clg_timeline_step_along_row(ClgTimeline *timeline, int direction)
{
    ClgItem from =
        timeline->selection.kind == CLG_ITEM_NONE ? first_queue(timeline) : timeline->selection;
    if (from.kind != CLG_ITEM_NONE)
        clg_timeline_go_to(timeline, neighbour_in_row(timeline, &from, direction));
}

void clg_timeline_step_gap(ClgTimeline *timeline, int direction)
{
    ClgItem from = timeline->selection;
    if (from.kind != CLG_ITEM_COMMAND && from.kind != CLG_ITEM_GAP) {
        from = first_queue(timeline);
        from.span = timeline->view;
    }
    const ClgLanes *lanes = timeline->runs[from.run].lanes;
    const ClgRow *row = clg_lanes_row(lanes, from.row);
    const ClgTrack *gaps = row->kind == CLG_ROW_QUEUE ? clg_lanes_gaps(lanes, row->subject) : NULL;
    if (gaps == NULL)
        return;
    uint32_t position =
        clg_track_count_before(gaps, from.span.begin_ns + (direction > 0)) - (direction < 0);
    if (position < gaps->count)
        clg_timeline_go_to(timeline, clg_item_in_track(from.run, from.row, gaps, position));
}

void clg_timeline_go_to_gap(ClgTimeline *timeline, ClgSpan within)
{
    const ClgLanes *lanes = timeline->runs[CLG_RUN_FIRST].lanes;
    ClgItem best = {0};
    ClgTime longest = 0;
    const ClgGap *of_device = clg_find_largest_gap(lanes->trace->analysis, within);
    if (of_device != NULL)
        within = (ClgSpan){of_device->begin_ns, of_device->end_ns};
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        if (row->kind != CLG_ROW_QUEUE || row->level > 0)
            continue;
        const ClgTrack *gaps = clg_lanes_gaps(lanes, row->subject);
        uint32_t past = clg_track_count_before(gaps, within.end_ns);
        for (uint32_t at = MAX(clg_track_count_before(gaps, within.begin_ns), 1) - 1; at < past;
             at++) {
            ClgTime length = clg_span_length(clg_span_intersect(clg_track_span(gaps, at), within));
            /* Other queues may idle meanwhile for reasons of their own. */
            if (length > 0 && of_device != NULL &&
                clg_gaps_are_alike(&gaps->source.gaps[clg_track_id(gaps, at)], of_device))
                length += clg_span_length(within);
            if (length > longest)
                best = clg_item_in_track(CLG_RUN_FIRST, i, gaps, at);
            longest = MAX(longest, length);
        }
    }
    if (best.kind != CLG_ITEM_NONE)
        timeline->measured = (ClgSpan){0};
    clg_timeline_go_to(timeline, best);
}

void clg_timeline_go_to_step(ClgTimeline *timeline, ClgIndex step)
{
    const ClgLanes *lanes = timeline->runs[CLG_RUN_FIRST].lanes;
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        if (row->kind != CLG_ROW_STEPS || step >= row->track->count)
            continue;
        timeline->measured = (ClgSpan){0};
        clg_timeline_fit(timeline, lanes->loop->steps[step], STEP_MARGIN);
        clg_timeline_go_to(timeline, clg_item_in_track(CLG_RUN_FIRST, i, row->track, step));
    }
}

void clg_timeline_step_loop(ClgTimeline *timeline, int direction)
{
    const ClgLoop *loop = timeline->runs[CLG_RUN_FIRST].lanes->loop;
    const ClgItem *from = &timeline->selection;
    if (loop == NULL)
        return;
    if (from->kind == CLG_ITEM_STEP && from->run == CLG_RUN_FIRST)
        clg_timeline_go_to_step(timeline, from->index + (uint32_t)direction);
    else
        clg_timeline_go_to_step(timeline,
                                clg_loop_step_at(loop, clg_item_has_span(from)
                                                           ? shown_span(timeline, from).begin_ns
                                                           : timeline->view.begin_ns));
}

/* The innermost function, the state or the largest buffer at a time. */
static ClgItem find_without_track(ClgTimeline *timeline, ClgItem row, ClgTime time)
{
    clg_timeline_reveal_row(timeline, row.run, row.row);
    const ClgRowPlace *place =
        clg_timeline_place(timeline, timeline->runs[row.run].place_of_row[row.row]);
    double bottom = clg_timeline_slice_rect(timeline, place).bottom - 1;
    for (uint32_t level = clg_timeline_count_levels(timeline, place); level-- > 0;) {
        bool has_levels = clg_timeline_count_levels(timeline, place) > 1;
        ClgItem item = clg_timeline_hit(
            timeline, clg_timeline_x(timeline, time),
            has_levels ? clg_timeline_level_rect(timeline, place, level).top + 1 : bottom);
        if (clg_item_has_span(&item) && item.row == row.row)
            return item;
    }
    return row;
}

void clg_timeline_step_across_rows(ClgTimeline *timeline, int direction)
{
    const ClgItem *from = &timeline->selection;
    ClgSpan around = clg_item_has_span(from)
                         ? clg_span_intersect(shown_span(timeline, from), timeline->view)
                         : timeline->view;
    uint32_t index = from->kind == CLG_ITEM_NONE
                         ? 0
                         : timeline->runs[from->run].place_of_row[from->row] + (uint32_t)direction;
    if (index < timeline->places->len && clg_timeline_place(timeline, index)->row == CLG_NONE)
        index += from->kind == CLG_ITEM_NONE ? 1 : (uint32_t)direction;
    if (index >= timeline->places->len)
        return;
    const ClgRowPlace *place = clg_timeline_place(timeline, index);
    const ClgRun *run = &timeline->runs[place->run];
    ClgTime time = around.begin_ns + clg_span_length(around) / 2 - run->shift_ns;
    ClgItem item = clg_nearest_item(place, clg_lanes_row(run->lanes, place->row)->track, time,
                                    clg_span_length(timeline->view) / 2);
    ClgItem row = {CLG_ITEM_ROW, place->run, place->row, CLG_NONE, {0}};
    if (item.kind == CLG_ITEM_NONE)
        item = find_without_track(timeline, row, time + run->shift_ns);
    clg_timeline_go_to(timeline, clg_item_has_span(&item) ? item : row);
}

/* Marks are ordered by time, then row, then position. */
static ClgItem mark_beyond(const ClgTimeline *timeline, const ClgItem *from, int direction)
{
    ClgItem best = {0};
    for (ClgIndex row = 0; row < timeline->marks->tracks->len; row++) {
        const ClgTrack *track = timeline->marks->tracks->pdata[row];
        if (track == NULL)
            continue;
        ClgTime time = from->span.begin_ns;
        uint32_t position = row == from->row && from->kind != CLG_ITEM_FUNCTION
                                ? clg_track_find(track, from->index, time)
                                : CLG_NONE;
        bool is_passed = row < from->row ||
                         (row == from->row && from->kind == CLG_ITEM_FUNCTION && direction > 0);
        if (position != CLG_NONE)
            position += (uint32_t)direction;
        else
            position = clg_track_count_before(track, time + is_passed) - (direction < 0);
        if (position >= track->count)
            continue;
        ClgItem item = clg_item_in_track(CLG_RUN_FIRST, row, track, position);
        if (best.kind == CLG_ITEM_NONE ||
            (item.span.begin_ns < best.span.begin_ns) == (direction > 0))
            best = item;
    }
    return best;
}

void clg_timeline_step_mark(ClgTimeline *timeline, int direction)
{
    if (timeline->marks == NULL)
        return;
    ClgItem from = timeline->selection;
    if (!clg_item_has_span(&from) || from.run != CLG_RUN_FIRST)
        from = (ClgItem){.index = CLG_NONE, .span = timeline->view};
    ClgItem item = mark_beyond(timeline, &from, direction);
    if (item.kind == CLG_ITEM_NONE) {
        from = (ClgItem){.index = CLG_NONE, .span.begin_ns = direction > 0 ? -1 : CLG_MAX_TIME + 1};
        item = mark_beyond(timeline, &from, direction);
    }
    if (item.kind == CLG_ITEM_NONE)
        return;
    if ((double)clg_span_length(item.span) <
        2 * CLG_REACH_PIXELS * clg_timeline_ns_per_pixel(timeline))
        clg_timeline_fit(timeline, item.span, 8);
    clg_timeline_go_to(timeline, item);
}

static void show_instance(ClgTimeline *timeline, uint32_t instance)
{
    const ClgFinding *finding = timeline->finding;
    const ClgTrace *trace = clg_timeline_trace_of(timeline, finding);
    ClgIndex call = clg_trace_instance_call(trace, finding, instance);
    timeline->instance = instance;
    timeline->measured = (ClgSpan){0};
    ClgSpan span = clg_span_join(
        clg_trace_instance_span(trace, finding, instance),
        (ClgSpan){trace->model->calls[call].begin_ns, clg_call_end(trace->model, call)});
    ClgItem item = clg_timeline_find_call(timeline, CLG_RUN_FIRST, call);
    double scroll = timeline->scroll;
    clg_timeline_go_to(timeline, item);
    /* The queues show the loss, so a long way down to the call's lane is not worth it. */
    if (timeline->scroll > scroll && timeline->runs[CLG_RUN_FIRST].lanes->n_working_processes == 1)
        clg_timeline_scroll_to(timeline, scroll);
    /* Show the neighbours in a loop, but do not stray into start-up for a long instance. */
    ClgSpan active = clg_span_join(timeline->runs[CLG_RUN_FIRST].lanes->active, span);
    ClgTime extra = 2 * clg_span_length(span);
    clg_timeline_fit(
        timeline, clg_span_intersect((ClgSpan){span.begin_ns - extra, span.end_ns + extra}, active),
        0.02);
}

void clg_timeline_step_instance(ClgTimeline *timeline, int direction)
{
    uint32_t count = timeline->finding != NULL ? timeline->finding->count : 0;
    if (count > 0)
        show_instance(timeline, (timeline->instance + count + (uint32_t)direction) % count);
}

void clg_timeline_focus_finding(ClgTimeline *timeline, const ClgFinding *finding)
{
    timeline->finding = finding != NULL && finding->count > 0 ? finding : NULL;
    if (timeline->finding != NULL)
        show_instance(timeline, finding->typical);
}
