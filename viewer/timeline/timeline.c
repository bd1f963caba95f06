#include "viewer/timeline/timeline.h"

#include "viewer/timeline/flame.h"

#include <math.h>

enum { PROBE_PIXELS = 3, SHORTEST_VIEW_NS = 50, FARTHEST_X = 1000000 };

ClgTimeline *clg_timeline_new(void)
{
    ClgTimeline *timeline = g_new0(ClgTimeline, 1);
    timeline->places = g_array_new(FALSE, FALSE, sizeof(ClgRowPlace));
    timeline->bounds = timeline->view = (ClgSpan){0, SHORTEST_VIEW_NS};
    for (ClgHighlight i = 0; i < CLG_N_HIGHLIGHTS; i++)
        timeline->highlights[i] = i != CLG_HIGHLIGHT_CRITICAL_PATH;
    clg_timeline_resize(timeline, 1000, 600);
    return timeline;
}

static void clear_run(ClgTimeline *timeline, ClgRunId id)
{
    ClgRun *run = &timeline->runs[id];
    g_clear_pointer(&run->lanes, clg_lanes_unref);
    g_clear_pointer(&run->choices, g_free);
    g_clear_pointer(&run->place_of_row, g_free);
    if (timeline->selection.run == id)
        timeline->selection = (ClgItem){0};
    timeline->hover = (ClgItem){0};
}

void clg_timeline_free(ClgTimeline *timeline)
{
    clg_timeline_set_run(timeline, CLG_RUN_FIRST, NULL);
    g_array_unref(timeline->places);
    g_free(timeline);
}

void clg_timeline_set_run(ClgTimeline *timeline, ClgRunId id, ClgLanes *lanes)
{
    if (id == CLG_RUN_FIRST) {
        clg_timeline_set_marks(timeline, NULL);
        clear_run(timeline, CLG_RUN_WHAT_IF);
        clear_run(timeline, CLG_RUN_SECOND);
        timeline->finding = NULL;
        g_clear_pointer(&timeline->part, clg_trace_unref);
        timeline->measured = (ClgSpan){0};
        timeline->scroll = 0;
    }
    clear_run(timeline, id);
    ClgRun *run = &timeline->runs[id];
    if (lanes != NULL) {
        run->lanes = clg_lanes_ref(lanes);
        run->shift_ns =
            id != CLG_RUN_SECOND
                ? 0
                : timeline->runs[CLG_RUN_FIRST].lanes->active.begin_ns - lanes->active.begin_ns;
        run->choices = g_new(ClgRowChoice, lanes->rows->len);
        run->place_of_row = g_new(uint32_t, lanes->rows->len);
        for (ClgIndex row = 0; row < lanes->rows->len; row++)
            run->choices[row] = (ClgRowChoice){clg_lanes_row(lanes, row)->starts_collapsed,
                                               .is_hidden = clg_lanes_row(lanes, row)->is_empty};
    }
    timeline->bounds = (ClgSpan){0, SHORTEST_VIEW_NS};
    for (run = timeline->runs; run < timeline->runs + CLG_N_RUNS; run++) {
        if (run->lanes != NULL)
            timeline->bounds.end_ns =
                MAX(timeline->bounds.end_ns, run->lanes->trace->model->end_ns + run->shift_ns);
    }
    timeline->edition++;
    clg_timeline_lay_out(timeline);
    if (lanes != NULL)
        clg_timeline_fit_activity(timeline);
    else
        clg_timeline_set_view(timeline, timeline->view);
}

void clg_timeline_set_marks(ClgTimeline *timeline, ClgMarks *marks)
{
    clg_marks_free(timeline->marks);
    timeline->marks = marks;
    timeline->edition++;
}

ClgTrace *clg_timeline_trace_of(const ClgTimeline *timeline, const ClgFinding *finding)
{
    const ClgAnalysis *analysis = clg_timeline_part(timeline)->part->analysis;
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        if (analysis->ranking[i] == finding)
            return clg_timeline_part(timeline);
    }
    return timeline->runs[CLG_RUN_FIRST].lanes->trace;
}

void clg_timeline_set_part(ClgTimeline *timeline, ClgTrace *part)
{
    if (timeline->part != NULL &&
        clg_timeline_trace_of(timeline, timeline->finding) == timeline->part)
        timeline->finding = NULL;
    g_clear_pointer(&timeline->part, clg_trace_unref);
    timeline->part = part != NULL ? clg_trace_ref(part) : NULL;
}

ClgRect clg_timeline_bytes_rect(const ClgTimeline *timeline, const ClgRowPlace *place,
                                uint64_t least, uint64_t most)
{
    const ClgLanes *lanes = timeline->runs[place->run].lanes;
    uint64_t peak = clg_lanes_memory(lanes, clg_lanes_row(lanes, place->row)->process)->peak_bytes;
    ClgRect rect = clg_timeline_slice_rect(timeline, place);
    double per_byte = (rect.bottom - rect.top) / (double)peak;
    rect.top = rect.bottom - ceil((double)MIN(most, peak) * per_byte);
    rect.bottom -= ceil((double)MIN(least, peak) * per_byte);
    return rect;
}

ClgRect clg_timeline_span_rect(const ClgTimeline *timeline, ClgRect rect, ClgSpan span,
                               ClgRunId run)
{
    span = clg_span_shift(span, timeline->runs[run].shift_ns);
    rect.left = rint(clg_timeline_x(timeline, span.begin_ns));
    rect.right = MAX(rint(clg_timeline_x(timeline, span.end_ns)), rect.left + 1);
    return rect;
}

ClgRect clg_timeline_item_rect(const ClgTimeline *timeline, const ClgItem *item)
{
    const ClgRowPlace *place =
        clg_timeline_place(timeline, timeline->runs[item->run].place_of_row[item->row]);
    const ClgLanes *lanes = timeline->runs[item->run].lanes;
    const ClgRow *row = clg_lanes_row(lanes, item->row);
    bool is_shown = place->row == item->row;
    ClgRect rect = clg_timeline_slice_rect(timeline, place);
    if (is_shown && item->kind == CLG_ITEM_FUNCTION) {
        uint32_t n_levels = clg_timeline_count_levels(timeline, place);
        rect = clg_timeline_level_rect(
            timeline, place, clg_flame_level_of(lanes->trace, row, item->index, n_levels));
    } else if (is_shown && item->kind == CLG_ITEM_BUFFER) {
        const ClgMemoryLane *lane = clg_lanes_memory(lanes, row->process);
        ClgSpan seen = clg_span_intersect(
            item->span, clg_span_shift(timeline->view, -timeline->runs[item->run].shift_ns));
        const ClgModel *model = lanes->trace->model;
        uint64_t below = clg_memory_lane_below(lane, model, item->index,
                                               seen.begin_ns + clg_span_length(seen) / 2);
        rect = clg_timeline_bytes_rect(
            timeline, place, below, below + model->memories[lane->bands[item->index].memory].size);
    }
    return clg_timeline_span_rect(timeline, rect, item->span, item->run);
}

GArray *clg_timeline_probe_thread(const ClgTimeline *timeline, const ClgRowPlace *place,
                                  int n_margins)
{
    const ClgRun *run = &timeline->runs[place->run];
    ClgSpan view = clg_span_shift(timeline->view, -run->shift_ns);
    ClgTime margin = n_margins * clg_span_length(view);
    return clg_flame_probe(run->lanes->trace, clg_lanes_row(run->lanes, place->row)->subject,
                           (ClgSpan){view.begin_ns - margin, view.end_ns + margin},
                           (ClgTime)ceil(PROBE_PIXELS * clg_timeline_ns_per_pixel(timeline)));
}

double clg_timeline_ns_per_pixel(const ClgTimeline *timeline)
{
    return (double)clg_span_length(timeline->view) / (timeline->rows.right - timeline->rows.left);
}

double clg_timeline_x(const ClgTimeline *timeline, ClgTime time)
{
    double x = (double)(time - timeline->view.begin_ns) / clg_timeline_ns_per_pixel(timeline);
    return timeline->rows.left + CLAMP(x, -FARTHEST_X, FARTHEST_X);
}

ClgTime clg_timeline_time(const ClgTimeline *timeline, double x)
{
    return timeline->view.begin_ns +
           llround((x - timeline->rows.left) * clg_timeline_ns_per_pixel(timeline));
}

ClgTime clg_timeline_overview_time(const ClgTimeline *timeline, double x)
{
    double share =
        (x - timeline->overview.left) / (timeline->overview.right - timeline->overview.left);
    return llround(CLAMP(share, 0, 1) * (double)timeline->bounds.end_ns);
}

/* The view may reach a little past the bounds, so that the first and last slices stand clear. */
static ClgTime slack(const ClgTimeline *timeline)
{
    return timeline->bounds.end_ns / 50;
}

static ClgTime allowed_length(const ClgTimeline *timeline, double length)
{
    double most = (double)(timeline->bounds.end_ns + 2 * slack(timeline));
    return llround(CLAMP(length, SHORTEST_VIEW_NS, most));
}

void clg_timeline_set_view(ClgTimeline *timeline, ClgSpan view)
{
    ClgTime length = allowed_length(timeline, (double)clg_span_length(view));
    ClgTime begin = view.begin_ns + (clg_span_length(view) - length) / 2;
    begin = MAX(-slack(timeline), MIN(begin, timeline->bounds.end_ns + slack(timeline) - length));
    timeline->view = (ClgSpan){begin, begin + length};
}

void clg_timeline_fit(ClgTimeline *timeline, ClgSpan span, double margin)
{
    ClgTime extra = llround((double)clg_span_length(span) * margin);
    clg_timeline_set_view(timeline, (ClgSpan){span.begin_ns - extra, span.end_ns + extra});
}

void clg_timeline_fit_activity(ClgTimeline *timeline)
{
    const ClgLanes *first = timeline->runs[CLG_RUN_FIRST].lanes;
    const ClgRun *second = &timeline->runs[CLG_RUN_SECOND];
    ClgSpan all = first->opening;
    if (second->lanes != NULL)
        all = clg_span_join(first->active, clg_span_shift(second->lanes->active, second->shift_ns));
    clg_timeline_fit(timeline, all, 0.02);
}

void clg_timeline_zoom(ClgTimeline *timeline, double factor, double x)
{
    double share = (x - timeline->rows.left) / (timeline->rows.right - timeline->rows.left);
    ClgTime before = clg_span_length(timeline->view);
    ClgTime length = allowed_length(timeline, (double)before / factor);
    ClgTime begin =
        timeline->view.begin_ns + llround(CLAMP(share, 0, 1) * (double)(before - length));
    clg_timeline_set_view(timeline, (ClgSpan){begin, begin + length});
}

void clg_timeline_pan(ClgTimeline *timeline, double pixels)
{
    ClgTime by_ns = llround(pixels * clg_timeline_ns_per_pixel(timeline));
    clg_timeline_set_view(timeline, clg_span_shift(timeline->view, by_ns));
}

void clg_timeline_centre(ClgTimeline *timeline, ClgTime time)
{
    ClgTime middle = timeline->view.begin_ns + clg_span_length(timeline->view) / 2;
    clg_timeline_set_view(timeline, clg_span_shift(timeline->view, time - middle));
}
