/* Steps, ranges, functions, states and memory; and the time that was not recorded. */
#include "viewer/timeline/draw-private.h"

#include "libtrace/model/describe.h"
#include "viewer/timeline/flame.h"

#include <math.h>

enum { LEAST_LABEL_PIXELS = 34, LABEL_HEIGHT = 15, MEMORY_COLUMN_PIXELS = 2 };

static const ClgLanes *lanes_of(const ClgPainter *painter, const ClgRowPlace *place)
{
    return painter->timeline->runs[place->run].lanes;
}

static const ClgMarks *marks_of(const ClgPainter *painter, const ClgRowPlace *place)
{
    return place->run == CLG_RUN_FIRST ? painter->timeline->marks : NULL;
}

/* Returns where a label may go, which has no width if there is no room for one. */
static ClgRect draw_box(ClgPainter *painter, ClgRect rect, ClgColour colour)
{
    if (rect.right - rect.left > 3)
        rect.right--;
    clg_canvas_box(painter->canvas, rect, colour);
    rect.left = MAX(rect.left, painter->timeline->rows.left) + 4;
    rect.right = MIN(rect.right, painter->timeline->rows.right) - 2;
    return rect.right - rect.left >= LEAST_LABEL_PIXELS - 6 ? rect : (ClgRect){0};
}

/* The length follows where all of it fits. */
static void draw_label(ClgPainter *painter, ClgRect rect, const char *text, ClgTime length_ns,
                       ClgColour colour)
{
    rect.left = clg_canvas_text(painter->canvas, rect, text, CLG_FONT_SMALL, colour) + CLG_PADDING;
    if (length_ns == 0 || rect.right - rect.left < LEAST_LABEL_PIXELS)
        return;
    g_autofree char *length = clg_describe_duration(length_ns);
    if (clg_canvas_text_width(painter->canvas, length, CLG_FONT_SMALL) <= rect.right - rect.left)
        clg_canvas_text(painter->canvas, rect, length, CLG_FONT_SMALL,
                        clg_colour_faded(colour, 0.7));
}

/* A step is a bar as high as it is long, and merged ones have their mean. The slowest step fills
 * the lane, unless that would flatten the usual ones. */
static void draw_step_track(ClgPainter *painter, const ClgRowPlace *place, const ClgTrack *track,
                            bool are_slow)
{
    const ClgLoop *loop = lanes_of(painter, place)->loop;
    ClgTime usual_ns = MAX(1, loop->median_ns);
    double full_ns = CLAMP((double)clg_span_length(loop->slowest_span), 1.5 * (double)usual_ns,
                           4 * (double)usual_ns);
    ClgRect row = clg_timeline_slice_rect(painter->timeline, place);
    GArray *pieces = clg_painter_pieces(painter, track, place->run);
    for (guint i = 0; i < pieces->len; i++) {
        const ClgPiece *piece = &g_array_index(pieces, ClgPiece, i);
        ClgIndex step = clg_track_id(track, piece->first);
        ClgRect rect = clg_timeline_span_rect(painter->timeline, row, piece->span, place->run);
        /* Slow steps among many others already raise their mean. */
        if (are_slow && (piece->count > 1 || rect.right - rect.left < CLG_CELL_PIXELS))
            continue;
        double mean_ns = (double)piece->sums.ink_ns[0] / piece->count;
        rect.top = rect.bottom - MAX(1, rint((row.bottom - row.top) * MIN(1, mean_ns / full_ns)));
        ClgColour colour = are_slow ? painter->theme->slow_step : painter->theme->step;
        if (piece->count > 1) {
            clg_canvas_box(painter->canvas, rect, colour);
            continue;
        }
        rect = draw_box(painter, rect, colour);
        if (rect.right == 0 || (!are_slow && clg_step_is_slow(loop, step)))
            continue;
        g_autofree char *label =
            g_strdup_printf(rect.right - rect.left < 3 * LEAST_LABEL_PIXELS ? "%u"
                            : are_slow                                      ? "slow step %u"
                                                                            : "step %u",
                            step + 1);
        draw_label(painter, (ClgRect){rect.left, row.bottom - LABEL_HEIGHT, rect.right, row.bottom},
                   label, clg_span_length(piece->span), painter->theme->text);
    }
}

void clg_draw_steps(ClgPainter *painter, const ClgRowPlace *place)
{
    const ClgLanes *lanes = lanes_of(painter, place);
    draw_step_track(painter, place, clg_lanes_row(lanes, place->row)->track, false);
    draw_step_track(painter, place, lanes->trace->overview->slow_steps, true);
}

static void draw_range_track(ClgPainter *painter, const ClgRowPlace *place, const ClgTrack *track,
                             double opacity)
{
    const ClgModel *model = lanes_of(painter, place)->trace->model;
    ClgRect row = clg_timeline_slice_rect(painter->timeline, place);
    GArray *pieces = clg_painter_pieces(painter, track, place->run);
    for (guint i = 0; i < pieces->len; i++) {
        const ClgPiece *piece = &g_array_index(pieces, ClgPiece, i);
        const ClgNamedRange *range = &model->ranges[clg_track_id(track, piece->first)];
        ClgColour colour = piece->count == 1 && range->kind == CLG_RANGE_MARK
                               ? painter->theme->text
                               : painter->theme->range;
        ClgRect rect = draw_box(
            painter, clg_timeline_span_rect(painter->timeline, row, piece->span, place->run),
            clg_colour_faded(colour, opacity));
        g_autofree char *name = rect.right > 0 ? clg_describe_printable(range->name) : NULL;
        if (name != NULL)
            draw_label(painter, rect, name, clg_span_length(piece->span),
                       opacity < 1 ? painter->theme->faint_text : painter->theme->text);
    }
}

void clg_draw_ranges(ClgPainter *painter, const ClgRowPlace *place)
{
    const ClgMarks *marks = marks_of(painter, place);
    draw_range_track(painter, place, clg_lanes_row(lanes_of(painter, place), place->row)->track,
                     marks != NULL ? CLG_DIMMED : 1);
    if (marks != NULL)
        draw_range_track(painter, place, marks->tracks->pdata[place->row], 1);
}

static void draw_host_slice(ClgPainter *painter, const ClgRowPlace *place, ClgRect rect,
                            const ClgHostSlice *slice)
{
    const ClgLanes *lanes = lanes_of(painter, place);
    const ClgTheme *theme = painter->theme;
    const ClgMarks *marks = marks_of(painter, place);
    bool is_state = clg_lanes_row(lanes, place->row)->kind == CLG_ROW_STATE;
    const char *label =
        is_state ? clg_doing_words(slice->doing) : lanes->trace->label_of_function[slice->function];
    ClgColour colour =
        is_state ? theme->states[slice->doing] : clg_colour_of_function(theme, label);
    if (marks != NULL && !is_state && marks->functions[slice->function])
        colour = theme->accent;
    else if (marks != NULL)
        colour = clg_colour_mix(colour, 2 * CLG_DIMMED, theme->background);
    rect = draw_box(
        painter, clg_timeline_span_rect(painter->timeline, rect, slice->span, place->run), colour);
    if (rect.right > 0)
        draw_label(painter, rect, label, 0, clg_colour_for_text_on(colour));
}

void clg_draw_thread(ClgPainter *painter, const ClgRowPlace *place)
{
    const ClgLanes *lanes = lanes_of(painter, place);
    g_autoptr(GArray) probed = clg_timeline_probe_thread(painter->timeline, place, 0);
    uint32_t n_levels = clg_timeline_count_levels(painter->timeline, place);
    for (uint32_t level = 0; level < n_levels; level++) {
        ClgRect rect = clg_timeline_level_rect(painter->timeline, place, level);
        g_autoptr(GArray) slices = clg_flame_level(lanes->trace, clg_lanes_row(lanes, place->row),
                                                   probed, level, n_levels);
        double pixel_ns = clg_timeline_ns_per_pixel(painter->timeline);
        for (guint i = 0; i < slices->len; i++) {
            const ClgHostSlice *slice = &g_array_index(slices, ClgHostSlice, i);
            if ((double)clg_span_length(slice->span) >= pixel_ns / 4)
                draw_host_slice(painter, place, rect, slice);
        }
    }
}

/* It moves up or down wherever a band under it begins or ends. */
static void draw_band(ClgPainter *painter, const ClgRowPlace *place, const ClgMemoryLane *lane,
                      uint32_t index)
{
    const ClgModel *model = lanes_of(painter, place)->trace->model;
    const ClgBand *band = &lane->bands[index];
    uint64_t size = model->memories[band->memory].size;
    for (ClgSpan part = band->life; part.begin_ns < band->life.end_ns;
         part = (ClgSpan){part.end_ns, band->life.end_ns}) {
        for (const ClgBand *under = lane->bands; under < band; under++) {
            ClgTime next =
                under->life.begin_ns > part.begin_ns ? under->life.begin_ns : under->life.end_ns;
            part.end_ns = next > part.begin_ns ? MIN(part.end_ns, next) : part.end_ns;
        }
        uint64_t below = clg_memory_lane_below(lane, model, index, part.begin_ns);
        ClgRect rect = clg_timeline_bytes_rect(painter->timeline, place, below, below + size);
        rect = draw_box(painter, clg_timeline_span_rect(painter->timeline, rect, part, place->run),
                        painter->theme->memory[1 + index % 2]);
        if (rect.bottom - rect.top < 14)
            continue;
        g_autofree char *bytes = clg_describe_bytes(size);
        g_autofree char *label = g_strdup_printf("buffer %u, %s", band->memory + 1, bytes);
        draw_label(painter, rect, label, 0, painter->theme->text);
    }
}

void clg_draw_memory(ClgPainter *painter, const ClgRowPlace *place)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgLanes *lanes = lanes_of(painter, place);
    ClgIndex process = clg_lanes_row(lanes, place->row)->process;
    const ClgMemoryLane *lane = clg_lanes_memory(lanes, process);
    ClgTime shift = timeline->runs[place->run].shift_ns;
    for (int x = (int)timeline->rows.left; x < timeline->rows.right; x += MEMORY_COLUMN_PIXELS) {
        ClgSpan span = {clg_timeline_time(timeline, x) - shift,
                        clg_timeline_time(timeline, x + MEMORY_COLUMN_PIXELS) - shift};
        if (span.begin_ns > lanes->trace->model->processes[process].end_ns)
            break;
        ClgRect bar = clg_timeline_bytes_rect(timeline, place, 0, clg_memory_lane_held(lane, span));
        clg_canvas_box(painter->canvas, clg_rect_between(bar, x, x + MEMORY_COLUMN_PIXELS),
                       painter->theme->memory[0]);
    }
    for (uint32_t i = 0; i < lane->n_bands; i++)
        draw_band(painter, place, lane, i);
}

void clg_draw_pauses(ClgPainter *painter, const ClgRowPlace *place)
{
    const ClgLanes *lanes = lanes_of(painter, place);
    const ClgModel *model = lanes->trace->model;
    const ClgRow *row = clg_lanes_row(lanes, place->row);
    ClgRect area = clg_timeline_place_rect(painter->timeline, place);
    for (const ClgStop *stop = model->stops; stop < model->stops + model->n_stops; stop++) {
        if (stop->process != row->process || !stop->is_pause || lanes->replay != NULL)
            continue;
        ClgRect rect = clg_timeline_span_rect(painter->timeline, area,
                                              (ClgSpan){stop->begin_ns, stop->end_ns}, place->run);
        clg_canvas_box(painter->canvas, rect, painter->theme->line);
        if (row->kind == CLG_ROW_QUEUE || row->kind == CLG_ROW_CALLS)
            clg_painter_plate(painter, rect, "not recorded", painter->theme->faint_text,
                              painter->theme->line);
    }
}
