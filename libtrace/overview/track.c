#include "libtrace/overview/track.h"

#include <stdlib.h>

/* A block's spans lie within so many calls or commands, so looking into it reads little. */
enum { WIDEST_BLOCK = 512 };

ClgSpan clg_instance_span_in_whole(const ClgAnalysis *part, const ClgFinding *finding,
                                   uint32_t instance)
{
    ClgSpan span = clg_finding_instance_span(part, finding, instance);
    return clg_span_shift(span, clg_trace_time(part->model, span.begin_ns) - span.begin_ns);
}

static inline ClgSpan span_of_id(const ClgSpanSource *source, ClgIndex id)
{
    const ClgModel *model = source->legend->summary->model;
    if (source->spans != NULL)
        return source->spans[id];
    switch (source->kind) {
    case CLG_SPANS_COMMANDS:
        return (ClgSpan){model->commands[id].start_ns, model->commands[id].end_ns};
    case CLG_SPANS_CALLS:
        return (ClgSpan){model->calls[id].begin_ns, clg_call_end(model, id)};
    case CLG_SPANS_GAPS:
        return (ClgSpan){source->gaps[id].begin_ns, source->gaps[id].end_ns};
    case CLG_SPANS_RANGES:
        return (ClgSpan){model->ranges[id].begin_ns, model->ranges[id].end_ns};
    default:
        return clg_instance_span_in_whole(source->part, source->finding, id);
    }
}

static inline ClgInk ink_of_id(const ClgSpanSource *source, ClgIndex id)
{
    if (source->kind == CLG_SPANS_COMMANDS)
        return clg_legend_command_name(source->legend, id)->ink;
    if (source->kind == CLG_SPANS_CALLS)
        return source->legend->ink_of_site[source->legend->summary->model->calls[id].site];
    return 0;
}

static inline bool is_critical(const ClgSpanSource *source, ClgIndex id)
{
    const ClgCriticalPath *path = &source->legend->summary->analysis->critical_path;
    if (source->spans != NULL || source->kind > CLG_SPANS_CALLS)
        return false;
    return clg_bit_is_set(source->kind == CLG_SPANS_CALLS ? path->call_bits : path->command_bits,
                          id);
}

static inline bool is_estimated(const ClgSpanSource *source, ClgIndex id)
{
    return source->kind == CLG_SPANS_COMMANDS &&
           clg_command_is_estimated(&source->legend->summary->model->commands[id]);
}

ClgSpan clg_track_span(const ClgTrack *track, uint32_t position)
{
    return span_of_id(&track->source, clg_track_id(track, position));
}

ClgInk clg_track_ink(const ClgTrack *track, uint32_t position)
{
    return ink_of_id(&track->source, clg_track_id(track, position));
}

bool clg_track_is_estimated(const ClgTrack *track, uint32_t position)
{
    return is_estimated(&track->source, clg_track_id(track, position));
}

static inline void add_time(const ClgSpanSource *source, ClgIndex id, ClgTime ns, ClgSums *sums)
{
    sums->ink_ns[ink_of_id(source, id)] += ns;
    if (is_critical(source, id))
        sums->critical_ns += ns;
    if (is_estimated(source, id))
        sums->estimated_ns += ns;
}

ClgTrack *clg_track_new(ClgSpanSource source)
{
    ClgTrack *track = g_new0(ClgTrack, 1);
    track->source = source;
    return track;
}

void clg_track_free(ClgTrack *track)
{
    if (track == NULL)
        return;
    g_free(track->ids);
    for (uint32_t i = 0; i < track->n_scales; i++)
        g_free(track->scales[i].rows);
    g_free(track);
}

static void push_id(ClgTrack *track, ClgIndex id)
{
    track->ids = clg_model_grow(track->ids, track->count, sizeof *track->ids);
    track->ids[track->count++] = id;
}

static void spell_out_ids(ClgTrack *track)
{
    if (track->ids != NULL)
        return;
    uint32_t count = track->count;
    for (track->count = 0; track->count < count;)
        push_id(track, track->first_id + track->count);
}

void clg_track_append(ClgTrack *track, ClgIndex id)
{
    track->inks |= 1U << ink_of_id(&track->source, id);
    if (track->count == 0)
        track->first_id = id;
    if (track->ids == NULL && id == track->first_id + track->count) {
        track->count++;
        return;
    }
    spell_out_ids(track);
    push_id(track, id);
}

/* A place between two spans, with the sums of all before it. */
typedef struct {
    uint32_t position;
    ClgTime begin_ns; /* of the span after it; at the end of the track, where that ends */
    ClgTime previous_end_ns;
    ClgSums sums;
} Cursor;

static inline ClgTime *row_at(const ClgTrack *track, uint32_t scale, uint32_t block)
{
    return &track->scales[scale].rows[(size_t)block * track->row_width];
}

static ClgTime *add_row(ClgTrack *track, uint32_t scale, uint32_t block)
{
    ClgScale *own = &track->scales[scale];
    own->rows = clg_model_grow(own->rows, block, track->row_width * sizeof *own->rows);
    own->n_blocks = block;
    return row_at(track, scale, block);
}

static void put_cursor(const ClgTrack *track, const Cursor *cursor, ClgTime *row)
{
    row[CLG_BLOCK_POSITION] = cursor->position;
    row[CLG_BLOCK_BEGIN] = cursor->begin_ns;
    row[CLG_BLOCK_PREVIOUS_END] = cursor->previous_end_ns;
    row[CLG_BLOCK_CRITICAL] = cursor->sums.critical_ns;
    row[CLG_BLOCK_ESTIMATED] = cursor->sums.estimated_ns;
    row += CLG_BLOCK_INKS;
    for (uint32_t inks = track->inks; inks != 0; inks &= inks - 1)
        *row++ = cursor->sums.ink_ns[__builtin_ctz(inks)];
}

static void take_cursor(const ClgTrack *track, const ClgTime *row, Cursor *cursor)
{
    cursor->position = (uint32_t)row[CLG_BLOCK_POSITION];
    cursor->begin_ns = row[CLG_BLOCK_BEGIN];
    cursor->previous_end_ns = row[CLG_BLOCK_PREVIOUS_END];
    cursor->sums.critical_ns = row[CLG_BLOCK_CRITICAL];
    cursor->sums.estimated_ns = row[CLG_BLOCK_ESTIMATED];
    row += CLG_BLOCK_INKS;
    for (uint32_t inks = track->inks; inks != 0; inks &= inks - 1)
        cursor->sums.ink_ns[__builtin_ctz(inks)] = *row++;
}

/* Where in the trace's arrays a span is found. */
static int64_t address_of(const ClgSpanSource *source, ClgIndex id)
{
    bool is_instance = source->kind == CLG_SPANS_LOSSES && source->spans == NULL;
    return is_instance ? source->finding->instances[id] : id;
}

/* The block that is being filled. */
typedef struct {
    uint32_t position;
    int64_t address;
    ClgTime begin_ns;
    ClgTime usual_ns; /* the length of a full block around here */
    bool is_closed;
} Block;

/* A span or a pause that outlasts a usual block gets a border, so that no view has to look into a
 * block to draw it. Returns whether the span begins a new block. */
static bool place_span(Block *block, const Cursor *cursor, ClgSpan span, int64_t address)
{
    bool is_full = cursor->position - block->position == CLG_BLOCK_SIZE;
    if (is_full)
        block->usual_ns = cursor->previous_end_ns - block->begin_ns;
    bool stands_out = span.end_ns - cursor->previous_end_ns > block->usual_ns;
    if (!is_full && !stands_out && !block->is_closed &&
        ABS(address - block->address) < WIDEST_BLOCK)
        return false;
    *block = (Block){cursor->position, address, span.begin_ns,
                     block->usual_ns + (stands_out ? block->usual_ns / 2 + 1 : 0),
                     clg_span_length(span) > block->usual_ns};
    return true;
}

static bool add_finest_scale(ClgTrack *track)
{
    Cursor cursor = {0};
    uint32_t n_blocks = 0;
    Block block = {.usual_ns = CLG_MAX_TIME, .is_closed = true};
    for (; cursor.position < track->count; cursor.position++) {
        ClgIndex id = clg_track_id(track, cursor.position);
        ClgSpan span = span_of_id(&track->source, id);
        if (span.end_ns < span.begin_ns || (n_blocks > 0 && span.begin_ns < cursor.previous_end_ns))
            return false;
        cursor.begin_ns = span.begin_ns;
        if (place_span(&block, &cursor, span, address_of(&track->source, id)))
            put_cursor(track, &cursor, add_row(track, 0, n_blocks++));
        add_time(&track->source, id, clg_span_length(span), &cursor.sums);
        cursor.previous_end_ns = span.end_ns;
    }
    cursor.begin_ns = cursor.previous_end_ns;
    put_cursor(track, &cursor, add_row(track, 0, n_blocks));
    return true;
}

void clg_track_seal(ClgTrack *track)
{
    track->row_width = CLG_BLOCK_INKS + (uint32_t)__builtin_popcount(track->inks);
    track->is_orderly = add_finest_scale(track);
    uint32_t scale = 0;
    for (; track->is_orderly && track->scales[scale].n_blocks > CLG_BLOCK_SIZE; scale++) {
        uint32_t n_finer = track->scales[scale].n_blocks;
        for (uint32_t block = 0; block * CLG_BLOCK_SIZE < n_finer + CLG_BLOCK_SIZE; block++)
            memcpy(add_row(track, scale + 1, block),
                   row_at(track, scale, MIN(block * CLG_BLOCK_SIZE, n_finer)),
                   track->row_width * sizeof(ClgTime));
    }
    track->n_scales = scale + 1;
}

ClgTrack *clg_track_new_of_all(ClgSpanSource source, uint32_t count)
{
    ClgTrack *track = clg_track_new(source);
    track->count = count;
    for (ClgIndex id = 0; id < count; id++)
        track->inks |= 1U << ink_of_id(&source, id);
    clg_track_seal(track);
    return track;
}

static int compare_begins(const void *a, const void *b, void *source)
{
    ClgIndex first_id = *(const ClgIndex *)a;
    ClgIndex second_id = *(const ClgIndex *)b;
    ClgTime first = span_of_id(source, first_id).begin_ns;
    ClgTime second = span_of_id(source, second_id).begin_ns;
    if (first == second)
        return (first_id > second_id) - (first_id < second_id);
    return first < second ? -1 : 1;
}

static void deal_out(ClgTrack *track, uint32_t most, ClgLevels *levels)
{
    spell_out_ids(track);
    qsort_r(track->ids, track->count, sizeof *track->ids, compare_begins, &track->source);
    g_autofree ClgTime *reached = g_new0(ClgTime, most);
    for (uint32_t i = 0; i < track->count; i++) {
        ClgSpan span = span_of_id(&track->source, track->ids[i]);
        uint32_t level = 0;
        while (level < levels->n_tracks && reached[level] > span.begin_ns)
            level++;
        if (level == most) {
            levels->left_out++;
            continue;
        }
        if (level == levels->n_tracks)
            CLG_MODEL_APPEND(levels, tracks, clg_track_new(track->source));
        clg_track_append(levels->tracks[level], track->ids[i]);
        reached[level] = span.end_ns;
    }
}

ClgLevels clg_track_stack(ClgTrack *track, uint32_t most)
{
    ClgLevels levels = {0};
    clg_track_seal(track);
    if (track->is_orderly) {
        CLG_MODEL_APPEND(&levels, tracks, track);
        return levels;
    }
    deal_out(track, most, &levels);
    clg_track_free(track);
    for (uint32_t i = 0; i < levels.n_tracks; i++)
        clg_track_seal(levels.tracks[i]);
    return levels;
}

void clg_levels_clear(ClgLevels *levels)
{
    for (uint32_t i = 0; i < levels->n_tracks; i++)
        clg_track_free(levels->tracks[i]);
    g_free(levels->tracks);
}

/* The last of a block's parts on a scale that begins before `time`, else its first. */
static uint32_t find_part(const ClgTrack *track, uint32_t scale, uint32_t block, ClgTime time)
{
    uint32_t last = block * CLG_BLOCK_SIZE;
    for (uint32_t past = MIN(last + CLG_BLOCK_SIZE, track->scales[scale].n_blocks);
         last + 1 < past;) {
        uint32_t middle = last + (past - last) / 2;
        *(row_at(track, scale, middle)[CLG_BLOCK_BEGIN] < time ? &last : &past) = middle;
    }
    return last;
}

static void pass_spans(const ClgTrack *track, Cursor *cursor, ClgTime time)
{
    for (; cursor->position < track->count; cursor->position++) {
        ClgIndex id = clg_track_id(track, cursor->position);
        ClgSpan span = span_of_id(&track->source, id);
        cursor->begin_ns = span.begin_ns;
        if (span.begin_ns >= time)
            return;
        add_time(&track->source, id, clg_span_length(span), &cursor->sums);
        cursor->previous_end_ns = span.end_ns;
    }
    cursor->begin_ns = cursor->previous_end_ns;
}

/* Moves past all spans that begin before `time`, and returns NULL. But if that time lies in a block
 * of less than `slack_ns`, it stops before the block and returns the row after it. With any slack
 * it also does so for a block of one span. */
static const ClgTime *advance(const ClgTrack *track, Cursor *cursor, ClgTime time, ClgTime slack_ns)
{
    uint32_t block = 0;
    for (uint32_t scale = track->n_scales; track->count > 0 && scale-- > 0;) {
        block = find_part(track, scale, block, time);
        const ClgTime *row = row_at(track, scale, block);
        const ClgTime *next = row + track->row_width;
        if (row[CLG_BLOCK_POSITION] >= cursor->position)
            take_cursor(track, row, cursor);
        if (row[CLG_BLOCK_BEGIN] >= time)
            return NULL;
        bool is_single = next[CLG_BLOCK_POSITION] == row[CLG_BLOCK_POSITION] + 1;
        if (next[CLG_BLOCK_PREVIOUS_END] < time || (is_single && slack_ns == 0)) {
            take_cursor(track, next, cursor);
            return NULL;
        }
        if (is_single || next[CLG_BLOCK_PREVIOUS_END] - row[CLG_BLOCK_BEGIN] < slack_ns)
            return next;
    }
    pass_spans(track, cursor, time);
    return NULL;
}

static void step_back(const ClgTrack *track, Cursor *cursor)
{
    ClgIndex id = clg_track_id(track, --cursor->position);
    ClgSpan span = span_of_id(&track->source, id);
    add_time(&track->source, id, -clg_span_length(span), &cursor->sums);
    cursor->begin_ns = span.begin_ns;
    cursor->previous_end_ns =
        cursor->position > 0 ? clg_track_span(track, cursor->position - 1).end_ns : 0;
}

static ClgSums subtract(const ClgSums *a, const ClgSums *b)
{
    ClgSums difference = {.critical_ns = a->critical_ns - b->critical_ns,
                          .estimated_ns = a->estimated_ns - b->estimated_ns};
    for (int ink = 0; ink < CLG_N_INKS; ink++)
        difference.ink_ns[ink] = a->ink_ns[ink] - b->ink_ns[ink];
    return difference;
}

uint32_t clg_track_count_before(const ClgTrack *track, ClgTime time)
{
    Cursor cursor = {0};
    advance(track, &cursor, time, 0);
    return cursor.position;
}

uint32_t clg_track_nearest(const ClgTrack *track, ClgTime time, ClgTime *distance_ns)
{
    uint32_t next = clg_track_count_before(track, time + 1);
    uint32_t nearest = CLG_NONE;
    *distance_ns = INT64_MAX;
    if (next > 0) {
        nearest = next - 1;
        *distance_ns = MAX(0, time - clg_track_span(track, nearest).end_ns);
    }
    if (next < track->count && clg_track_span(track, next).begin_ns - time < *distance_ns) {
        nearest = next;
        *distance_ns = clg_track_span(track, next).begin_ns - time;
    }
    return nearest;
}

uint32_t clg_track_find(const ClgTrack *track, ClgIndex id, ClgTime begin_ns)
{
    for (uint32_t i = clg_track_count_before(track, begin_ns);
         i < track->count && clg_track_span(track, i).begin_ns == begin_ns; i++) {
        if (clg_track_id(track, i) == id)
            return i;
    }
    return CLG_NONE;
}

bool clg_track_begins_in(const ClgTrack *track, ClgSpan wanted, ClgTime slack_ns)
{
    Cursor before = {0};
    Cursor after = {0};
    advance(track, &before, wanted.begin_ns, slack_ns);
    return advance(track, &after, wanted.end_ns, slack_ns) != NULL ||
           after.position > before.position;
}

/* Takes the spans of a block as evenly spread over it. */
static ClgSums interpolate(const ClgTrack *track, const Cursor *from, const ClgTime *row_after,
                           ClgTime time)
{
    Cursor to = {0};
    take_cursor(track, row_after, &to);
    double share = (double)(time - from->begin_ns) /
                   (double)MAX(to.previous_end_ns - from->begin_ns, time - from->begin_ns + 1);
    ClgSums block = subtract(&to.sums, &from->sums);
    ClgSums sums = from->sums;
    sums.critical_ns += (ClgTime)(share * (double)block.critical_ns);
    sums.estimated_ns += (ClgTime)(share * (double)block.estimated_ns);
    for (int ink = 0; ink < CLG_N_INKS; ink++)
        sums.ink_ns[ink] += (ClgTime)(share * (double)block.ink_ns[ink]);
    return sums;
}

static ClgSums sum_until(const ClgTrack *track, ClgTime time, ClgTime slack_ns)
{
    Cursor cursor = {0};
    const ClgTime *row_after = advance(track, &cursor, time, slack_ns);
    if (row_after != NULL)
        return interpolate(track, &cursor, row_after, time);
    ClgTime beyond_ns = cursor.previous_end_ns - time;
    if (cursor.position > 0 && beyond_ns > 0)
        add_time(&track->source, clg_track_id(track, cursor.position - 1), -beyond_ns,
                 &cursor.sums);
    return cursor.sums;
}

ClgSums clg_track_sum(const ClgTrack *track, ClgSpan wanted, ClgTime slack_ns)
{
    ClgSums before = sum_until(track, wanted.begin_ns, slack_ns);
    ClgSums after = sum_until(track, wanted.end_ns, slack_ns);
    return subtract(&after, &before);
}

ClgTime clg_sums_total(const ClgSums *sums)
{
    ClgTime total = 0;
    for (int ink = 0; ink < CLG_N_INKS; ink++)
        total += sums->ink_ns[ink];
    return total;
}

void clg_track_cut(const ClgTrack *track, ClgSpan wanted, ClgTime cell_ns, GArray *pieces)
{
    Cursor cursor = {0};
    advance(track, &cursor, wanted.begin_ns, 0);
    if (cursor.position > 0 && cursor.previous_end_ns > wanted.begin_ns)
        step_back(track, &cursor);
    while (cursor.position < track->count && cursor.begin_ns < wanted.end_ns) {
        Cursor from = cursor;
        const ClgTime *row_after = advance(track, &cursor, from.begin_ns + cell_ns, cell_ns);
        if (row_after != NULL && cursor.position == from.position)
            take_cursor(track, row_after, &cursor);
        if (cursor.position > from.position + 1 &&
            cursor.previous_end_ns >= from.begin_ns + cell_ns &&
            clg_span_length(clg_track_span(track, cursor.position - 1)) >= cell_ns)
            step_back(track, &cursor);
        if (cursor.position == from.position + 2)
            step_back(track, &cursor);
        if (cursor.position <= from.position) /* only a crafted file has its spans out of order */
            break;
        ClgPiece piece = {{from.begin_ns, cursor.previous_end_ns},
                          from.previous_end_ns,
                          from.position,
                          cursor.position - from.position,
                          subtract(&cursor.sums, &from.sums)};
        /* Merged pieces reach to the next one, so that a steady loop shows a steady busy share. */
        if (piece.count > 1 && cursor.begin_ns - piece.span.end_ns < cell_ns)
            piece.span.end_ns = cursor.begin_ns;
        g_array_append_val(pieces, piece);
    }
}
