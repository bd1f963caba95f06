/* What surrounds the rows: the overview, the ruler and the legend. */
#include "viewer/timeline/draw-private.h"

#include "libtrace/model/describe.h"
#include "libtrace/summary/claim.h"

#include <inttypes.h>
#include <math.h>

enum {
    OVERVIEW_COLUMN_PIXELS = 2,
    MOST_OVERVIEW_PROCESSES = 64, /* of more, an even sample */
    LEAST_TICK_PIXELS = 90,
    SWATCH_WIDTH = 14,
    MOST_NAMES = 5,
};

static bool has_mark(const ClgMarks *marks, ClgSpan span)
{
    for (unsigned i = 0; marks != NULL && i < marks->tracks->len; i++) {
        const ClgTrack *track = marks->tracks->pdata[i];
        if (track != NULL && clg_track_begins_in(track, span, clg_span_length(span)))
            return true;
    }
    return false;
}

static void measure_overview(ClgPainter *painter, uint32_t n_columns)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgLanes *lanes = timeline->runs[CLG_RUN_FIRST].lanes;
    g_autoptr(GPtrArray) working = g_ptr_array_new();
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        if (row->kind == CLG_ROW_PROCESS && lanes->processes[row->subject].devices->len > 0)
            g_ptr_array_add(working, (void *)row);
    }
    uint32_t n_sampled = MIN(working->len, MOST_OVERVIEW_PROCESSES);
    g_array_set_size(painter->overview, 0);
    for (uint32_t i = 0; i < n_columns; i++) {
        double x = timeline->overview.left + i * OVERVIEW_COLUMN_PIXELS;
        ClgSpan span = {clg_timeline_overview_time(timeline, x),
                        clg_timeline_overview_time(timeline, x + OVERVIEW_COLUMN_PIXELS)};
        ClgOverviewColumn column = {.marked = has_mark(timeline->marks, span)};
        for (uint32_t p = 0; p < n_sampled; p++) {
            const ClgRow *row = working->pdata[p * working->len / n_sampled];
            column.busy += (float)(clg_lanes_rough_share(lanes, row, span) / n_sampled);
            for (ClgFamily family = 0; family <= CLG_FAMILY_OTHER; family++)
                column.lost[family] +=
                    (float)(clg_lanes_lost_share(lanes, row->subject, family, span) / n_sampled);
        }
        g_array_append_val(painter->overview, column);
    }
    painter->overview_edition = timeline->edition;
}

static double overview_x(const ClgTimeline *timeline, ClgTime time)
{
    double share = (double)time / (double)timeline->bounds.end_ns;
    return round(timeline->overview.left +
                 CLAMP(share, 0, 1) * (timeline->overview.right - timeline->overview.left));
}

static void draw_overview_column(ClgPainter *painter, ClgRect rect, const ClgOverviewColumn *column)
{
    ClgRect bar = rect;
    bar.top = rect.bottom - ceil(column->busy * (rect.bottom - rect.top - 8));
    clg_canvas_box(painter->canvas, bar, painter->theme->busy);
    bar = (ClgRect){rect.left, rect.top + 2, rect.right, rect.top + 6};
    for (ClgFamily family = 0; family <= CLG_FAMILY_OTHER; family++) {
        if (painter->timeline->highlights[family] && column->lost[family] > 0)
            clg_canvas_box(painter->canvas, bar,
                           clg_colour_faded(painter->theme->highlights[family],
                                            0.35 + 0.65 * MIN(1, column->lost[family])));
    }
    if (column->marked)
        clg_canvas_box(painter->canvas,
                       (ClgRect){rect.left, rect.bottom - 5, rect.right, rect.bottom},
                       painter->theme->text);
}

void clg_draw_overview(ClgPainter *painter)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgTheme *theme = painter->theme;
    ClgCanvas *canvas = painter->canvas;
    ClgRect area = timeline->overview;
    uint32_t n_columns = (uint32_t)ceil((area.right - area.left) / OVERVIEW_COLUMN_PIXELS);
    if (painter->overview->len != n_columns || painter->overview_edition != timeline->edition)
        measure_overview(painter, n_columns);
    clg_canvas_box(canvas, (ClgRect){0, area.bottom - 1, area.right, area.bottom}, theme->line);
    area.bottom--;
    clg_canvas_box(canvas, area, theme->background);
    for (uint32_t i = 0; i < n_columns; i++) {
        double x = area.left + i * OVERVIEW_COLUMN_PIXELS;
        draw_overview_column(painter, clg_rect_between(area, x, x + OVERVIEW_COLUMN_PIXELS),
                             &g_array_index(painter->overview, ClgOverviewColumn, i));
    }
    double left = MIN(overview_x(timeline, timeline->view.begin_ns), area.right - 4);
    double right = MAX(overview_x(timeline, timeline->view.end_ns), left + 4);
    ClgColour veil = clg_colour_faded(theme->group, 0.6);
    clg_canvas_box(canvas, clg_rect_between(area, area.left, left), veil);
    clg_canvas_box(canvas, clg_rect_between(area, right, area.right), veil);
    clg_canvas_outline(canvas, (ClgRect){left + 1, area.top + 1, right - 1, area.bottom - 1}, 1,
                       theme->accent);
    clg_canvas_box(canvas, clg_rect_between(area, left, left + 2), theme->accent);
    clg_canvas_box(canvas, clg_rect_between(area, right - 2, right), theme->accent);

    g_autofree char *whole = clg_describe_duration(timeline->bounds.end_ns);
    ClgRect name = clg_rect_between(area, 10, area.left - 10);
    name.right = clg_painter_text_right(painter, name, whole, CLG_FONT_SMALL, theme->faint_text);
    clg_canvas_text(canvas, name, "Device use, whole run", CLG_FONT_SMALL, theme->faint_text);
}

static ClgTime tick_step(const ClgTimeline *timeline)
{
    double least = LEAST_TICK_PIXELS * clg_timeline_ns_per_pixel(timeline);
    for (ClgTime power = 1;; power *= 10) {
        for (ClgTime factor = 1; factor <= 5; factor = factor * factor + 1) {
            if ((double)(factor * power) >= least)
                return factor * power;
        }
    }
}

/* An exact time in the given unit, with as many decimals as `step_ns` needs. */
static char *describe_tick(ClgTime time, ClgTime unit_ns, ClgTime step_ns)
{
    const char *unit = unit_ns == 1         ? "ns"
                       : unit_ns == 1000    ? "µs"
                       : unit_ns == 1000000 ? "ms"
                                            : "s";
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64, time / unit_ns);
    for (ClgTime place = unit_ns; place > step_ns; place /= 10) {
        if (place == unit_ns)
            g_string_append_c(text, '.');
        g_string_append_c(text, (char)('0' + time / (place / 10) % 10));
    }
    g_string_append_printf(text, " %s", unit);
    return g_string_free(text, FALSE);
}

/* What is followed of a running job begins anew at each look, but the ruler keeps the run's time.
 */
static ClgTime find_origin(const ClgTrace *trace)
{
    ClgTime origin = 0;
    for (ClgIndex i = 0; trace->is_live && i < trace->model->n_processes; i++)
        clg_time_raise(&origin, trace->model->processes[i].unrecorded_before_ns);
    return origin;
}

/* Deep in a long trace, ticks count from a round time that stands left of the ruler. */
void clg_draw_ruler(ClgPainter *painter)
{
    const ClgTime second = 1000000000;
    const ClgTimeline *timeline = painter->timeline;
    const ClgTheme *theme = painter->theme;
    ClgCanvas *canvas = painter->canvas;
    ClgRect ruler = timeline->ruler;
    ClgTime step = tick_step(timeline);
    ClgTime origin = find_origin(timeline->runs[CLG_RUN_FIRST].lanes->trace);
    ClgSpan view = clg_span_shift(timeline->view, origin);
    ClgTime first = MAX(0, view.begin_ns) / step * step;
    ClgTime unit = second;
    while (unit > 1 && (unit > 100 * step || unit > view.end_ns))
        unit /= 1000;
    ClgTime base = unit == second ? 0 : first / (1000 * unit) * (1000 * unit);

    ClgRect corner = clg_rect_between(ruler, 10, ruler.left - 10);
    if (base > 0) {
        g_autofree char *time = describe_tick(base, second, 1000 * unit);
        g_autofree char *text = g_strconcat(time, " +", NULL);
        corner.right =
            clg_painter_text_right(painter, corner, text, CLG_FONT_SMALL, theme->text) - 4;
    }
    g_autofree char *length = clg_describe_duration(clg_span_length(timeline->view));
    g_autofree char *shown = g_strconcat(length, " in view", NULL);
    clg_canvas_text(canvas, corner, shown, CLG_FONT_SMALL, theme->faint_text);

    clg_canvas_clip(canvas, (ClgRect){ruler.left, ruler.top, ruler.right, timeline->rows.bottom});
    for (ClgTime time = first; time < view.end_ns; time += step) {
        double x = round(clg_timeline_x(timeline, time - origin));
        clg_canvas_box(canvas, (ClgRect){x, ruler.top + 5, x + 1, ruler.bottom},
                       clg_colour_faded(theme->faint_text, 0.5));
        clg_canvas_box(canvas, clg_rect_between(timeline->rows, x, x + 1), theme->group);
        g_autofree char *label = describe_tick(time - base, unit, step);
        double end = x + 5 + clg_canvas_text_width(canvas, label, CLG_FONT_SMALL);
        if (x >= ruler.left && end <= ruler.right)
            clg_canvas_text(canvas, clg_rect_between(ruler, x + 5, end), label, CLG_FONT_SMALL,
                            theme->faint_text);
    }
}

/* Writes an entry's label and moves `line` on. Returns where its swatch goes, which is nowhere if
 * the line is full. */
static ClgRect add_entry(ClgPainter *painter, ClgRect *line, const char *label)
{
    double width = MIN(140, clg_canvas_text_width(painter->canvas, label, CLG_FONT_SMALL));
    ClgRect swatch = {line->left, line->top + 4, line->left + SWATCH_WIDTH, line->bottom - 4};
    ClgRect text = clg_rect_between(*line, swatch.right + 5, swatch.right + 5 + width);
    line->left = text.right + 12;
    if (text.right > line->right)
        return (ClgRect){0};
    clg_canvas_text(painter->canvas, text, label, CLG_FONT_SMALL, painter->theme->faint_text);
    return swatch;
}

static bool has_estimates(const ClgTimeline *timeline)
{
    for (ClgRunId run = 0; run < CLG_N_RUNS; run++) {
        const ClgLanes *lanes = timeline->runs[run].lanes;
        if (lanes != NULL && lanes->trace->summary->estimates.count > 0)
            return true;
    }
    return false;
}

static void add_highlights(ClgPainter *painter, ClgRect *line, const ClgTrace *trace)
{
    static const char *const labels[] = {"Wait",  "Serialization", "Needless",
                                         "Other", "Gap",           "Critical path"};
    unsigned present = 1U << CLG_HIGHLIGHT_GAPS | 1U << CLG_HIGHLIGHT_CRITICAL_PATH;
    for (uint32_t i = 0; i < clg_count_causes(trace->part->analysis); i++)
        present |= 1U << trace->part->analysis->ranking[i]->family;
    for (ClgHighlight highlight = 0; highlight < CLG_N_HIGHLIGHTS; highlight++) {
        if (!painter->timeline->highlights[highlight] || !(present >> highlight & 1))
            continue;
        ClgRect swatch = add_entry(painter, line, labels[highlight]);
        if (highlight == CLG_HIGHLIGHT_CRITICAL_PATH)
            clg_canvas_box(painter->canvas,
                           (ClgRect){swatch.left, swatch.top + 4, swatch.right, swatch.bottom - 5},
                           painter->theme->highlights[highlight]);
        else
            clg_painter_highlight(painter, swatch, highlight);
    }
}

/* The longest of each run. */
static void add_names(ClgPainter *painter, ClgRect *line)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (ClgRunId run = 0; run < CLG_N_RUNS; run++) {
        const ClgLanes *lanes = painter->timeline->runs[run].lanes;
        for (unsigned i = 0; lanes != NULL && i < MIN(lanes->trace->legend->names->len, MOST_NAMES);
             i++) {
            const ClgName *name = lanes->trace->legend->names->pdata[i];
            if (g_hash_table_add(listed, name->label))
                clg_canvas_box(painter->canvas, add_entry(painter, line, name->label),
                               painter->theme->inks[name->ink]);
        }
    }
}

/* One line, with the most important first. */
void clg_draw_legend(ClgPainter *painter)
{
    static const char *const calls[] = {"Blocking call", "Polling", "Build", "Other call"};
    const ClgTheme *theme = painter->theme;
    const ClgTrace *trace = painter->timeline->runs[CLG_RUN_FIRST].lanes->trace;
    ClgRect area = painter->timeline->legend;
    ClgRect line = {10, area.top + 3, area.right - 10, area.top + 23};
    add_highlights(painter, &line, trace);
    if (has_estimates(painter->timeline))
        clg_painter_estimate(painter, add_entry(painter, &line, "Estimated (~)"),
                             theme->faint_text);
    add_names(painter, &line);
    for (ClgInk ink = CLG_INK_WAIT; ink <= CLG_INK_CALL; ink++) {
        if (trace->legend->call_inks >> ink & 1)
            clg_canvas_box(painter->canvas, add_entry(painter, &line, calls[ink - CLG_INK_WAIT]),
                           theme->inks[ink]);
    }
}
