/* A sorted run of spans that do not overlap, with prefix sums, so that any stretch of it can be
 * found and added up in logarithmic time. It holds indexes into the trace, not copies. */
#pragma once

#include "viewer/timeline/trace.h"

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
    const ClgTrace *trace;
    const ClgSpan *spans; /* if not NULL, these times replace the trace's */
    const ClgGap *gaps;
    const ClgFinding *finding;
    const ClgIndex *functions; /* for each span */
} ClgSpanSource;

typedef struct {
    ClgSpanSource source;
    uint32_t count;
    ClgIndex first_id;
    ClgIndex *ids; /* NULL while the ids count up from first_id */
    uint32_t inks; /* a bit for each ink in it */
    uint32_t block_width;
    ClgTime *blocks;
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
    uint32_t first; /* position in the track */
    uint32_t count;
    ClgSums sums;
} ClgPiece;

ClgTrack *clg_track_new(ClgSpanSource source);
void clg_track_free(ClgTrack *track);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgTrack, clg_track_free)

void clg_track_append(ClgTrack *track, ClgIndex id);

/* Whether the spans are in order and do not overlap, as clg_track_seal needs them. */
bool clg_track_is_orderly(const ClgTrack *track);

/* Call after the last append and before any search. */
void clg_track_seal(ClgTrack *track);

/* Takes an unsealed track of any spans and deals them out to sealed tracks, each to the first one
 * with room. Spans that would need more than `most` tracks are counted in `left_out`. */
GPtrArray *clg_track_stack(ClgTrack *track, uint32_t most, uint32_t *left_out);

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

/* The exact time that spans cover within `wanted`. */
ClgSums clg_track_sum(const ClgTrack *track, ClgSpan wanted);
ClgTime clg_sums_total(const ClgSums *sums);

/* Appends the ClgPieces that show `wanted`: at most about three for each `cell_ns` of it. A span of
 * at least `cell_ns` is always a piece of its own. */
void clg_track_cut(const ClgTrack *track, ClgSpan wanted, ClgTime cell_ns, GArray *pieces);
