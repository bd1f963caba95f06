#pragma once

#include "viewer/timeline/draw.h"
#include "viewer/timeline/theme.h"

enum {
    CLG_CELL_PIXELS = 5,   /* slices that begin closer than this are merged */
    CLG_HATCH_PIXELS = 14, /* anything narrower has a flat tint, as a hatching would be noise */
    CLG_PADDING = 6,
};

#define CLG_DIMMED 0.2 /* the opacity of what is not marked */

/* One column of the overview: shares of its time, from 0 to 1. */
typedef struct {
    float busy;
    float lost[CLG_FAMILY_OTHER + 1];
    bool marked;
} ClgOverviewColumn;

struct ClgPainter {
    ClgCanvas *canvas;
    GArray *overview; /* of ClgOverviewColumn */
    uint32_t overview_edition;

    /* For the frame being drawn. */
    const ClgTimeline *timeline;
    const ClgTheme *theme;
    GByteArray *hanging; /* for each x of the row being drawn: how deep losses hang there */
    GHashTable *pieces;  /* from a track to its array of ClgPiece */
};

typedef struct {
    ClgPainter *painter;
    ClgRunId run;
    const ClgLanes *lanes;
    const ClgRow *row;
    bool collapsed;
    ClgRect whole;
    ClgRect slices;
    ClgSpan view; /* in the run's own time */
} ClgDrawnRow;

static inline ClgDrawnRow clg_drawn_row(ClgPainter *painter, const ClgRowPlace *place)
{
    const ClgTimeline *timeline = painter->timeline;
    const ClgRun *run = &timeline->runs[place->run];
    return (ClgDrawnRow){painter,
                         place->run,
                         run->lanes,
                         clg_lanes_row(run->lanes, place->row),
                         run->choices[place->row].is_collapsed,
                         clg_timeline_place_rect(timeline, place),
                         clg_timeline_slice_rect(timeline, place),
                         clg_span_shift(timeline->view, -run->shift_ns)};
}

static inline bool clg_row_shows_chart(const ClgDrawnRow *row)
{
    return row->collapsed && row->row->kind != CLG_ROW_OTHER_THREADS;
}

/* The pieces of a track that are in view. */
GArray *clg_painter_pieces(ClgPainter *painter, const ClgTrack *track, ClgRunId run);

/* `rect`, narrowed to the piece `*next` and all that follow with no pixel between. Moves `next`
 * past them. */
ClgRect clg_painter_join_pieces(const ClgPainter *painter, GArray *pieces, unsigned *next,
                                ClgRect rect, ClgRunId run);

/* Fills a rectangle with the tint and the hatching of a highlight. */
void clg_painter_highlight(ClgPainter *painter, ClgRect rect, ClgHighlight highlight);

/* The same without the hatching. */
void clg_painter_tint(ClgPainter *painter, ClgRect rect, ClgHighlight highlight);

/* A command whose times are estimates: hollow, with an outline of its colour. */
void clg_painter_estimate(ClgPainter *painter, ClgRect rect, ClgColour colour);

/* Text at the right of `rect`. Returns where it begins. */
double clg_painter_text_right(ClgPainter *painter, ClgRect rect, const char *text, ClgFont font,
                              ClgColour colour);

/* Text on a plate, in the middle of the visible part of `rect`. Returns false if it is too long. */
bool clg_painter_plate(ClgPainter *painter, ClgRect rect, const char *text, ClgColour colour,
                       ClgColour plate);

void clg_draw_overview(ClgPainter *painter);
void clg_draw_ruler(ClgPainter *painter); /* with its grid */
void clg_draw_legend(ClgPainter *painter);
void clg_draw_row(ClgPainter *painter, const ClgRowPlace *place);
void clg_draw_name(ClgPainter *painter, const ClgRowPlace *place);
void clg_draw_track(ClgPainter *painter, const ClgRowPlace *place);
void clg_draw_steps(ClgPainter *painter, const ClgRowPlace *place);
void clg_draw_ranges(ClgPainter *painter, const ClgRowPlace *place);
void clg_draw_thread(ClgPainter *painter, const ClgRowPlace *place); /* functions or states */
void clg_draw_memory(ClgPainter *painter, const ClgRowPlace *place);
void clg_draw_pauses(ClgPainter *painter, const ClgRowPlace *place);
void clg_draw_finding_bands(ClgPainter *painter);
void clg_draw_selection(ClgPainter *painter);
void clg_draw_measured(ClgPainter *painter);
void clg_draw_tooltip(ClgPainter *painter);

/* A line for the time a command was queued, and a thicker one for the time it was submitted. */
void clg_draw_phases(ClgPainter *painter, ClgRect rect, ClgRunId run, const ClgCommand *command,
                     ClgColour colour);
