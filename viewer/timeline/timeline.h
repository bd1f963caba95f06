/* What is on show and where: the runs, the viewport, the place of each row, the selection. It
 * needs no display. Lengths are logical pixels from the top left corner. */
#pragma once

#include "viewer/timeline/canvas.h"
#include "viewer/timeline/marks.h"

/* From top to bottom. */
typedef enum {
    CLG_RUN_FIRST,
    CLG_RUN_WHAT_IF,
    CLG_RUN_SECOND,
    CLG_N_RUNS,
} ClgRunId;

/* What the user has made of a row. */
typedef struct {
    bool is_collapsed;
    bool is_hidden;
    bool is_pinned;
    double height; /* 0 leaves it to the layout */
} ClgRowChoice;

typedef struct {
    ClgLanes *lanes;        /* NULL if the run is not shown */
    ClgTime shift_ns;       /* added to its times, to line it up with the first run */
    ClgRowChoice *choices;  /* for each row */
    uint32_t *place_of_row; /* for each row: its place, or that of the row that stands for it */
} ClgRun;

/* A visible row. `top` counts from the first row, whatever is scrolled into view. */
typedef struct {
    ClgRunId run;
    ClgIndex row; /* CLG_NONE for the heading of a run */
    double top;
    double height;
} ClgRowPlace;

/* The comment says what ClgItem.index is. */
typedef enum {
    CLG_ITEM_NONE,
    CLG_ITEM_ROW,
    CLG_ITEM_COMMAND,  /* a command */
    CLG_ITEM_CALL,     /* a call */
    CLG_ITEM_GAP,      /* one of the gaps of the row's queue */
    CLG_ITEM_LOSS,     /* a finding */
    CLG_ITEM_RANGE,    /* an NVTX range */
    CLG_ITEM_STEP,     /* a step of the main loop */
    CLG_ITEM_FUNCTION, /* one of the trace's `functions` */
    CLG_ITEM_STATE,    /* a ClgDoing */
    CLG_ITEM_BUFFER,   /* a band of the row's memory */
} ClgItemKind;

typedef struct {
    ClgItemKind kind;
    ClgRunId run;
    ClgIndex row;
    ClgIndex index;
    ClgSpan span; /* in the run's own time */
} ClgItem;

typedef enum {
    CLG_HIGHLIGHT_WAITING = CLG_FAMILY_WAITING,
    CLG_HIGHLIGHT_SERIALIZATION = CLG_FAMILY_SERIALIZATION,
    CLG_HIGHLIGHT_NEEDLESS = CLG_FAMILY_NEEDLESS,
    CLG_HIGHLIGHT_OTHER_FINDINGS = CLG_FAMILY_OTHER,
    CLG_HIGHLIGHT_GAPS,
    CLG_HIGHLIGHT_CRITICAL_PATH,
    CLG_N_HIGHLIGHTS,
} ClgHighlight;

typedef struct {
    /* These change only through the functions below. */
    ClgRun runs[CLG_N_RUNS];
    ClgMarks *marks;  /* in the first run, or NULL */
    ClgTrace *part;   /* the first run's trace, narrowed; or NULL */
    uint32_t edition; /* changes with the runs and the marks */
    double width, height;
    ClgRect overview, ruler, rows, legend; /* `rows` is the part right of the names */
    GArray *places;
    uint32_t n_pinned; /* the first places, which do not scroll */
    double pinned_height;
    double content_height;
    double roomy_height; /* what the rows would like to have */
    double scroll;
    ClgSpan bounds;
    ClgSpan view;
    const ClgFinding *finding; /* the one in focus, of `part` or of the first run; or NULL */
    uint32_t instance;

    /* These may be set directly. */
    bool dark;
    bool highlights[CLG_N_HIGHLIGHTS];
    ClgItem selection;
    ClgItem hover;
    double pointer_x, pointer_y; /* where the hover's tooltip goes */
    ClgSpan measured;            /* has no length if nothing is */
} ClgTimeline;

ClgTimeline *clg_timeline_new(void);
void clg_timeline_free(ClgTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgTimeline, clg_timeline_free)

/* Shows a run, or removes it for NULL. A new first run removes all else. */
void clg_timeline_set_run(ClgTimeline *timeline, ClgRunId id, ClgLanes *lanes);

/* Takes the marks, which may be NULL. */
void clg_timeline_set_marks(ClgTimeline *timeline, ClgMarks *marks);

/* Chooses a part of the first run, or all of it for NULL. The findings of the last part go. */
void clg_timeline_set_part(ClgTimeline *timeline, ClgTrace *part);

/* The chosen part, else the first run's trace. */
static inline ClgTrace *clg_timeline_part(const ClgTimeline *timeline)
{
    return timeline->part != NULL ? timeline->part : timeline->runs[CLG_RUN_FIRST].lanes->trace;
}

/* That of the two which has the finding. */
ClgTrace *clg_timeline_trace_of(const ClgTimeline *timeline, const ClgFinding *finding);

/* Layout */

void clg_timeline_lay_out(ClgTimeline *timeline);
void clg_timeline_resize(ClgTimeline *timeline, double width, double height);

/* The height at which nothing needs scrolling. */
double clg_timeline_natural_height(const ClgTimeline *timeline);

/* Of a row of functions; any other has one. */
uint32_t clg_timeline_count_levels(const ClgTimeline *timeline, const ClgRowPlace *place);
ClgRect clg_timeline_level_rect(const ClgTimeline *timeline, const ClgRowPlace *place,
                                uint32_t level);

/* The part of a row of memory from one number of bytes up to another. */
ClgRect clg_timeline_bytes_rect(const ClgTimeline *timeline, const ClgRowPlace *place,
                                uint64_t least, uint64_t most);

void clg_timeline_set_collapsed(ClgTimeline *timeline, ClgRunId run, ClgIndex row, bool collapsed);
void clg_timeline_set_all_collapsed(ClgTimeline *timeline, bool collapsed);

/* A change applies to the whole lane of the row, and a second pin undoes the first. */
typedef enum { CLG_LANE_PIN, CLG_LANE_HIDE, CLG_LANE_RESET_HEIGHT } ClgLaneChange;
void clg_timeline_change_lane(ClgTimeline *timeline, ClgRunId id, ClgIndex row,
                              ClgLaneChange change);
void clg_timeline_set_row_height(ClgTimeline *timeline, ClgRunId id, ClgIndex row, double height);
void clg_timeline_show_hidden(ClgTimeline *timeline);

void clg_timeline_scroll_to(ClgTimeline *timeline, double scroll);

/* Shows a row, opens the groups around it and scrolls it into view. */
void clg_timeline_reveal_row(ClgTimeline *timeline, ClgRunId id, ClgIndex row);

/* Scrolls until a good part of a run is in view. */
void clg_timeline_reveal_run(ClgTimeline *timeline, ClgRunId run);

/* The first place that reaches below `y`; the number of places if there is none. */
uint32_t clg_timeline_place_at(const ClgTimeline *timeline, double y);

static inline const ClgRowPlace *clg_timeline_place(const ClgTimeline *timeline, uint32_t place)
{
    return &g_array_index(timeline->places, ClgRowPlace, place);
}

/* Where a place is now, right of the names, and the part of that which slices fill. */
ClgRect clg_timeline_place_rect(const ClgTimeline *timeline, const ClgRowPlace *place);
ClgRect clg_timeline_slice_rect(const ClgTimeline *timeline, const ClgRowPlace *place);

/* `rect`, narrowed to a span of a run: whole pixels, and at least one. */
ClgRect clg_timeline_span_rect(const ClgTimeline *timeline, ClgRect rect, ClgSpan span,
                               ClgRunId run);
ClgRect clg_timeline_item_rect(const ClgTimeline *timeline, const ClgItem *item);

/* clg_flame_probe for the thread of a row, over the view and so many of its lengths to each side.
 */
GArray *clg_timeline_probe_thread(const ClgTimeline *timeline, const ClgRowPlace *place,
                                  int n_margins);

/* The viewport */

/* Times far out of view are drawn in, to where cairo can still cope with them. */
double clg_timeline_x(const ClgTimeline *timeline, ClgTime time);
ClgTime clg_timeline_time(const ClgTimeline *timeline, double x);
double clg_timeline_ns_per_pixel(const ClgTimeline *timeline);
ClgTime clg_timeline_overview_time(const ClgTimeline *timeline, double x);

/* Keeps the view near the bounds, and longer than a few nanoseconds. */
void clg_timeline_set_view(ClgTimeline *timeline, ClgSpan view);

/* Shows `span` with `margin` times its length to either side. */
void clg_timeline_fit(ClgTimeline *timeline, ClgSpan span, double margin);
void clg_timeline_fit_activity(ClgTimeline *timeline);

/* A factor above 1 zooms in. The time at `x` stays there. */
void clg_timeline_zoom(ClgTimeline *timeline, double factor, double x);
void clg_timeline_pan(ClgTimeline *timeline, double pixels);
void clg_timeline_centre(ClgTimeline *timeline, ClgTime time);
