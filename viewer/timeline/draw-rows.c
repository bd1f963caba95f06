/* Each kind of row, and its name. */
#include "viewer/timeline/draw-private.h"

#include "libtrace/model/describe.h"
#include "libtrace/summary/claim.h"

#include <math.h>
#include <string.h>

enum { SHARE_COLUMN_PIXELS = 4, INDENT = 14, LEAST_GAP_LABEL_PIXELS = 70 };

typedef struct {
    ClgPainter *painter;
    ClgRunId run;
    const ClgLanes *lanes;
    const ClgRow *row;
    bool collapsed;
    ClgRect whole;
    ClgRect slices;
    ClgSpan view; /* in the run's own time */
} Row;

static Row row_at(ClgPainter *painter, const ClgRowPlace *place)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgRun *run = &timeline->runs[place->run];
    return (Row){painter,
                 place->run,
                 run->lanes,
                 clg_lanes_row(run->lanes, place->row),
                 run->collapsed[place->row],
                 clg_timeline_place_rect(timeline, place),
                 clg_timeline_slice_rect(timeline, place),
                 clg_span_shift(timeline->view, -run->shift_ns)};
}

/* Thin losses hang from the top, or from the loss above, as deep as the share of time they lose. */
static void draw_thin_loss(const Row *row, ClgRect rect, double share, ClgHighlight highlight)
{
    ClgPainter *painter = row->painter;
    ClgColour colour = painter->theme->highlights[highlight];
    int left = (int)MAX(rect.left, 0);
    int right = (int)MIN(rect.right, painter->hanging->len);
    if (left >= right)
        return;
    uint8_t *hanging = painter->hanging->data;
    double depth = MAX(hanging[left] > 0 ? 0 : 2, rint(share * (rect.bottom - rect.top)));
    rect.top += hanging[left];
    rect.bottom = MIN(rect.bottom, rect.top + depth);
    memset(hanging + left, (int)(rect.bottom - row->slices.top), (size_t)(right - left));
    clg_canvas_box(painter->canvas, rect, clg_colour_mix(colour, 0.5, painter->theme->background));
    clg_canvas_hatch(painter->canvas, rect, clg_highlight_hatch(highlight), colour);
}

static void draw_loss(const Row *row, const ClgTrack *track, ClgSpan limit)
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
        if (piece->count == 1 && rect.right - rect.left > CLG_CELL_PIXELS) {
            clg_painter_highlight(painter, rect, highlight);
            /* The line still shows where commands hide the hatching. */
            clg_canvas_box(painter->canvas,
                           (ClgRect){rect.left, rect.bottom, rect.right, rect.bottom + 3}, colour);
            continue;
        }
        double share = (double)piece->sums.ink_ns[0] / (double)clg_span_length(piece->span);
        draw_thin_loss(row, rect, share, highlight);
    }
}

static void draw_gaps(const Row *row, GArray *pieces)
{
    for (unsigned next = 0; next < pieces->len;)
        clg_painter_highlight(
            row->painter,
            clg_painter_join_pieces(row->painter, pieces, &next, row->slices, row->run),
            CLG_HIGHLIGHT_GAPS);
}

static void label_gaps(const Row *row, const ClgTrack *gaps, GArray *pieces)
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
        g_autofree char *brief =
            g_strdelimit(g_strdup(gap->detail != CLG_DOING_UNKNOWN ? clg_doing_name(gap->detail)
                                                                   : clg_cause_name(gap->cause)),
                         "-", ' ');
        ClgColour plate = clg_colour_faded(painter->theme->background, 0.9);
        if (!clg_painter_plate(painter, rect, text, painter->theme->text, plate) &&
            !clg_painter_plate(painter, rect, brief, painter->theme->text, plate))
            clg_painter_plate(painter, rect, duration, painter->theme->text, plate);
        clg_canvas_box(painter->canvas, clg_rect_between(rect, rect.left, rect.left + 1),
                       clg_colour_faded(painter->theme->highlights[CLG_HIGHLIGHT_GAPS], 0.6));
    }
}

static void draw_queue(const Row *row, const ClgRowPlace *place)
{
    ClgPainter *painter = row->painter;
    const ClgQueueLanes *queue = &row->lanes->queues[row->row->subject];
    GArray *gaps = NULL;
    if (queue->gaps != NULL && row->row->level == 0 &&
        painter->timeline->highlights[CLG_HIGHLIGHT_GAPS]) {
        gaps = clg_painter_pieces(painter, queue->gaps, row->run);
        draw_gaps(row, gaps);
    }
    for (unsigned i = queue->losses->len; row->row->level == 0 && i-- > 0;) {
        const ClgQueueLoss *loss = &g_array_index(queue->losses, ClgQueueLoss, i);
        draw_loss(row, loss->loss->track, loss->span);
    }
    clg_draw_track(painter, place);
    if (gaps != NULL)
        label_gaps(row, queue->gaps, gaps);
    if (row->row->remark != NULL) {
        double width = clg_canvas_text_width(painter->canvas, row->row->remark, CLG_FONT_SMALL);
        ClgRect rect = clg_rect_between(row->slices, row->slices.left,
                                        row->slices.left + width + 4 * CLG_PADDING);
        clg_painter_plate(painter, rect, row->row->remark, painter->theme->faint_text,
                          painter->theme->group);
    }
}

static void draw_shares(const Row *row, ClgColour colour)
{
    const ClgTimeline *timeline = row->painter->timeline;
    ClgTime shift = timeline->runs[row->run].shift_ns;
    ClgRect bar = clg_rect_between(row->slices, row->slices.left, row->slices.left);
    ClgTime begin = row->view.begin_ns;
    while (bar.right < row->slices.right) {
        ClgTime end = clg_timeline_time(timeline, bar.right + SHARE_COLUMN_PIXELS) - shift;
        double share = clg_lanes_share(row->lanes, row->row, (ClgSpan){begin, end});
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

static void draw_collapsed_group(const Row *row)
{
    GPtrArray *losses = row->lanes->processes[row->row->process].losses;
    for (unsigned i = losses->len; row->row->kind == CLG_ROW_PROCESS && i-- > 0;)
        draw_loss(row, ((ClgLoss *)losses->pdata[i])->track, row->view);
    draw_shares(row, row->painter->theme->busy);
}

static void draw_finding(const Row *row)
{
    ClgRect line = {row->whole.left + CLG_PADDING, row->whole.top + 3,
                    row->whole.right - CLG_PADDING, row->slices.top - 1};
    clg_canvas_text(row->painter->canvas, line, row->row->remark, CLG_FONT_PLAIN,
                    row->painter->theme->text);
    draw_loss(row, row->row->track, row->view);
}

static bool shows_chart(const Row *row)
{
    return row->collapsed && row->row->kind != CLG_ROW_OTHER_THREADS;
}

void clg_draw_row(ClgPainter *painter, const ClgRowPlace *place)
{
    if (place->row == CLG_NONE)
        return;
    Row row = row_at(painter, place);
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
    else if (shows_chart(&row))
        draw_collapsed_group(&row);
}

/* Brackets the time between the ends of a run and of the first one. Returns where it begins. */
static double draw_difference(ClgPainter *painter, ClgRect rect, ClgRunId id)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgRun *run = &timeline->runs[id];
    ClgTime first_end = timeline->runs[CLG_RUN_FIRST].lanes->active.end_ns;
    ClgTime end = run->lanes->active.end_ns + run->shift_ns;
    if (id == CLG_RUN_WHAT_IF)
        end -= run->lanes->trace->analysis->wall_ns - run->lanes->replay->wall_ns;
    ClgRect bar = clg_timeline_span_rect(
        timeline, rect, (ClgSpan){MIN(end, first_end), MAX(end, first_end)}, CLG_RUN_FIRST);
    bar = (ClgRect){MAX(bar.left, rect.left), bar.top + 8, MIN(bar.right, rect.right),
                    bar.bottom - 8};
    if (bar.left >= bar.right)
        return rect.right;
    ClgColour colour = end <= first_end ? painter->theme->saving
                                        : painter->theme->highlights[CLG_HIGHLIGHT_WAITING];
    g_autofree char *amount = clg_describe_duration(ABS(first_end - end));
    g_autofree char *text = g_strconcat(amount, end <= first_end ? " sooner" : " later", NULL);
    clg_canvas_box(painter->canvas, bar, colour);
    if (clg_painter_plate(painter, bar, text, clg_colour_for_text_on(colour), colour))
        return bar.left;
    return clg_painter_text_right(painter, clg_rect_between(rect, 0, bar.left - CLG_PADDING), text,
                                  CLG_FONT_BOLD, colour);
}

static void draw_heading(ClgPainter *painter, const ClgRowPlace *place)
{
    static const char *const remarks[] = {"as recorded", "predicted",
                                          "lined up where its work begins"};
    const ClgLanes *lanes = painter->timeline->runs[place->run].lanes;
    const ClgTheme *theme = painter->theme;
    ClgRect rect = clg_timeline_place_rect(painter->timeline, place);
    clg_canvas_box(painter->canvas, clg_rect_between(rect, 0, rect.right), theme->background);
    clg_canvas_box(painter->canvas, clg_rect_between(rect, 0, rect.right),
                   clg_colour_faded(theme->accent, 0.16));
    if (place->run != CLG_RUN_FIRST)
        rect.right = draw_difference(painter, rect, place->run) - CLG_PADDING;
    g_autofree char *title = lanes->fixed != NULL
                                 ? g_strdup_printf("What if %s were fixed", lanes->fixed->rule)
                                 : g_strdup(lanes->trace->title);
    rect.left = 10;
    rect.left = clg_canvas_text(painter->canvas, rect, title, CLG_FONT_BOLD, theme->text) + 10;
    clg_canvas_text(painter->canvas, rect, remarks[place->run], CLG_FONT_SMALL, theme->faint_text);
}

static void draw_expander(const Row *row, double x)
{
    cairo_t *cairo = clg_canvas_cairo(row->painter->canvas, row->painter->theme->faint_text);
    cairo_save(cairo);
    cairo_translate(cairo, x + 4, (row->whole.top + row->whole.bottom) / 2);
    cairo_rotate(cairo, row->collapsed ? -G_PI_2 : 0);
    cairo_move_to(cairo, -4, -2);
    cairo_line_to(cairo, 0, 2);
    cairo_line_to(cairo, 4, -2);
    cairo_set_line_width(cairo, 1.5);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

/* The share of the time in view. Returns where the text begins. */
static double draw_figure(const Row *row, ClgRect rect)
{
    const char *what = row->row->kind == CLG_ROW_CALLS ? "blocked"
                       : row->row->kind == CLG_ROW_CPU ? "CPU"
                                                       : "busy";
    ClgSpan view = clg_span_intersect(row->view, row->lanes->active);
    if (clg_span_length(view) < clg_span_length(row->view) / 2 && row->run == CLG_RUN_FIRST)
        view = row->view;
    if (row->lanes->replay != NULL)
        view.end_ns = MIN(view.end_ns, row->lanes->active.end_ns + row->lanes->replay->wall_ns -
                                           row->lanes->trace->analysis->wall_ns);
    g_autofree char *text = g_strdup_printf(
        "%s %s%.0f%%", what, clg_lanes_count_estimated(row->lanes, row->row) > 0 ? "~" : "",
        100 * clg_lanes_share(row->lanes, row->row, view));
    return clg_painter_text_right(row->painter, rect, text, CLG_FONT_SMALL,
                                  row->painter->theme->faint_text) -
           CLG_PADDING;
}

/* A bar that compares the work of a process with that of the busiest. Returns where it begins. */
static double draw_balance(const Row *row, ClgRect rect)
{
    ClgPainter *painter = row->painter;
    ClgTime busy_ns = row->lanes->processes[row->row->subject].busy_ns;
    const char *busy =
        clg_phrase_marked_time(clg_lanes_count_estimated(row->lanes, row->row), busy_ns);
    clg_painter_text_right(painter, rect, busy, CLG_FONT_SMALL, painter->theme->faint_text);
    double middle = round((rect.top + rect.bottom) / 2);
    ClgRect bar = {rect.right - 100, middle - 4, rect.right - 52, middle + 4};
    clg_canvas_box(painter->canvas, bar, painter->theme->line);
    bar.right =
        bar.left + (bar.right - bar.left) * (double)busy_ns / (double)row->lanes->most_busy_ns;
    clg_canvas_box(painter->canvas, bar,
                   busy_ns == row->lanes->most_busy_ns ? painter->theme->text
                                                       : painter->theme->busy);
    return bar.left - CLG_PADDING;
}

static void draw_group_name(const Row *row, ClgRect rect)
{
    ClgPainter *painter = row->painter;
    const ClgTheme *theme = painter->theme;
    bool minor = row->row->kind == CLG_ROW_OTHER_THREADS;
    bool compared = row->row->kind == CLG_ROW_PROCESS && row->lanes->n_working_processes > 1 &&
                    row->lanes->processes[row->row->subject].busy_ns > 0;
    ClgRect plate =
        clg_rect_between(row->whole, 0, shows_chart(row) ? row->whole.left - 1 : row->whole.right);
    plate.top++;
    if (!minor)
        clg_canvas_box(painter->canvas, plate, theme->group);
    draw_expander(row, rect.left);
    rect.left += INDENT;
    if (compared)
        rect.right = draw_balance(row, rect);
    else if (shows_chart(row) && row->row->kind == CLG_ROW_DEVICE)
        rect.right = draw_figure(row, rect);
    else if (!shows_chart(row))
        rect.right = row->whole.right - CLG_PADDING;
    double end = clg_canvas_text(painter->canvas, rect, row->row->title,
                                 minor ? CLG_FONT_SMALL : CLG_FONT_BOLD,
                                 minor ? theme->faint_text : theme->text);
    if (row->row->remark != NULL && !shows_chart(row))
        clg_canvas_text(
            painter->canvas,
            clg_rect_between(rect, MAX(end + 12, row->whole.left + CLG_PADDING), row->whole.right),
            row->row->remark, CLG_FONT_SMALL, theme->faint_text);
}

static void draw_finding_name(const Row *row, ClgRect rect)
{
    ClgPainter *painter = row->painter;
    const ClgFinding *finding = row->row->track->source.finding;
    ClgColour colour = painter->theme->highlights[finding->family];
    clg_canvas_box(painter->canvas,
                   (ClgRect){rect.left - 10, rect.top + 6, rect.left - 7, rect.bottom - 5}, colour);

    ClgRect line = {rect.left, rect.top + 3, rect.right + CLG_PADDING, rect.top + 25};
    clg_canvas_text(painter->canvas, line, row->row->title, CLG_FONT_BOLD, colour);
    line.top += 17;
    line.bottom += 17;
    clg_canvas_text(painter->canvas, line, clg_phrase_short_claim(finding), CLG_FONT_SMALL,
                    painter->theme->text);
}

void clg_draw_name(ClgPainter *painter, const ClgRowPlace *place)
{
    if (place->row == CLG_NONE) {
        draw_heading(painter, place);
        return;
    }
    Row row = row_at(painter, place);
    ClgRect rect = clg_rect_between(row.whole, 10, row.whole.left - 10);
    for (ClgIndex group = row.row->parent; group != CLG_NONE;
         group = clg_lanes_row(row.lanes, group)->parent)
        rect.left += INDENT;
    if (row.row->level == 0)
        clg_canvas_box(painter->canvas, (ClgRect){0, rect.top, row.whole.right, rect.top + 1},
                       painter->theme->line);
    if (clg_row_is_group(row.row)) {
        draw_group_name(&row, rect);
    } else if (row.row->kind == CLG_ROW_FINDING) {
        draw_finding_name(&row, rect);
    } else {
        if (row.row->kind == CLG_ROW_CPU || (row.row->level == 0 && row.row->track->count > 0))
            rect.right = draw_figure(&row, rect);
        if (row.row->title != NULL)
            clg_canvas_text(painter->canvas, rect, row.row->title, CLG_FONT_PLAIN,
                            painter->theme->text);
    }
}
