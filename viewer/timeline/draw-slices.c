/* Commands and calls. Slices too thin to tell apart become bars as high as their busy share. */
#include "viewer/timeline/draw-private.h"

#include "libtrace/model/describe.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_LABEL_PIXELS = 44,
    LEAST_DETAIL_PIXELS = 80,
    LEAST_BAR_PIXELS = 2,
    FAIR_PART = 6,
    LEAST_OUTLINE_PIXELS = 5
};

#define ESTIMATED_SLICE 0.16 /* how much of its ink fills it */
#define ESTIMATED_BAR 0.5

typedef struct {
    ClgPainter *painter;
    const ClgTrace *trace;
    const ClgTrack *track;
    ClgRunId run;
    ClgRect rect;
    double opacity;
    ClgInk chief_ink; /* the one with most time in view */
} Lane;

static char *describe_launch(const ClgShape *shape, const char *duration)
{
    GString *text = g_string_new(duration);
    g_autofree char *size = clg_describe_work_size(shape->dimensions, shape->global);
    if (size != NULL)
        g_string_append_printf(text, " · size %s", size);
    if (shape->bytes >= 0 || shape->local_bytes > 0) {
        g_autofree char *bytes =
            clg_describe_bytes(shape->bytes >= 0 ? (uint64_t)shape->bytes : shape->local_bytes);
        g_string_append_printf(text, " · %s%s", bytes, shape->bytes >= 0 ? "" : " local");
    }
    return g_string_free(text, FALSE);
}

static const char *without_prefix(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : text;
}

static void draw_label(const Lane *lane, const ClgPiece *piece, ClgRect rect, ClgColour colour)
{
    const ClgTrace *trace = lane->trace;
    ClgCanvas *canvas = lane->painter->canvas;
    ClgIndex id = clg_track_id(lane->track, piece->first);
    bool is_call = lane->track->source.kind == CLG_SPANS_CALLS;
    const char *name = is_call ? trace->function_of_site[trace->model->calls[id].site]
                               : clg_trace_command_name(trace, id)->label;
    if (is_call && clg_canvas_text_width(canvas, name, CLG_FONT_PLAIN) > rect.right - rect.left)
        name = without_prefix(without_prefix(name, "cl"), "Enqueue");
    rect.left = clg_canvas_text(canvas, rect, name, CLG_FONT_PLAIN, colour) + 8;
    if (rect.right - rect.left < LEAST_DETAIL_PIXELS)
        return;
    g_autofree char *length = clg_describe_duration(clg_span_length(piece->span));
    g_autofree char *duration =
        g_strconcat(clg_track_is_estimated(lane->track, piece->first) ? "~" : "", length, NULL);
    g_autofree char *place =
        is_call ? clg_trace_describe_site(trace, trace->model->calls[id].site) : NULL;
    bool never_returned = is_call && trace->model->calls[id].end_ns == CLG_NO_TIME;
    g_autofree char *detail =
        is_call ? g_strconcat(never_returned ? "has not returned" : duration, " · ", place, NULL)
                : describe_launch(clg_command_shape(trace->model, id), duration);
    bool fits = clg_canvas_text_width(canvas, detail, CLG_FONT_SMALL) <= rect.right - rect.left;
    clg_canvas_text(canvas, rect, fits ? detail : duration, CLG_FONT_SMALL,
                    clg_colour_faded(colour, 0.8));
}

/* Sides would fill a thin slice, so it has a paler middle between two thicker ends. */
void clg_painter_estimate(ClgPainter *painter, ClgRect rect, ClgColour colour)
{
    double opacity = (colour >> 24) / 255.0;
    bool has_sides = rect.right - rect.left >= LEAST_OUTLINE_PIXELS;
    double side = has_sides ? 1 : 0;
    double end = has_sides ? 1 : 3;
    ClgRect inside = {rect.left + side, rect.top + end, rect.right - side, rect.bottom - end};
    clg_canvas_box(painter->canvas, rect, colour);
    clg_canvas_box(painter->canvas, inside,
                   clg_colour_mix(colour, opacity * ESTIMATED_SLICE * (has_sides ? 1 : 2),
                                  painter->theme->background));
}

static ClgInk find_chief_ink(const ClgSums *sums)
{
    ClgInk chief = 0;
    for (ClgInk ink = 0; ink < CLG_N_INKS; ink++)
        chief = sums->ink_ns[ink] > sums->ink_ns[chief] ? ink : chief;
    return chief;
}

/* The sums tell, where they can, so that a crowded view need not look at the trace. */
static ClgInk ink_of_piece(const Lane *lane, const ClgPiece *piece)
{
    return clg_sums_total(&piece->sums) > 0 ? find_chief_ink(&piece->sums)
                                            : clg_track_ink(lane->track, piece->first);
}

static void draw_slice(const Lane *lane, const ClgPiece *piece, ClgRect rect)
{
    const ClgTheme *theme = lane->painter->theme;
    ClgColour colour = theme->inks[ink_of_piece(lane, piece)];
    if (rect.right - rect.left > 3)
        rect.right--;
    /* A slice thinner than its pixel is paler, so that it does not look like more than it is. */
    double pixels =
        (double)clg_span_length(piece->span) / clg_timeline_ns_per_pixel(lane->painter->timeline);
    bool is_estimated = pixels > 0 ? piece->sums.estimated_ns > 0
                                   : clg_track_is_estimated(lane->track, piece->first);
    if (is_estimated)
        clg_painter_estimate(lane->painter, rect, clg_colour_faded(colour, lane->opacity));
    else
        clg_canvas_box(lane->painter->canvas, rect,
                       clg_colour_faded(colour, lane->opacity * CLAMP(pixels, 0.6, 1)));
    ClgColour text = is_estimated ? theme->text : clg_colour_for_text_on(colour);
    rect.left = MAX(rect.left, lane->rect.left);
    rect.right = MIN(rect.right, lane->rect.right);
    if (rect.right - rect.left >= LEAST_LABEL_PIXELS)
        draw_label(lane, piece, clg_rect_between(rect, rect.left + 5, rect.right - 3),
                   lane->opacity < 1 ? theme->faint_text : text);
}

/* A bar has one colour. It keeps to the lane's chief one while that has a fair part of it, or bars
 * with about as much of two inks would flicker between them. */
static void draw_bar(const Lane *lane, const ClgPiece *piece, ClgRect rect)
{
    ClgTime total = clg_sums_total(&piece->sums);
    double share = (double)total / (double)MAX(1, clg_span_length(piece->span));
    const ClgTheme *theme = lane->painter->theme;
    ClgInk ink = piece->sums.ink_ns[lane->chief_ink] > total / FAIR_PART
                     ? lane->chief_ink
                     : ink_of_piece(lane, piece);
    double strength =
        1 - (1 - ESTIMATED_BAR) * (double)piece->sums.estimated_ns / (double)MAX(1, total);
    rect.top = rect.bottom - MAX(LEAST_BAR_PIXELS, rint((rect.bottom - rect.top) * share));
    clg_canvas_box(lane->painter->canvas, rect,
                   clg_colour_faded(clg_colour_mix(theme->inks[ink], strength, theme->background),
                                    lane->opacity));
}

void clg_draw_phases(ClgPainter *painter, ClgRect rect, ClgRunId run, const ClgCommand *command,
                     ClgColour colour)
{
    ClgTime submit = command->submit_ns != CLG_NO_TIME ? command->submit_ns : command->start_ns;
    ClgTime queued = command->queued_ns != CLG_NO_TIME ? command->queued_ns : submit;
    ClgRect all =
        clg_timeline_span_rect(painter->timeline, rect, (ClgSpan){queued, command->start_ns}, run);
    ClgRect late = clg_timeline_span_rect(painter->timeline, rect, (ClgSpan){submit, submit}, run);
    if (all.left >= rect.left)
        clg_canvas_box(painter->canvas,
                       (ClgRect){all.left, rect.bottom - 6, all.left + 1, rect.bottom + 1}, colour);
    clg_canvas_box(painter->canvas,
                   (ClgRect){MAX(all.left, rect.left), rect.bottom - 3, all.right, rect.bottom - 2},
                   colour);
    clg_canvas_box(
        painter->canvas,
        (ClgRect){MAX(late.left, rect.left), rect.bottom - 4, all.right, rect.bottom - 1}, colour);
}

/* Only the part after the command before it: the rest would hide behind that one. An estimate
 * has none, since no driver said when it was submitted. */
static void draw_phases_before(const Lane *lane, uint32_t position, ClgSpan idle)
{
    ClgPainter *painter = lane->painter;
    ClgRect rect = clg_timeline_span_rect(painter->timeline, lane->rect, idle, lane->run);
    if (rect.right - rect.left < CLG_CELL_PIXELS || clg_track_is_estimated(lane->track, position))
        return;
    const ClgModel *model = lane->trace->model;
    ClgColour colour = painter->theme->inks[clg_track_ink(lane->track, position)];
    clg_draw_phases(painter, rect, lane->run, &model->commands[clg_track_id(lane->track, position)],
                    clg_colour_faded(colour, lane->opacity));
}

static void draw_lane(const Lane *lane, bool with_phases)
{
    ClgPainter *painter = lane->painter;
    const ClgTimeline *timeline = painter->timeline;
    GArray *pieces = clg_painter_pieces(painter, lane->track, lane->run);
    for (unsigned i = 0; i < pieces->len; i++) {
        const ClgPiece *piece = &g_array_index(pieces, ClgPiece, i);
        ClgRect rect = clg_timeline_span_rect(timeline, lane->rect, piece->span, lane->run);
        if (with_phases)
            draw_phases_before(lane, piece->first,
                               (ClgSpan){piece->previous_end_ns, piece->span.begin_ns});
        if (piece->count == 1)
            draw_slice(lane, piece, rect);
        else
            draw_bar(lane, piece, rect);
        if (timeline->highlights[CLG_HIGHLIGHT_CRITICAL_PATH] && piece->sums.critical_ns > 0) {
            double share = (double)piece->sums.critical_ns / (double)clg_sums_total(&piece->sums);
            clg_canvas_box(painter->canvas,
                           (ClgRect){rect.left, rect.top - 3, rect.right, rect.top},
                           clg_colour_faded(painter->theme->highlights[CLG_HIGHLIGHT_CRITICAL_PATH],
                                            0.25 + 0.75 * share));
        }
    }
    ClgTime end = timeline->view.end_ns - timeline->runs[lane->run].shift_ns;
    uint32_t next = with_phases ? clg_track_count_before(lane->track, end) : lane->track->count;
    if (next < lane->track->count)
        draw_phases_before(lane, next,
                           (ClgSpan){next > 0 ? clg_track_span(lane->track, next - 1).end_ns : 0,
                                     clg_track_span(lane->track, next).begin_ns});
}

void clg_draw_track(ClgPainter *painter, const ClgRowPlace *place)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgLanes *lanes = timeline->runs[place->run].lanes;
    const ClgRow *row = clg_lanes_row(lanes, place->row);
    const ClgMarks *marks = place->run == CLG_RUN_FIRST ? timeline->marks : NULL;
    Lane lane = {painter,
                 lanes->trace,
                 row->track,
                 place->run,
                 clg_timeline_slice_rect(timeline, place),
                 .opacity = marks != NULL ? CLG_DIMMED : 1};
    ClgSums sums = clg_track_sum(
        row->track, clg_span_shift(timeline->view, -timeline->runs[place->run].shift_ns),
        (ClgTime)clg_timeline_ns_per_pixel(timeline));
    lane.chief_ink = find_chief_ink(&sums);
    draw_lane(&lane, row->kind == CLG_ROW_QUEUE && lanes->replay == NULL);
    if (marks != NULL) {
        lane.track = marks->tracks->pdata[place->row];
        lane.opacity = 1;
        draw_lane(&lane, false);
    }
}
