/* Each kind of row. */
#include "viewer/timeline/draw-private.h"

#include "libtrace/model/describe.h"

#include <math.h>
#include <string.h>

enum { SHARE_COLUMN_PIXELS = 4, LEAST_GAP_LABEL_PIXELS = 70 };

/* Thin losses hang from the top, or from the loss above, as deep as the share of time they lose. */
static void draw_thin_loss(const ClgDrawnRow *row, ClgRect rect, double share,
                           ClgHighlight highlight)
{
    ClgPainter *painter = row->painter;
    int left = (int)MAX(rect.left, 0);
    int right = (int)MIN(rect.right, painter->hanging->len);
    if (left >= right)
        return;
    uint8_t *hanging = painter->hanging->data;
    double depth = MAX(hanging[left] > 0 ? 0 : 2, rint(share * (rect.bottom - rect.top)));
    rect.top += hanging[left];
    rect.bottom = MIN(rect.bottom, rect.top + depth);
    memset(hanging + left, (int)(rect.bottom - row->slices.top), (size_t)(right - left));
    clg_painter_tint(painter, rect, highlight);
}

enum { THIN = 1, WIDE = 2 };

static void draw_loss(const ClgDrawnRow *row, const ClgTrack *track, ClgSpan limit, unsigned widths)
{
    ClgPainter *painter = row->painter;
    ClgHighlight highlight = (ClgHighlight)track->source.finding->family;
    if (!painter->timeline->highlights[highlight])
        return;
    ClgColour colour = painter->theme->highlights[highlight];

    GArray *pieces = clg_painter_pieces(painter, track, row->run);
    for (unsigned i = 0; i < pieces->len; i++) {
        const ClgPiece *piece = &g_array_index(pieces, ClgPiece, i);
        ClgSpan span = clg_span_intersect(piece->span, limit);
        if (clg_span_length(span) == 0)
            continue;
        ClgRect rect = clg_timeline_span_rect(painter->timeline, row->slices, span, row->run);
        bool is_wide = piece->count == 1 && rect.right - rect.left >= CLG_HATCH_PIXELS;
        if (!(widths & (is_wide ? WIDE : THIN)))
            continue;
        if (is_wide) {
            clg_painter_highlight(painter, rect, highlight);
            /* The line still shows where commands hide the hatching. */
            clg_canvas_box(painter->canvas,
                           (ClgRect){rect.left, rect.bottom, rect.right, rect.bottom + 2}, colour);
            continue;
        }
        double share = (double)piece->sums.ink_ns[0] / (double)clg_span_length(piece->span);
        draw_thin_loss(row, rect, share, highlight);
    }
}

static void draw_gaps(const ClgDrawnRow *row, GArray *pieces)
{
    for (unsigned next = 0; next < pieces->len;)
        clg_painter_tint(
            row->painter,
            clg_painter_join_pieces(row->painter, pieces, &next, row->slices, row->run),
            CLG_HIGHLIGHT_GAPS);
    for (unsigned i = 0; i < pieces->len; i++) {
        const ClgPiece *piece = &g_array_index(pieces, ClgPiece, i);
        ClgRect rect =
            clg_timeline_span_rect(row->painter->timeline, row->slices, piece->span, row->run);
        if (piece->count == 1 && rect.right - rect.left >= CLG_HATCH_PIXELS)
            clg_painter_highlight(row->painter, rect, CLG_HIGHLIGHT_GAPS);
    }
}

static void label_gaps(const ClgDrawnRow *row, const ClgTrack *gaps, GArray *pieces)
{
    ClgPainter *painter = row->painter;
    for (unsigned i = 0; i < pieces->len; i++) {
        const ClgPiece *piece = &g_array_index(pieces, ClgPiece, i);
        ClgRect rect =
            clg_timeline_span_rect(painter->timeline, row->slices, piece->span, row->run);
        if (rect.right - rect.left < LEAST_GAP_LABEL_PIXELS)
            continue;
        const ClgGap *gap = &gaps->source.gaps[piece->first];
        g_autofree char *length = clg_describe_duration(clg_span_length(piece->span));
        g_autofree char *duration = g_strconcat(
            clg_lanes_count_estimated(row->lanes, row->row) > 0 ? "~" : "", length, NULL);
        g_autofree char *text = g_strdup_printf("%s: %s", duration, clg_gap_words(gap));
        g_autofree char *brief = gap->cause == CLG_CAUSE_HOST_COMPUTING
                                     ? g_strconcat("host ", clg_doing_words(gap->detail), NULL)
                                 : gap->detail == CLG_DOING_BUILDING
                                     ? g_strdup("compiling")
                                     : g_strdelimit(g_strdup(clg_cause_name(gap->cause)), "-", ' ');
        ClgColour plate = clg_colour_faded(painter->theme->background, 0.9);
        if (!clg_painter_plate(painter, rect, text, painter->theme->text, plate) &&
            !clg_painter_plate(painter, rect, brief, painter->theme->text, plate))
            clg_painter_plate(painter, rect, duration, painter->theme->text, plate);
        clg_canvas_box(painter->canvas, clg_rect_between(rect, rect.left, rect.left + 1),
                       clg_colour_faded(painter->theme->highlights[CLG_HIGHLIGHT_GAPS], 0.6));
    }
}

static uint32_t count_commands_below(const ClgFinding *finding, ClgIndex command)
{
    uint32_t first = 0;
    for (uint32_t past = finding->n_commands; first < past;) {
        uint32_t middle = first + (past - first) / 2;
        if (finding->commands[middle] < command)
            first = middle + 1;
        else
            past = middle;
    }
    return first;
}

/* Where its own queue keeps commands apart, they cover the lost time. So they get a frame. */
static void frame_commands(const ClgDrawnRow *row, const ClgFinding *finding)
{
    ClgPainter *painter = row->painter;
    if (!painter->timeline->highlights[CLG_HIGHLIGHT_SERIALIZATION])
        return;
    ClgColour colour = painter->theme->highlights[CLG_HIGHLIGHT_SERIALIZATION];
    GArray *pieces = clg_painter_pieces(painter, row->row->track, row->run);
    for (unsigned i = 0; i < pieces->len; i++) {
        const ClgPiece *piece = &g_array_index(pieces, ClgPiece, i);
        ClgIndex first = clg_track_id(row->row->track, piece->first);
        ClgIndex last = clg_track_id(row->row->track, piece->first + piece->count - 1);
        uint32_t at = count_commands_below(finding, first);
        if (at == finding->n_commands || finding->commands[at] > last)
            continue;
        ClgRect rect =
            clg_timeline_span_rect(painter->timeline, row->slices, piece->span, row->run);
        ClgRect band = rect;
        band.bottom = band.top + MAX(3, floor((rect.bottom - rect.top) / 4));
        if (piece->count > 1 || rect.right - rect.left < CLG_HATCH_PIXELS) {
            clg_canvas_box(painter->canvas, band, colour);
            continue;
        }
        clg_painter_highlight(painter, band, CLG_HIGHLIGHT_SERIALIZATION);
        clg_canvas_outline(painter->canvas,
                           (ClgRect){rect.left + 2, rect.top + 2, rect.right - 3, rect.bottom - 2},
                           2, colour);
    }
}

static void draw_queue(const ClgDrawnRow *row, const ClgRowPlace *place)
{
    ClgPainter *painter = row->painter;
    const ClgQueueLosses *queue = &row->lanes->losses->of_queue[row->row->subject];
    const ClgTrack *all_gaps = clg_lanes_gaps(row->lanes, row->row->subject);
    GArray *gaps = NULL;
    if (all_gaps != NULL && row->row->level == 0 &&
        painter->timeline->highlights[CLG_HIGHLIGHT_GAPS]) {
        gaps = clg_painter_pieces(painter, all_gaps, row->run);
        draw_gaps(row, gaps);
    }
    /* Where several findings claim one moment, the first in the ranking shows: its thin pieces hang
     * first, and its wide ones are drawn last. */
    guint count = row->row->level == 0 ? queue->n_losses : 0;
    for (guint i = 0; i < 2 * count; i++) {
        const ClgQueueLoss *loss = &queue->losses[i < count ? i : 2 * count - 1 - i];
        if (loss->track->source.finding->family != CLG_FAMILY_NEEDLESS)
            draw_loss(row, loss->track, loss->span, i < count ? THIN : WIDE);
    }
    clg_draw_track(painter, place);
    /* Here the commands themselves are the loss. */
    for (unsigned i = queue->n_losses; row->row->level == 0 && i-- > 0;) {
        const ClgQueueLoss *loss = &queue->losses[i];
        ClgDrawnRow top = *row;
        top.slices.bottom = top.slices.top + floor((top.slices.bottom - top.slices.top) / 4);
        if (loss->track->source.finding->family == CLG_FAMILY_NEEDLESS)
            draw_loss(&top, loss->track, loss->span, THIN | WIDE);
        else if (strcmp(loss->track->source.finding->rule, "serialized-by-queue") == 0)
            frame_commands(row, loss->track->source.finding);
    }
    if (gaps != NULL)
        label_gaps(row, all_gaps, gaps);
    if (row->row->remark != NULL) {
        double width = clg_canvas_text_width(painter->canvas, row->row->remark, CLG_FONT_SMALL);
        ClgRect rect = clg_rect_between(row->slices, row->slices.left,
                                        row->slices.left + width + 4 * CLG_PADDING);
        clg_painter_plate(painter, rect, row->row->remark, painter->theme->faint_text,
                          painter->theme->group);
    }
}

static void draw_shares(const ClgDrawnRow *row, ClgColour colour)
{
    const ClgTimeline *timeline = row->painter->timeline;
    ClgTime shift = timeline->runs[row->run].shift_ns;
    ClgRect bar = clg_rect_between(row->slices, row->slices.left, row->slices.left);
    ClgTime begin = row->view.begin_ns;
    while (bar.right < row->slices.right) {
        ClgTime end = clg_timeline_time(timeline, bar.right + SHARE_COLUMN_PIXELS) - shift;
        double share = clg_lanes_rough_share(row->lanes, row->row, (ClgSpan){begin, end});
        double top = bar.bottom - rint(share * (row->slices.bottom - row->slices.top));
        if (share > 0.005)
            top = MIN(top, bar.bottom - 1);
        if (top != bar.top) {
            clg_canvas_box(row->painter->canvas, bar, colour);
            bar = (ClgRect){bar.right, top, bar.right, bar.bottom};
        }
        bar.right += SHARE_COLUMN_PIXELS;
        begin = end;
    }
    clg_canvas_box(row->painter->canvas, bar, colour);
}

static void draw_collapsed_group(const ClgDrawnRow *row)
{
    const ClgProcessLosses *losses = &row->lanes->losses->of_process[row->row->process];
    for (unsigned i = 0; row->row->kind == CLG_ROW_PROCESS && i < losses->n_tracks; i++)
        draw_loss(row, losses->tracks[i], row->view, THIN | WIDE);
    draw_shares(row, row->painter->theme->busy);
}

/* A flat strip, paler where less of the time is lost. */
static void draw_finding(const ClgDrawnRow *row)
{
    ClgPainter *painter = row->painter;
    ClgColour colour = painter->theme->highlights[row->row->track->source.finding->family];
    GArray *pieces = clg_painter_pieces(painter, row->row->track, row->run);
    for (unsigned i = 0; i < pieces->len; i++) {
        const ClgPiece *piece = &g_array_index(pieces, ClgPiece, i);
        ClgRect rect =
            clg_timeline_span_rect(painter->timeline, row->slices, piece->span, row->run);
        rect.top += 2;
        double share = (double)piece->sums.ink_ns[0] / (double)MAX(1, clg_span_length(piece->span));
        ClgRect next = i + 1 < pieces->len ? clg_timeline_span_rect(painter->timeline, row->slices,
                                                                    piece[1].span, row->run)
                                           : rect;
        if (piece->count > 1 && next.left - rect.right < CLG_CELL_PIXELS)
            rect.right = MAX(rect.right, next.left);
        clg_canvas_box(
            painter->canvas, rect,
            clg_colour_mix(colour, 0.35 + 0.5 * MIN(1, share), painter->theme->background));
    }
}

void clg_draw_row(ClgPainter *painter, const ClgRowPlace *place)
{
    if (place->row == CLG_NONE)
        return;
    ClgDrawnRow row = clg_drawn_row(painter, place);
    g_byte_array_set_size(painter->hanging, (unsigned)painter->timeline->width);
    memset(painter->hanging->data, 0, painter->hanging->len);
    if (row.row->kind == CLG_ROW_QUEUE)
        draw_queue(&row, place);
    else if (row.row->kind == CLG_ROW_CALLS)
        clg_draw_track(painter, place);
    else if (row.row->kind == CLG_ROW_CPU)
        draw_shares(&row, painter->theme->cpu);
    else if (row.row->kind == CLG_ROW_FINDING)
        draw_finding(&row);
    else if (row.row->kind == CLG_ROW_STEPS)
        clg_draw_steps(painter, place);
    else if (row.row->kind == CLG_ROW_RANGES)
        clg_draw_ranges(painter, place);
    else if (row.row->kind == CLG_ROW_FUNCTIONS || row.row->kind == CLG_ROW_STATE)
        clg_draw_thread(painter, place);
    else if (row.row->kind == CLG_ROW_MEMORY)
        clg_draw_memory(painter, place);
    else if (clg_row_shows_chart(&row))
        draw_collapsed_group(&row);
    if (row.row->kind != CLG_ROW_FINDING && row.row->kind != CLG_ROW_HIDDEN)
        clg_draw_pauses(painter, place);
}
