/* What lies over or under all rows: a finding's instances, the selection with its arrows, the
 * measured span and the tooltip. */
#include "viewer/timeline/draw-private.h"

#include "libtrace/model/describe.h"
#include "viewer/timeline/facts.h"
#include "viewer/timeline/select.h"

#include <math.h>

enum { MOST_ARROWS = 32, TOOLTIP_LINE = 19, MOST_TOOLTIP_VALUE_PIXELS = 460 };

void clg_draw_finding_bands(ClgPainter *painter)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgRun *run = &timeline->runs[CLG_RUN_FIRST];
    const ClgFinding *finding = timeline->finding;
    if (finding == NULL)
        return;
    ClgColour colour = painter->theme->highlights[finding->family];
    ClgRect area = timeline->rows;
    uint32_t last = timeline->places->len - 1;
    while (clg_timeline_place(timeline, last)->run != CLG_RUN_FIRST)
        last--;
    area.bottom = clg_timeline_place_rect(timeline, clg_timeline_place(timeline, last)).bottom;
    const ClgTrace *trace = clg_timeline_trace_of(timeline, finding);
    const ClgModel *model = trace->model;
    ClgIndex thread =
        clg_call_site(model, clg_trace_instance_call(trace, finding, timeline->instance))->thread;
    const ClgProcessLosses *losses =
        &run->lanes->losses->of_process[model->threads[thread].process];
    for (unsigned i = 0; i < losses->n_tracks; i++) {
        const ClgTrack *loss = losses->tracks[i];
        GArray *pieces = clg_painter_pieces(painter, loss, CLG_RUN_FIRST);
        for (unsigned next = 0; loss->source.finding == finding && next < pieces->len;)
            clg_canvas_box(painter->canvas,
                           clg_painter_join_pieces(painter, pieces, &next, area, CLG_RUN_FIRST),
                           clg_colour_faded(colour, 0.08));
    }
    ClgSpan span = clg_trace_instance_span(trace, finding, timeline->instance);
    ClgRect band = clg_timeline_span_rect(timeline, area, span, CLG_RUN_FIRST);
    clg_canvas_box(painter->canvas, band, clg_colour_faded(colour, 0.08));
    clg_canvas_outline(painter->canvas, band, 1, colour);
}

static void trace_arrow(cairo_t *cairo, double x0, double y0, double x1, double y1)
{
    double down = y1 >= y0 ? 1 : -1;
    double bend = down * MAX(14, fabs(y1 - y0) / 2);
    cairo_move_to(cairo, x0, y0);
    cairo_curve_to(cairo, x0, y0 + bend, x1, y1 - bend, x1, y1 - 5 * down);
    cairo_stroke(cairo);
    cairo_arc(cairo, x0, y0, 2.5, 0, 2 * G_PI);
    cairo_fill(cairo);
    cairo_move_to(cairo, x1, y1);
    cairo_line_to(cairo, x1 - 4, y1 - 7 * down);
    cairo_line_to(cairo, x1 + 4, y1 - 7 * down);
    cairo_fill(cairo);
}

/* From the end of one item to the beginning of another, or to its end. */
static void draw_arrow(ClgPainter *painter, ClgItem from, ClgItem to, bool to_end)
{
    const ClgTimeline *timeline = painter->timeline;
    if (from.kind == CLG_ITEM_NONE || to.kind == CLG_ITEM_NONE)
        return;
    ClgRect source = clg_timeline_item_rect(timeline, &from);
    ClgRect target = clg_timeline_item_rect(timeline, &to);
    clg_canvas_outline(painter->canvas, source, 1, painter->theme->text);
    clg_canvas_outline(painter->canvas, target, 1, painter->theme->text);
    double x1 = to_end ? target.right : target.left;
    /* An enqueue call can outlast the start of its command. */
    double x0 = source.right <= x1 + 1 ? source.right : MAX(source.left, x1 - 16);
    bool down = target.top > source.top;
    double least = timeline->rows.left - 400;
    double most = timeline->rows.right + 400;
    if (MAX(x0, x1) < timeline->rows.left || MIN(x0, x1) > timeline->rows.right)
        return;
    cairo_t *cairo = clg_canvas_cairo(painter->canvas, painter->theme->text);
    cairo_set_line_width(cairo, 1.5);
    double y0 = down ? source.bottom : source.top;
    double y1 = target.top >= source.top ? target.top : target.bottom;
    trace_arrow(cairo, CLAMP(x0, least, most), y0, CLAMP(x1, least, most), y1);
}

static void draw_arrows_from_events(ClgPainter *painter, ClgIndex call, ClgItem to, bool to_end)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgModel *model = timeline->runs[to.run].lanes->trace->model;
    uint32_t count;
    const ClgLink *links = clg_call_links(model, call, &count);
    for (uint32_t i = count - MIN(count, MOST_ARROWS); i < count; i++) {
        ClgIndex command = clg_call_command(model, links[i].source);
        draw_arrow(painter,
                   command != CLG_NONE ? clg_timeline_find_command(timeline, to.run, command)
                                       : clg_timeline_find_call(timeline, to.run, links[i].source),
                   to, to_end);
    }
}

static void draw_arrows_of_command(ClgPainter *painter, ClgRunId run, ClgIndex command)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgLanes *lanes = timeline->runs[run].lanes;
    const ClgCommand *times = &lanes->trace->model->commands[command];
    ClgItem item = clg_timeline_find_command(timeline, run, command);
    if (item.kind != CLG_ITEM_COMMAND)
        return;
    if (lanes->replay == NULL && !clg_command_is_estimated(times)) {
        ClgRect lane = clg_timeline_item_rect(timeline, &item);
        lane = (ClgRect){timeline->rows.left, lane.top, timeline->rows.right, lane.bottom + 5};
        clg_draw_phases(painter, lane, run, times, painter->theme->text);
    }
    draw_arrow(painter, clg_timeline_find_call(timeline, run, times->call), item, false);
    draw_arrows_from_events(painter, times->call, item, false);
    ClgIndex wait = clg_analysis_covering_wait(lanes->trace->analysis, command);
    if (wait != CLG_NONE)
        draw_arrow(painter, item, clg_timeline_find_call(timeline, run, wait), true);
}

static void draw_arrows(ClgPainter *painter, const ClgItem *item)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgLanes *lanes = timeline->runs[item->run].lanes;
    if (item->kind == CLG_ITEM_COMMAND) {
        draw_arrows_of_command(painter, item->run, item->index);
    } else if (item->kind == CLG_ITEM_CALL) {
        ClgIndex command = clg_call_command(lanes->trace->model, item->index);
        if (command != CLG_NONE)
            draw_arrows_of_command(painter, item->run, command);
        else
            draw_arrows_from_events(painter, item->index, *item, true);
    } else if (item->kind == CLG_ITEM_GAP) {
        ClgIndex call = clg_item_gap(lanes, item)->call;
        if (call != CLG_NONE)
            draw_arrow(painter, clg_timeline_find_call(timeline, item->run, call), *item, true);
    }
}

void clg_draw_selection(ClgPainter *painter)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgItem *selection = &timeline->selection;
    if (selection->kind != CLG_ITEM_NONE) {
        uint32_t place = timeline->runs[selection->run].place_of_row[selection->row];
        ClgRect name = clg_timeline_place_rect(timeline, clg_timeline_place(timeline, place));
        clg_canvas_box(painter->canvas, clg_rect_between(name, 0, name.left),
                       clg_colour_faded(painter->theme->accent, 0.14));
    }
    clg_canvas_clip(painter->canvas, timeline->rows);
    if (clg_item_has_span(&timeline->hover))
        clg_canvas_outline(painter->canvas, clg_timeline_item_rect(timeline, &timeline->hover), 1,
                           painter->theme->text);
    if (clg_item_has_span(selection)) {
        draw_arrows(painter, selection);
        clg_canvas_outline(painter->canvas, clg_timeline_item_rect(timeline, selection), 2,
                           painter->theme->text);
    }
}

/* A line along the foot of the ruler, under its labels. */
static ClgRect draw_on_ruler(ClgPainter *painter, ClgSpan span, ClgColour colour)
{
    const ClgTimeline *timeline = painter->timeline;
    ClgRect line = clg_timeline_span_rect(timeline, timeline->ruler, span, CLG_RUN_FIRST);
    line.top = line.bottom - 4;
    clg_canvas_box(painter->canvas, line, colour);
    return line;
}

void clg_draw_measured(ClgPainter *painter)
{
    const ClgTimeline *timeline = painter->timeline;
    ClgColour accent = painter->theme->accent;
    ClgRect area = timeline->rows;
    clg_canvas_clip(painter->canvas,
                    (ClgRect){area.left, timeline->ruler.top, area.right, area.bottom});
    if (timeline->part != NULL)
        draw_on_ruler(painter, clg_trace_part_span(timeline->part), clg_colour_faded(accent, 0.6));
    if (clg_span_length(timeline->measured) <= 0)
        return;
    ClgRect band = draw_on_ruler(painter, timeline->measured, accent);
    band.bottom = area.bottom;
    clg_canvas_box(painter->canvas, band, clg_colour_faded(accent, 0.12));
    clg_canvas_outline(painter->canvas, band, 1, accent);
    band.top = area.top;
    band.bottom = area.top + 18;
    g_autofree char *length = clg_describe_duration(clg_span_length(timeline->measured));
    ClgColour ink = clg_colour_for_text_on(accent);
    if (band.right >= area.left && band.left <= area.right &&
        !clg_painter_plate(painter, band, length, ink, accent)) {
        double left = band.right + 80 < area.right ? band.right : band.left - 80;
        clg_painter_plate(painter, clg_rect_between(band, left, left + 80), length, ink, accent);
    }
}

void clg_draw_tooltip(ClgPainter *painter)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgTheme *theme = painter->theme;
    ClgCanvas *canvas = painter->canvas;
    if (timeline->hover.kind == CLG_ITEM_NONE)
        return;
    g_autoptr(ClgFacts) facts =
        clg_facts_of_item(timeline->runs[timeline->hover.run].lanes, &timeline->hover);
    double keys = 0;
    double values = 0;
    for (uint32_t i = 0; i < facts->n_brief; i++) {
        const ClgFact *fact = clg_facts_get(facts, i);
        keys = MAX(keys, clg_canvas_text_width(canvas, fact->key, CLG_FONT_SMALL) + 12);
        values = MAX(values, clg_canvas_text_width(canvas, fact->value, CLG_FONT_SMALL));
    }
    values = MAX(values, clg_canvas_text_width(canvas, facts->title, CLG_FONT_BOLD) - keys);
    double width = MIN(keys + MIN(values, MOST_TOOLTIP_VALUE_PIXELS) + 20, timeline->width - 8);
    double height = (facts->n_brief + 1) * TOOLTIP_LINE + 14;
    double left = round(MAX(4, MIN(timeline->pointer_x + 14, timeline->width - width - 4)));
    double top = round(timeline->pointer_y + 20);
    if (top + height > timeline->height - 4)
        top = MAX(4, top - height - 32);
    ClgRect card = {left, top, left + width, top + height};
    clg_canvas_clip(canvas, (ClgRect){0, 0, timeline->width, timeline->height});
    clg_canvas_outline(canvas, card, 3, 0x14000000);
    clg_canvas_outline(canvas, card, 1, clg_colour_faded(theme->faint_text, 0.6));
    clg_canvas_box(canvas, card, theme->panel);
    ClgRect line = {left + 10, top + 6, card.right - 8, top + 6 + TOOLTIP_LINE};
    clg_canvas_text(canvas, line, facts->title, CLG_FONT_BOLD, theme->text);
    for (uint32_t i = 0; i < facts->n_brief; i++) {
        line.top += TOOLTIP_LINE;
        line.bottom += TOOLTIP_LINE;
        const ClgFact *fact = clg_facts_get(facts, i);
        clg_canvas_text(canvas, line, fact->key, CLG_FONT_SMALL, theme->faint_text);
        clg_canvas_text(canvas, clg_rect_between(line, line.left + keys, line.right), fact->value,
                        CLG_FONT_SMALL, theme->text);
    }
}
