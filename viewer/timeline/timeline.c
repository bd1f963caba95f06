#include "viewer/timeline/timeline.h"

#include "viewer/timeline/flame.h"

#include <math.h>

enum {
    NAMES_WIDTH = 230,
    OVERVIEW_HEIGHT = 40,
    RULER_HEIGHT = 24,
    LEGEND_HEIGHT = 48,
    HEADING_HEIGHT = 32,
    LOSS_STRIP_HEIGHT = 14,
    LEVEL_HEIGHT = 18,
    FEWEST_LEVELS = 3,
    PROBE_PIXELS = 3,
    SHORTEST_VIEW_NS = 50,
    FARTHEST_X = 1000000,
};

/* Lanes grow up to this much to use a tall window. */
#define MOST_STRETCH 3.0
#define ROOMY_STRETCH 2.0

static double row_height(const ClgRow *row, bool collapsed, double stretch)
{
    switch (row->kind) {
    case CLG_ROW_FINDING:
        return 44;
    case CLG_ROW_QUEUE:
        return floor(28 * stretch);
    case CLG_ROW_CALLS:
        return floor(24 * (1 + stretch) / 2);
    case CLG_ROW_CPU:
        return floor(row->level > 0 ? 16 : 12 * (1 + stretch));
    case CLG_ROW_STEPS:
        return floor(26 * (1 + stretch) / 2);
    case CLG_ROW_RANGES:
    case CLG_ROW_STATE:
        return LEVEL_HEIGHT + 1;
    case CLG_ROW_FUNCTIONS:
        return 1 + LEVEL_HEIGHT * MIN(row->past_depth - row->first_depth,
                                      floor(FEWEST_LEVELS * stretch * stretch));
    case CLG_ROW_MEMORY:
        return floor(30 * stretch);
    case CLG_ROW_OTHER_THREADS:
        return 22;
    default:
        return floor(collapsed ? 26 * stretch : 26);
    }
}

static bool shows_several_runs(const ClgTimeline *timeline)
{
    return timeline->runs[CLG_RUN_WHAT_IF].lanes != NULL ||
           timeline->runs[CLG_RUN_SECOND].lanes != NULL;
}

static double total_height(const ClgTimeline *timeline, double stretch, GArray *places)
{
    double top = 0;
    for (unsigned i = 0; i < timeline->places->len; i++) {
        ClgRowPlace place = *clg_timeline_place(timeline, i);
        const ClgRun *run = &timeline->runs[place.run];
        place.top = top;
        place.height = place.row == CLG_NONE ? HEADING_HEIGHT
                                             : row_height(clg_lanes_row(run->lanes, place.row),
                                                          run->collapsed[place.row], stretch);
        top += place.height;
        if (places != NULL)
            g_array_index(places, ClgRowPlace, i) = place;
    }
    return top;
}

/* Runs that are compared must fit on one screen. */
static bool gives_way(const ClgTimeline *timeline, const ClgRow *row)
{
    return shows_several_runs(timeline) &&
           (row->kind == CLG_ROW_FUNCTIONS || row->kind == CLG_ROW_STATE ||
            row->kind == CLG_ROW_MEMORY);
}

static void list_places(ClgTimeline *timeline, ClgRunId id)
{
    ClgRun *run = &timeline->runs[id];
    if (shows_several_runs(timeline))
        g_array_append_val(timeline->places, ((ClgRowPlace){.run = id, .row = CLG_NONE}));
    for (ClgIndex row = 0; row < run->lanes->rows->len; row++) {
        ClgIndex parent = clg_lanes_row(run->lanes, row)->parent;
        if (parent != CLG_NONE &&
            (run->collapsed[parent] ||
             clg_timeline_place(timeline, run->place_of_row[parent])->row != parent)) {
            run->place_of_row[row] = run->place_of_row[parent];
            continue;
        }
        if (gives_way(timeline, clg_lanes_row(run->lanes, row))) {
            run->place_of_row[row] = timeline->places->len - 1;
            continue;
        }
        run->place_of_row[row] = timeline->places->len;
        g_array_append_val(timeline->places, ((ClgRowPlace){.run = id, .row = row}));
    }
}

static void lay_out(ClgTimeline *timeline)
{
    double width = timeline->width;
    double left = floor(MIN(NAMES_WIDTH, width / 3));
    timeline->overview = (ClgRect){left, 0, width, OVERVIEW_HEIGHT};
    timeline->ruler = (ClgRect){left, OVERVIEW_HEIGHT, width, OVERVIEW_HEIGHT + RULER_HEIGHT};
    double bottom = MAX(timeline->ruler.bottom, timeline->height - LEGEND_HEIGHT);
    timeline->rows = (ClgRect){left, timeline->ruler.bottom, width, bottom};
    timeline->legend = (ClgRect){0, bottom, width, bottom + LEGEND_HEIGHT};

    g_array_set_size(timeline->places, 0);
    for (ClgRunId id = 0; id < CLG_N_RUNS; id++) {
        if (timeline->runs[id].lanes != NULL)
            list_places(timeline, id);
    }
    double stretch = MOST_STRETCH;
    while (stretch > 1 && total_height(timeline, stretch, NULL) > bottom - timeline->rows.top)
        stretch -= 0.125;
    timeline->content_height = total_height(timeline, stretch, timeline->places);
    clg_timeline_scroll_to(timeline, timeline->scroll);
}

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
    g_clear_pointer(&run->collapsed, g_free);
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
        run->collapsed = g_new(bool, lanes->rows->len);
        run->place_of_row = g_new(uint32_t, lanes->rows->len);
        for (ClgIndex row = 0; row < lanes->rows->len; row++)
            run->collapsed[row] = clg_lanes_row(lanes, row)->starts_collapsed;
    }
    timeline->bounds = (ClgSpan){0, SHORTEST_VIEW_NS};
    for (run = timeline->runs; run < timeline->runs + CLG_N_RUNS; run++) {
        if (run->lanes != NULL)
            timeline->bounds.end_ns =
                MAX(timeline->bounds.end_ns, run->lanes->trace->model->end_ns + run->shift_ns);
    }
    timeline->edition++;
    lay_out(timeline);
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

void clg_timeline_resize(ClgTimeline *timeline, double width, double height)
{
    timeline->width = MAX(width, 3);
    timeline->height = height;
    lay_out(timeline);
}

double clg_timeline_natural_height(const ClgTimeline *timeline)
{
    double roomy = total_height(timeline, 1.5, NULL);
    return timeline->rows.top + LEGEND_HEIGHT +
           (roomy < 800 ? roomy : total_height(timeline, 1, NULL));
}

double clg_timeline_useful_height(const ClgTimeline *timeline)
{
    return timeline->rows.top + LEGEND_HEIGHT + total_height(timeline, ROOMY_STRETCH, NULL);
}

void clg_timeline_set_collapsed(ClgTimeline *timeline, ClgRunId run, ClgIndex row, bool collapsed)
{
    if (clg_row_is_group(clg_lanes_row(timeline->runs[run].lanes, row)))
        timeline->runs[run].collapsed[row] = collapsed;
    lay_out(timeline);
}

void clg_timeline_set_all_collapsed(ClgTimeline *timeline, bool collapsed)
{
    for (ClgRun *run = timeline->runs; run < timeline->runs + CLG_N_RUNS; run++) {
        for (ClgIndex row = 0; run->lanes != NULL && row < run->lanes->rows->len; row++) {
            if (clg_lanes_row(run->lanes, row)->kind == CLG_ROW_PROCESS)
                run->collapsed[row] = collapsed;
        }
    }
    lay_out(timeline);
}

void clg_timeline_scroll_to(ClgTimeline *timeline, double scroll)
{
    double most = timeline->content_height - (timeline->rows.bottom - timeline->rows.top);
    timeline->scroll = round(MAX(0, MIN(scroll, most)));
}

void clg_timeline_reveal_row(ClgTimeline *timeline, ClgRunId id, ClgIndex row)
{
    ClgRun *run = &timeline->runs[id];
    for (ClgIndex group = row; (group = clg_lanes_row(run->lanes, group)->parent) != CLG_NONE;)
        run->collapsed[group] = false;
    lay_out(timeline);
    const ClgRowPlace *place = clg_timeline_place(timeline, run->place_of_row[row]);
    double least = place->top + place->height - (timeline->rows.bottom - timeline->rows.top);
    clg_timeline_scroll_to(timeline, MIN(place->top, MAX(timeline->scroll, least)));
}

void clg_timeline_reveal_run(ClgTimeline *timeline, ClgRunId run)
{
    double top = clg_timeline_place(timeline, timeline->runs[run].place_of_row[0])->top;
    clg_timeline_scroll_to(timeline, top - (timeline->rows.bottom - timeline->rows.top) / 2);
}

uint32_t clg_timeline_place_at(const ClgTimeline *timeline, double y)
{
    uint32_t first = 0;
    for (uint32_t past = timeline->places->len; first < past;) {
        uint32_t middle = first + (past - first) / 2;
        if (clg_timeline_place_rect(timeline, clg_timeline_place(timeline, middle)).bottom <= y)
            first = middle + 1;
        else
            past = middle;
    }
    return first;
}

ClgRect clg_timeline_place_rect(const ClgTimeline *timeline, const ClgRowPlace *place)
{
    double top = timeline->rows.top + place->top - timeline->scroll;
    return (ClgRect){timeline->rows.left, top, timeline->rows.right, top + place->height};
}

ClgRect clg_timeline_slice_rect(const ClgTimeline *timeline, const ClgRowPlace *place)
{
    ClgRect rect = clg_timeline_place_rect(timeline, place);
    const ClgRow *row = clg_lanes_row(timeline->runs[place->run].lanes, place->row);
    if (row->kind >= CLG_ROW_RANGES && row->kind <= CLG_ROW_STATE) {
        rect.top++;
        rect.bottom--;
        return rect;
    }
    rect.top += row->kind == CLG_ROW_CPU ? 2 : 4;
    rect.bottom -= row->kind == CLG_ROW_CALLS ? 1 : 4;
    if (row->kind == CLG_ROW_FINDING)
        rect.top = rect.bottom - LOSS_STRIP_HEIGHT;
    return rect;
}

uint32_t clg_timeline_count_levels(const ClgTimeline *timeline, const ClgRowPlace *place)
{
    const ClgRow *row = clg_lanes_row(timeline->runs[place->run].lanes, place->row);
    return row->kind == CLG_ROW_FUNCTIONS ? (uint32_t)place->height / LEVEL_HEIGHT : 1;
}

ClgRect clg_timeline_level_rect(const ClgTimeline *timeline, const ClgRowPlace *place,
                                uint32_t level)
{
    ClgRect rect = clg_timeline_slice_rect(timeline, place);
    rect.top += level * LEVEL_HEIGHT;
    rect.bottom = rect.top + LEVEL_HEIGHT - 1;
    return rect;
}

ClgRect clg_timeline_bytes_rect(const ClgTimeline *timeline, const ClgRowPlace *place,
                                uint64_t least, uint64_t most)
{
    const ClgLanes *lanes = timeline->runs[place->run].lanes;
    uint64_t peak = lanes->processes[clg_lanes_row(lanes, place->row)->process].memory.peak_bytes;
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
        const ClgMemoryLane *lane = &lanes->processes[row->process].memory;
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
    ClgSpan all = timeline->runs[CLG_RUN_FIRST].lanes->active;
    const ClgRun *second = &timeline->runs[CLG_RUN_SECOND];
    if (second->lanes != NULL)
        all = clg_span_join(all, clg_span_shift(second->lanes->active, second->shift_ns));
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
