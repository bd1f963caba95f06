/* The names of rows, with their figures, and the headings of runs. */
#include "viewer/timeline/draw-private.h"

#include "libtrace/model/describe.h"

#include <math.h>

enum { INDENT = 14 };

/* Brackets the time between the ends of a run and of the first one. Returns where it begins. */
static double draw_difference(ClgPainter *painter, ClgRect rect, ClgRunId id)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgRun *run = &timeline->runs[id];
    ClgTime first_end =
        timeline->runs[id == CLG_RUN_WHAT_IF ? id : CLG_RUN_FIRST].lanes->active.end_ns;
    ClgTime end = run->lanes->active.end_ns + run->shift_ns;
    if (id == CLG_RUN_WHAT_IF)
        end -= run->lanes->trace->analysis->wall_ns - run->lanes->replay->wall_ns;
    ClgRect bar = clg_timeline_span_rect(
        timeline, rect, (ClgSpan){MIN(end, first_end), MAX(end, first_end)}, CLG_RUN_FIRST);
    bar = (ClgRect){MAX(bar.left, rect.left), bar.top + 4, MIN(bar.right, rect.right),
                    bar.bottom - 4};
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
    static const char *const remarks[] = {"as recorded", "predicted", "starts lined up"};
    const ClgLanes *lanes = painter->timeline->runs[place->run].lanes;
    const ClgTheme *theme = painter->theme;
    ClgRect rect = clg_timeline_place_rect(painter->timeline, place);
    clg_canvas_box(painter->canvas, clg_rect_between(rect, 0, rect.right), theme->background);
    clg_canvas_box(painter->canvas, clg_rect_between(rect, 0, rect.right),
                   clg_colour_faded(theme->accent, 0.16));
    if (place->run != CLG_RUN_FIRST)
        rect.right = draw_difference(painter, rect, place->run) - CLG_PADDING;
    g_autofree char *title =
        lanes->fixed != NULL
            ? g_strdup_printf("What if fixed: %s", clg_rule_title(lanes->fixed->rule))
            : g_strdup(lanes->trace->title);
    rect.left = 10;
    rect.left = clg_canvas_text(painter->canvas, rect, title, CLG_FONT_BOLD, theme->text) + 10;
    clg_canvas_text(painter->canvas, rect, remarks[place->run], CLG_FONT_SMALL, theme->faint_text);
}

static void draw_expander(const ClgDrawnRow *row, double x)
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
static double draw_figure(const ClgDrawnRow *row, ClgRect rect)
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

/* The median step, or the most memory in view. Returns where the text begins. */
static double draw_amount(const ClgDrawnRow *row, ClgRect rect)
{
    bool of_steps = row->row->kind == CLG_ROW_STEPS;
    g_autofree char *amount =
        of_steps ? clg_describe_duration(row->lanes->loop->median_ns)
                 : clg_describe_bytes(clg_memory_lane_held(
                       clg_lanes_memory(row->lanes, row->row->process), row->view));
    g_autofree char *text = g_strconcat(of_steps ? "median " : "", amount, NULL);
    return clg_painter_text_right(row->painter, rect, text, CLG_FONT_SMALL,
                                  row->painter->theme->faint_text) -
           CLG_PADDING;
}

/* A bar that compares the work of a process with that of the busiest. Returns where it begins. */
static double draw_balance(const ClgDrawnRow *row, ClgRect rect)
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

static void draw_group_name(const ClgDrawnRow *row, ClgRect rect)
{
    ClgPainter *painter = row->painter;
    const ClgTheme *theme = painter->theme;
    bool minor = row->row->kind == CLG_ROW_OTHER_THREADS;
    bool compared = row->row->kind == CLG_ROW_PROCESS && row->lanes->n_working_processes > 1 &&
                    row->lanes->processes[row->row->subject].busy_ns > 0;
    ClgRect plate = clg_rect_between(
        row->whole, 0, clg_row_shows_chart(row) ? row->whole.left - 1 : row->whole.right);
    plate.top++;
    if (!minor)
        clg_canvas_box(painter->canvas, plate, theme->group);
    draw_expander(row, rect.left);
    rect.left += INDENT;
    if (compared)
        rect.right = draw_balance(row, rect);
    else if (clg_row_shows_chart(row) && row->row->kind == CLG_ROW_DEVICE)
        rect.right = draw_figure(row, rect);
    else if (!clg_row_shows_chart(row))
        rect.right = row->whole.right - CLG_PADDING;
    double end = clg_canvas_text(painter->canvas, rect, row->row->title,
                                 minor ? CLG_FONT_SMALL : CLG_FONT_BOLD,
                                 minor ? theme->faint_text : theme->text);
    if (row->row->remark != NULL && !clg_row_shows_chart(row))
        clg_canvas_text(
            painter->canvas,
            clg_rect_between(rect, MAX(end + 12, row->whole.left + CLG_PADDING), row->whole.right),
            row->row->remark, CLG_FONT_SMALL, theme->faint_text);
}

void clg_draw_name(ClgPainter *painter, const ClgRowPlace *place)
{
    if (place->row == CLG_NONE) {
        draw_heading(painter, place);
        return;
    }
    ClgDrawnRow row = clg_drawn_row(painter, place);
    ClgRect rect = clg_rect_between(row.whole, 10, row.whole.left - 10);
    for (ClgIndex group = row.row->parent; group != CLG_NONE;
         group = clg_lanes_row(row.lanes, group)->parent)
        rect.left += clg_lanes_row(row.lanes, group)->kind != CLG_ROW_PROCESS ||
                             row.lanes->trace->model->n_processes > 1
                         ? INDENT
                         : 0;
    if (row.row->level == 0)
        clg_canvas_box(painter->canvas, (ClgRect){0, rect.top, row.whole.right, rect.top + 1},
                       painter->theme->line);
    if (clg_row_is_group(row.row)) {
        draw_group_name(&row, rect);
    } else if (row.row->kind == CLG_ROW_FINDING) {
        clg_canvas_text(painter->canvas,
                        clg_rect_between(rect, rect.left, rect.right + CLG_PADDING), row.row->title,
                        CLG_FONT_SMALL,
                        painter->theme->highlights[row.row->track->source.finding->family]);
    } else if (row.row->kind == CLG_ROW_HIDDEN) {
        clg_canvas_text(painter->canvas, rect, row.row->title, CLG_FONT_SMALL,
                        painter->theme->accent);
    } else if (row.row->kind >= CLG_ROW_RANGES && row.row->kind <= CLG_ROW_STATE) {
        rect = clg_rect_between(clg_timeline_level_rect(painter->timeline, place, 0),
                                rect.left + INDENT, rect.right);
        if (row.row->title != NULL)
            clg_canvas_text(painter->canvas, rect, row.row->title, CLG_FONT_SMALL,
                            painter->theme->faint_text);
    } else {
        if (row.row->kind == CLG_ROW_STEPS || row.row->kind == CLG_ROW_MEMORY)
            rect.right = draw_amount(&row, rect);
        else if (row.row->kind == CLG_ROW_CPU || (row.row->level == 0 && row.row->track->count > 0))
            rect.right = draw_figure(&row, rect);
        if (row.row->title != NULL)
            clg_canvas_text(painter->canvas, rect, row.row->title, CLG_FONT_PLAIN,
                            painter->theme->text);
    }
}
