/* A sorted run of spans that do not overlap, with prefix sums, so that any stretch of it can be
 * found and added up in logarithmic time. It holds indexes into the trace, not copies. Far out, the
 * sums alone answer, so that a trace which is read on demand stays on its disk. */
#pragma once

#include "libtrace/overview/legend.h"

typedef enum {
    CLG_SPANS_COMMANDS,
    CLG_SPANS_CALLS,
    CLG_SPANS_GAPS,
    CLG_SPANS_LOSSES,
    CLG_SPANS_RANGES,
    CLG_SPANS_STEPS, /* these two need `spans` */
    CLG_SPANS_FUNCTIONS,
} ClgSpanKind;

/* What the ids of a track index. */
typedef struct {
    ClgSpanKind kind;
    const ClgLegend *legend;
    const ClgSpan *spans; /* if not NULL, these times replace the trace's */
    const ClgGap *gaps;
    const ClgFinding *finding;
    const ClgAnalysis *part;   /* that has the finding: of the whole run, or of a window */
    const ClgIndex *functions; /* for each span */
} ClgSpanSource;

/* The columns of a row, which stands before a block of spans. A last row stands after all. */
enum {
    CLG_BLOCK_POSITION,
    CLG_BLOCK_BEGIN,
    CLG_BLOCK_PREVIOUS_END,
    CLG_BLOCK_CRITICAL, /* from here on: sums of all earlier spans, as in ClgSums */
    CLG_BLOCK_ESTIMATED,
    CLG_BLOCK_INKS, /* one for each ink of the track */
};

/* A block of one scale joins CLG_BLOCK_SIZE of the scale before, or at most so many spans. */
enum { CLG_BLOCK_SIZE = 32, CLG_MOST_SCALES = 7 };

typedef struct {
    ClgTime *rows;
    uint32_t n_blocks;
} ClgScale;

typedef struct {
    ClgSpanSource source;
    uint32_t count;
    ClgIndex first_id;
    ClgIndex *ids;   /* NULL while the ids count up from first_id */
    uint32_t inks;   /* a bit for each ink in it */
    bool is_orderly; /* once sealed: the spans are in order and apart, as any search needs them */
    uint32_t row_width;
    uint32_t n_scales;
    ClgScale scales[CLG_MOST_SCALES]; /* the finest first */
} ClgTrack;

/* Time summed over spans. All but commands and calls count under ink 0. */
typedef struct {
    ClgTime ink_ns[CLG_N_INKS];
    ClgTime critical_ns;
    ClgTime estimated_ns;
} ClgSums;

/* What is drawn as one: a single span, or neighbours too close to tell apart. */
typedef struct {
    ClgSpan span;
    ClgTime previous_end_ns; /* of the span before it, or 0 */
    uint32_t first;          /* position in the track */
    uint32_t count;
    ClgSums sums;
} ClgPiece;

ClgTrack *clg_track_new(ClgSpanSource source);
void clg_track_free(ClgTrack *track);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgTrack, clg_track_free)

void clg_track_append(ClgTrack *track, ClgIndex id);

/* Call after the last append and before any search. */
void clg_track_seal(ClgTrack *track);

/* A sealed track of the ids below `count`. */
ClgTrack *clg_track_new_of_all(ClgSpanSource source, uint32_t count);

/* Spans that may overlap, each on the first of several tracks that has room for it. */
typedef struct {
    ClgTrack **tracks;
    uint32_t n_tracks;
    uint32_t left_out; /* spans that found no room */
} ClgLevels;

enum { CLG_MOST_LEVELS = 128 };

/* Takes an unsealed track of any spans, and gives from 1 to `most` sealed ones. */
ClgLevels clg_track_stack(ClgTrack *track, uint32_t most);
void clg_levels_clear(ClgLevels *levels);

static inline ClgIndex clg_track_id(const ClgTrack *track, uint32_t position)
{
    return track->ids != NULL ? track->ids[position] : track->first_id + position;
}

ClgSpan clg_track_span(const ClgTrack *track, uint32_t position);
ClgInk clg_track_ink(const ClgTrack *track, uint32_t position);
bool clg_track_is_estimated(const ClgTrack *track, uint32_t position);

/* How many spans begin before `time`. */
uint32_t clg_track_count_before(const ClgTrack *track, ClgTime time);

/* The position of the span closest to `time`, and how far it is; CLG_NONE in an empty track. */
uint32_t clg_track_nearest(const ClgTrack *track, ClgTime time, ClgTime *distance_ns);

/* The position of an id whose span begins at `begin_ns`, or CLG_NONE. */
uint32_t clg_track_find(const ClgTrack *track, ClgIndex id, ClgTime begin_ns);

/* The time that spans cover within `wanted`. At each end it may be off by less than `slack_ns`. */
ClgSums clg_track_sum(const ClgTrack *track, ClgSpan wanted, ClgTime slack_ns);
ClgTime clg_sums_total(const ClgSums *sums);

/* Whether a span begins within `wanted`, or perhaps only near or across it. */
bool clg_track_begins_in(const ClgTrack *track, ClgSpan wanted, ClgTime slack_ns);

/* Appends the ClgPieces that show `wanted`: at most about three for each `cell_ns` of it. A span of
 * at least `cell_ns` is always a piece of its own. */
void clg_track_cut(const ClgTrack *track, ClgSpan wanted, ClgTime cell_ns, GArray *pieces);

/* Where an instance of a finding of `part` lies in the whole run. */
ClgSpan clg_instance_span_in_whole(const ClgAnalysis *part, const ClgFinding *finding,
                                   uint32_t instance);
