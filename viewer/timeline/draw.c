#include "viewer/timeline/draw-private.h"

#include <math.h>

ClgPainter *clg_painter_new(void)
{
    ClgPainter *painter = g_new0(ClgPainter, 1);
    painter->canvas = clg_canvas_new();
    painter->overview = g_array_new(FALSE, TRUE, sizeof(ClgOverviewColumn));
    painter->hanging = g_byte_array_new();
    painter->pieces = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return painter;
}

void clg_painter_free(ClgPainter *painter)
{
    g_hash_table_unref(painter->pieces);
    g_byte_array_unref(painter->hanging);
    g_array_unref(painter->overview);
    clg_canvas_free(painter->canvas);
    g_free(painter);
}

GArray *clg_painter_pieces(ClgPainter *painter, const ClgTrack *track, ClgRunId run)
{
    GArray *pieces = g_hash_table_lookup(painter->pieces, track);
    if (pieces != NULL)
        return pieces;
    const ClgTimeline *timeline = painter->timeline;
    pieces = g_array_new(FALSE, FALSE, sizeof(ClgPiece));
    clg_track_cut(track, clg_span_shift(timeline->view, -timeline->runs[run].shift_ns),
                  (ClgTime)ceil(CLG_CELL_PIXELS * clg_timeline_ns_per_pixel(timeline)), pieces);
    g_hash_table_insert(painter->pieces, (void *)track, pieces);
    return pieces;
}

ClgRect clg_painter_join_pieces(const ClgPainter *painter, GArray *pieces, unsigned *next,
                                ClgRect rect, ClgRunId run)
{
    ClgRect joined = clg_timeline_span_rect(painter->timeline, rect,
                                            g_array_index(pieces, ClgPiece, *next).span, run);
    while (++*next < pieces->len) {
        rect = clg_timeline_span_rect(painter->timeline, rect,
                                      g_array_index(pieces, ClgPiece, *next).span, run);
        if (rect.left > joined.right)
            break;
        joined.right = MAX(joined.right, rect.right);
    }
    return joined;
}

void clg_painter_tint(ClgPainter *painter, ClgRect rect, ClgHighlight highlight)
{
    clg_canvas_box(painter->canvas, rect,
                   clg_colour_mix(painter->theme->highlights[highlight],
                                  highlight != CLG_HIGHLIGHT_GAPS ? 0.45 : 0.22,
                                  painter->theme->background));
}

void clg_painter_highlight(ClgPainter *painter, ClgRect rect, ClgHighlight highlight)
{
    ClgColour colour = painter->theme->highlights[highlight];
    bool problem = highlight != CLG_HIGHLIGHT_GAPS;
    clg_canvas_box(painter->canvas, rect,
                   clg_colour_mix(colour, problem ? 0.2 : 0.13, painter->theme->background));
    clg_canvas_hatch(painter->canvas, rect, clg_highlight_hatch(highlight),
                     clg_colour_faded(colour, problem ? 0.6 : 0.5));
}

double clg_painter_text_right(ClgPainter *painter, ClgRect rect, const char *text, ClgFont font,
                              ClgColour colour)
{
    rect.left = MAX(rect.left, rect.right - clg_canvas_text_width(painter->canvas, text, font));
    clg_canvas_text(painter->canvas, rect, text, font, colour);
    return rect.left;
}

bool clg_painter_plate(ClgPainter *painter, ClgRect rect, const char *text, ClgColour colour,
                       ClgColour plate)
{
    double left = MAX(rect.left, painter->timeline->rows.left);
    double right = MIN(rect.right, painter->timeline->rows.right);
    double width = clg_canvas_text_width(painter->canvas, text, CLG_FONT_SMALL) + 2 * CLG_PADDING;
    if (width + CLG_PADDING > right - left)
        return false;
    left = round((left + right - width) / 2);
    double top = round((rect.top + rect.bottom) / 2 - 8);
    rect = (ClgRect){left, top, left + width, top + 16};
    clg_canvas_box(painter->canvas, rect, plate);
    rect.left += CLG_PADDING;
    clg_canvas_text(painter->canvas, rect, text, CLG_FONT_SMALL, colour);
    return true;
}

/* The places that reach between two heights, each cut off there. */
static void draw_places(ClgPainter *painter, double top, double bottom)
{
    const ClgTimeline *timeline = painter->timeline;
    if (top >= bottom)
        return;
    uint32_t first = clg_timeline_place_at(timeline, top);
    uint32_t past = MIN(clg_timeline_place_at(timeline, bottom - 1) + 1, timeline->places->len);
    clg_canvas_clip(painter->canvas, (ClgRect){timeline->rows.left, top, timeline->width, bottom});
    for (uint32_t i = first; i < past; i++)
        clg_draw_row(painter, clg_timeline_place(timeline, i));
    clg_canvas_clip(painter->canvas, (ClgRect){0, top, timeline->width, bottom});
    for (uint32_t i = first; i < past; i++)
        clg_draw_name(painter, clg_timeline_place(timeline, i));
}

static void draw_frame(ClgPainter *painter)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgTheme *theme = painter->theme;
    ClgCanvas *canvas = painter->canvas;
    ClgRect rows = timeline->rows;
    clg_canvas_box(canvas, (ClgRect){0, 0, rows.right, rows.top}, theme->panel);
    clg_canvas_box(canvas, clg_rect_between(rows, 0, rows.left), theme->panel);
    clg_canvas_box(canvas, rows, theme->background);
    clg_canvas_box(canvas, timeline->legend, theme->panel);
    clg_canvas_box(canvas, (ClgRect){rows.left - 1, 0, rows.left, rows.bottom}, theme->line);
    clg_canvas_box(canvas, (ClgRect){0, rows.top - 1, rows.right, rows.top}, theme->line);
    clg_canvas_box(canvas, (ClgRect){0, rows.bottom, rows.right, rows.bottom + 1}, theme->line);
}

void clg_painter_draw(ClgPainter *painter, const ClgTimeline *timeline, cairo_surface_t *surface)
{
    ClgCanvas *canvas = painter->canvas;
    painter->timeline = timeline;
    painter->theme = clg_theme(timeline->dark);
    clg_canvas_begin(canvas, surface, timeline->width, timeline->height);
    draw_frame(painter);
    if (timeline->runs[CLG_RUN_FIRST].lanes != NULL) {
        clg_draw_overview(painter);
        clg_draw_legend(painter);
        clg_draw_ruler(painter);
        clg_canvas_clip(canvas, timeline->rows);
        clg_draw_finding_bands(painter);
        double divide = timeline->rows.top + timeline->pinned_height;
        draw_places(painter, timeline->rows.top, divide);
        draw_places(painter, divide, timeline->rows.bottom);
        clg_canvas_clip(canvas, clg_rect_between(timeline->rows, 0, timeline->width));
        if (timeline->n_pinned > 0)
            clg_canvas_box(canvas, (ClgRect){0, divide - 1, timeline->width, divide + 1},
                           painter->theme->accent);
        clg_draw_selection(painter);
        clg_draw_measured(painter);
        clg_draw_tooltip(painter);
    }
    clg_canvas_end(canvas);
    g_hash_table_remove_all(painter->pieces);
}
