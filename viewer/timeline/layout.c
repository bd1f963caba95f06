/* Which rows are shown, and where. Queues get the height first. */
#include "viewer/timeline/timeline.h"

#include <math.h>

enum {
    NAMES_WIDTH = 210,
    OVERVIEW_HEIGHT = 30,
    RULER_HEIGHT = 22,
    LEGEND_HEIGHT = 24,
    HEADING_HEIGHT = 24,
    GROUP_HEIGHT = 20,
    STRIP_HEIGHT = 18,
    LEVEL_HEIGHT = 18,
    FEWEST_LEVELS = 3,
    LEAST_HEIGHT = 15,
    ROOMY_HEIGHT = 24,
    USUAL_QUEUE_HEIGHT = 44,
    MOST_QUEUE_HEIGHT = 80,
    MOST_HEIGHT = 240,
};

/* The other lanes grow up to this much to use a tall window. */
#define MOST_STRETCH 2.5

/* The share of the height that queues keep when not all rows fit. */
#define SHARE_OF_QUEUES 0.6

typedef struct {
    double queue;
    double stretch;
} Sizes;

static const ClgRow *row_of(const ClgTimeline *timeline, const ClgRowPlace *place)
{
    return clg_lanes_row(timeline->runs[place->run].lanes, place->row);
}

static double height_of(const ClgTimeline *timeline, const ClgRowPlace *place, Sizes sizes)
{
    if (place->row == CLG_NONE)
        return HEADING_HEIGHT;
    const ClgRowChoice *choice = &timeline->runs[place->run].choices[place->row];
    const ClgRow *row = row_of(timeline, place);
    double stretch = sizes.stretch;
    if (choice->height > 0)
        return choice->height;
    switch (row->kind) {
    case CLG_ROW_QUEUE:
        return sizes.queue;
    case CLG_ROW_FINDING:
        return STRIP_HEIGHT;
    case CLG_ROW_CALLS:
        return floor(12 * (1 + stretch));
    case CLG_ROW_CPU:
        return floor(row->level > 0 ? 16 : 12 * (1 + stretch));
    case CLG_ROW_STEPS:
        return floor(16 * (1 + stretch));
    case CLG_ROW_RANGES:
    case CLG_ROW_STATE:
        return LEVEL_HEIGHT + 1;
    case CLG_ROW_FUNCTIONS:
        return 1 + LEVEL_HEIGHT * MIN(row->past_depth - row->first_depth,
                                      floor(FEWEST_LEVELS * stretch * stretch));
    case CLG_ROW_MEMORY:
        return floor(26 * stretch);
    case CLG_ROW_PROCESS:
    case CLG_ROW_DEVICE:
        return choice->is_collapsed ? floor(26 * stretch) : GROUP_HEIGHT;
    default:
        return GROUP_HEIGHT;
    }
}

static double total_height(const ClgTimeline *timeline, Sizes sizes)
{
    double total = 0;
    for (unsigned i = 0; i < timeline->places->len; i++)
        total += height_of(timeline, clg_timeline_place(timeline, i), sizes);
    return total;
}

static bool shows_several_runs(const ClgTimeline *timeline)
{
    return timeline->runs[CLG_RUN_WHAT_IF].lanes != NULL ||
           timeline->runs[CLG_RUN_SECOND].lanes != NULL;
}

/* Runs that are compared must fit on one screen, so they lose their detail as needed. */
typedef enum { DETAIL_QUEUES, DETAIL_CALLS, DETAIL_ALL } Detail;

static Detail detail_of(const ClgLanes *lanes, const ClgRow *row)
{
    switch (row->kind) {
    case CLG_ROW_PROCESS:
    case CLG_ROW_DEVICE:
    case CLG_ROW_QUEUE:
    case CLG_ROW_HIDDEN:
        return DETAIL_QUEUES;
    case CLG_ROW_CALLS:
        return lanes->n_working_processes > 0 ? DETAIL_CALLS : DETAIL_QUEUES;
    case CLG_ROW_FINDING:
    case CLG_ROW_STEPS:
    case CLG_ROW_RANGES:
        return DETAIL_CALLS;
    default:
        return row->kind == CLG_ROW_CPU && row->level == 0 ? DETAIL_CALLS : DETAIL_ALL;
    }
}

static bool has_hidden_rows(const ClgRun *run)
{
    for (ClgIndex row = 0; row < run->lanes->rows->len; row++) {
        if (run->choices[row].is_hidden && !clg_lanes_row(run->lanes, row)->is_empty)
            return true;
    }
    return false;
}

static bool is_shown(const ClgRun *run, ClgIndex index, Detail detail)
{
    const ClgRow *row = clg_lanes_row(run->lanes, index);
    if (run->choices[index].is_hidden || detail_of(run->lanes, row) > detail)
        return false;
    for (ClgIndex group = row->parent; group != CLG_NONE;
         group = clg_lanes_row(run->lanes, group)->parent) {
        if (run->choices[group].is_collapsed)
            return false;
    }
    if (row->kind == CLG_ROW_HIDDEN)
        return has_hidden_rows(run);
    return row->kind != CLG_ROW_PROCESS || run->lanes->trace->model->n_processes > 1 ||
           run->choices[index].is_collapsed;
}

static void add_place(ClgTimeline *timeline, ClgRunId id, ClgIndex row)
{
    if (row != CLG_NONE)
        timeline->runs[id].place_of_row[row] = timeline->places->len;
    g_array_append_val(timeline->places, ((ClgRowPlace){.run = id, .row = row}));
}

/* A row with no place of its own has that of its group, or else of a row near it. */
static void lend_places(ClgRun *run)
{
    uint32_t count = run->lanes->rows->len;
    uint32_t near = CLG_NONE;
    for (ClgIndex row = 0; near == CLG_NONE; row++)
        near = run->place_of_row[row];
    for (ClgIndex row = 0; row < count; row++) {
        if (run->place_of_row[row] != CLG_NONE)
            near = run->place_of_row[row];
        else
            run->place_of_row[row] =
                run->choices[row].is_hidden && run->place_of_row[count - 1] != CLG_NONE
                    ? run->place_of_row[count - 1]
                    : near;
    }
}

static void list_places(ClgTimeline *timeline, Detail detail)
{
    g_array_set_size(timeline->places, 0);
    for (ClgRunId id = 0; id < CLG_N_RUNS; id++) {
        ClgRun *run = &timeline->runs[id];
        for (ClgIndex row = 0; run->lanes != NULL && row < run->lanes->rows->len; row++) {
            run->place_of_row[row] = CLG_NONE;
            if (run->choices[row].is_pinned && !run->choices[row].is_hidden)
                add_place(timeline, id, row);
        }
    }
    timeline->n_pinned = timeline->places->len;
    for (ClgRunId id = 0; id < CLG_N_RUNS; id++) {
        ClgRun *run = &timeline->runs[id];
        if (run->lanes == NULL)
            continue;
        if (shows_several_runs(timeline))
            add_place(timeline, id, CLG_NONE);
        for (ClgIndex row = 0; row < run->lanes->rows->len; row++) {
            if (run->place_of_row[row] == CLG_NONE && is_shown(run, row, detail))
                add_place(timeline, id, row);
        }
        lend_places(run);
    }
}

static Sizes choose_sizes(const ClgTimeline *timeline, double room)
{
    double others = total_height(timeline, (Sizes){0, 1});
    double n_queues = MAX(1, total_height(timeline, (Sizes){1, 1}) - others);
    double least = shows_several_runs(timeline) ? 0 : room * SHARE_OF_QUEUES / n_queues;
    double queue = MAX((room - others) / n_queues, MIN(least, USUAL_QUEUE_HEIGHT));
    Sizes sizes = {floor(CLAMP(queue, LEAST_HEIGHT, MOST_QUEUE_HEIGHT)), MOST_STRETCH};
    while (sizes.stretch > 1 && total_height(timeline, sizes) > room)
        sizes.stretch -= 0.125;
    return sizes;
}

void clg_timeline_lay_out(ClgTimeline *timeline)
{
    double width = timeline->width;
    double left = floor(MIN(NAMES_WIDTH, width / 3));
    timeline->overview = (ClgRect){left, 0, width, OVERVIEW_HEIGHT};
    timeline->ruler = (ClgRect){left, OVERVIEW_HEIGHT, width, OVERVIEW_HEIGHT + RULER_HEIGHT};
    double bottom = MAX(timeline->ruler.bottom, timeline->height - LEGEND_HEIGHT);
    timeline->rows = (ClgRect){left, timeline->ruler.bottom, width, bottom};
    timeline->legend = (ClgRect){0, bottom, width, bottom + LEGEND_HEIGHT};

    double room = bottom - timeline->rows.top;
    list_places(timeline, shows_several_runs(timeline) ? DETAIL_CALLS : DETAIL_ALL);
    timeline->roomy_height = total_height(timeline, (Sizes){USUAL_QUEUE_HEIGHT, 1.25});
    if (shows_several_runs(timeline) && total_height(timeline, (Sizes){ROOMY_HEIGHT, 1}) > room)
        list_places(timeline, DETAIL_QUEUES);
    Sizes sizes = choose_sizes(timeline, room);
    timeline->content_height = timeline->pinned_height = 0;
    for (unsigned i = 0; i < timeline->places->len; i++) {
        ClgRowPlace *place = &g_array_index(timeline->places, ClgRowPlace, i);
        place->top = timeline->content_height;
        place->height = height_of(timeline, place, sizes);
        timeline->content_height += place->height;
        timeline->pinned_height += i < timeline->n_pinned ? place->height : 0;
    }
    /* Pinned rows that leave too little room scroll with the rest. */
    if (timeline->pinned_height > room * SHARE_OF_QUEUES)
        timeline->pinned_height = timeline->n_pinned = 0;
    clg_timeline_scroll_to(timeline, timeline->scroll);
}

void clg_timeline_resize(ClgTimeline *timeline, double width, double height)
{
    timeline->width = MAX(width, 3);
    timeline->height = height;
    clg_timeline_lay_out(timeline);
}

double clg_timeline_natural_height(const ClgTimeline *timeline)
{
    return timeline->rows.top + LEGEND_HEIGHT + timeline->roomy_height;
}

void clg_timeline_set_collapsed(ClgTimeline *timeline, ClgRunId run, ClgIndex row, bool collapsed)
{
    if (clg_row_is_group(clg_lanes_row(timeline->runs[run].lanes, row)))
        timeline->runs[run].choices[row].is_collapsed = collapsed;
    clg_timeline_lay_out(timeline);
}

void clg_timeline_set_all_collapsed(ClgTimeline *timeline, bool collapsed)
{
    for (ClgRun *run = timeline->runs; run < timeline->runs + CLG_N_RUNS; run++) {
        for (ClgIndex row = 0; run->lanes != NULL && row < run->lanes->rows->len; row++) {
            if (clg_lanes_row(run->lanes, row)->kind == CLG_ROW_PROCESS)
                run->choices[row].is_collapsed = collapsed;
        }
    }
    clg_timeline_lay_out(timeline);
}

void clg_timeline_change_lane(ClgTimeline *timeline, ClgRunId id, ClgIndex row,
                              ClgLaneChange change)
{
    ClgRun *run = &timeline->runs[id];
    const ClgRow *rows = clg_lanes_row(run->lanes, 0);
    if (!clg_row_is_lane(&rows[row]))
        return;
    while (rows[row].title == NULL && rows[row].level > 0)
        row--;
    bool pins = !run->choices[row].is_pinned;
    ClgIndex first = row;
    do {
        ClgRowChoice *choice = &run->choices[row];
        choice->is_hidden |= change == CLG_LANE_HIDE;
        choice->is_pinned = change == CLG_LANE_PIN ? pins : choice->is_pinned;
        choice->height = change == CLG_LANE_RESET_HEIGHT ? 0 : choice->height;
    } while (rows[++row].level > rows[first].level);
    clg_timeline_lay_out(timeline);
}

void clg_timeline_set_row_height(ClgTimeline *timeline, ClgRunId id, ClgIndex row, double height)
{
    const ClgRow *lane = clg_lanes_row(timeline->runs[id].lanes, row);
    double least = lane->kind == CLG_ROW_FUNCTIONS ? LEVEL_HEIGHT + 1 : LEAST_HEIGHT;
    if (clg_row_is_lane(lane))
        timeline->runs[id].choices[row].height = round(CLAMP(height, least, MOST_HEIGHT));
    clg_timeline_lay_out(timeline);
}

void clg_timeline_show_hidden(ClgTimeline *timeline)
{
    for (ClgRun *run = timeline->runs; run < timeline->runs + CLG_N_RUNS; run++) {
        for (ClgIndex row = 0; run->lanes != NULL && row < run->lanes->rows->len; row++)
            run->choices[row].is_hidden = clg_lanes_row(run->lanes, row)->is_empty;
    }
    clg_timeline_lay_out(timeline);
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
        run->choices[group].is_collapsed = false;
    run->choices[row].is_hidden = false;
    clg_timeline_lay_out(timeline);
    const ClgRowPlace *place = clg_timeline_place(timeline, run->place_of_row[row]);
    double least = place->top + place->height - (timeline->rows.bottom - timeline->rows.top);
    if (run->place_of_row[row] >= timeline->n_pinned)
        clg_timeline_scroll_to(
            timeline, MIN(place->top - timeline->pinned_height, MAX(timeline->scroll, least)));
}

void clg_timeline_reveal_run(ClgTimeline *timeline, ClgRunId run)
{
    double top = clg_timeline_place(timeline, timeline->runs[run].place_of_row[0])->top;
    clg_timeline_scroll_to(timeline, top - (timeline->rows.bottom - timeline->rows.top) / 2);
}

uint32_t clg_timeline_place_at(const ClgTimeline *timeline, double y)
{
    bool is_pinned = y < timeline->rows.top + timeline->pinned_height;
    uint32_t first = is_pinned ? 0 : timeline->n_pinned;
    for (uint32_t past = is_pinned ? timeline->n_pinned : timeline->places->len; first < past;) {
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
    double top = timeline->rows.top + place->top -
                 (place->top < timeline->pinned_height ? 0 : timeline->scroll);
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
    double margin = row->kind == CLG_ROW_CPU || place->height < ROOMY_HEIGHT ? 2 : 4;
    rect.top += margin;
    rect.bottom -= row->kind == CLG_ROW_CALLS ? 1 : row->kind == CLG_ROW_FINDING ? 4 : margin - 1;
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
