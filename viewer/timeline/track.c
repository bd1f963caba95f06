#include "viewer/timeline/track.h"

#include <stdlib.h>

/* For every BLOCK_SIZE spans, `blocks` has a row: when the first of them begins, then the sums of
 * all earlier spans that are on the critical path, estimated, and in each ink of the track. */
enum { BLOCK_SIZE = 32, BLOCK_BEGIN = 0, BLOCK_CRITICAL = 1, BLOCK_ESTIMATED = 2, BLOCK_INKS = 3 };

static inline ClgSpan span_of_id(const ClgSpanSource *source, ClgIndex id)
{
    const ClgModel *model = source->trace->model;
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
        return clg_trace_instance_span(source->trace, source->finding, id);
    }
}

static inline ClgInk ink_of_id(const ClgSpanSource *source, ClgIndex id)
{
    if (source->kind == CLG_SPANS_COMMANDS)
        return clg_trace_command_name(source->trace, id)->ink;
    if (source->kind == CLG_SPANS_CALLS)
        return source->trace->ink_of_site[source->trace->model->calls[id].site];
    return 0;
}

static inline bool is_critical(const ClgSpanSource *source, ClgIndex id)
{
    const ClgCriticalPath *path = &source->trace->analysis->critical_path;
    if (source->spans != NULL || source->kind > CLG_SPANS_CALLS)
        return false;
    return clg_bit_is_set(source->kind == CLG_SPANS_CALLS ? path->call_bits : path->command_bits,
                          id);
}

static inline bool is_estimated(const ClgSpanSource *source, ClgIndex id)
{
    return source->kind == CLG_SPANS_COMMANDS &&
           clg_command_is_estimated(&source->trace->model->commands[id]);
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
    g_free(track->blocks);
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

bool clg_track_is_orderly(const ClgTrack *track)
{
    ClgTime reached = CLG_NO_TIME;
    for (uint32_t i = 0; i < track->count; i++) {
        ClgSpan span = span_of_id(&track->source, clg_track_id(track, i));
        if (span.begin_ns < reached || span.end_ns < span.begin_ns)
            return false;
        reached = span.end_ns;
    }
    return true;
}

static uint32_t count_blocks(const ClgTrack *track)
{
    return (track->count + BLOCK_SIZE - 1) / BLOCK_SIZE;
}

static ClgTime *block_row(const ClgTrack *track, uint32_t block)
{
    return &track->blocks[(size_t)block * track->block_width];
}

void clg_track_seal(ClgTrack *track)
{
    track->block_width = BLOCK_INKS + (uint32_t)__builtin_popcount(track->inks);
    track->blocks = g_new(ClgTime, (size_t)count_blocks(track) * track->block_width);
    ClgSums sums = {0};
    for (uint32_t i = 0; i < track->count; i++) {
        ClgIndex id = clg_track_id(track, i);
        ClgSpan span = span_of_id(&track->source, id);
        if (i % BLOCK_SIZE == 0) {
            ClgTime *row = block_row(track, i / BLOCK_SIZE);
            row[BLOCK_BEGIN] = span.begin_ns;
            row[BLOCK_CRITICAL] = sums.critical_ns;
            row[BLOCK_ESTIMATED] = sums.estimated_ns;
            row += BLOCK_INKS;
            for (uint32_t inks = track->inks; inks != 0; inks &= inks - 1)
                *row++ = sums.ink_ns[__builtin_ctz(inks)];
        }
        add_time(&track->source, id, clg_span_length(span), &sums);
    }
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

GPtrArray *clg_track_stack(ClgTrack *track, uint32_t most, uint32_t *left_out)
{
    GPtrArray *stack = g_ptr_array_new();
    *left_out = 0;
    if (clg_track_is_orderly(track)) {
        g_ptr_array_add(stack, track);
    } else {
        spell_out_ids(track);
        qsort_r(track->ids, track->count, sizeof *track->ids, compare_begins, &track->source);
        g_autofree ClgTime *reached = g_new0(ClgTime, most);
        for (uint32_t i = 0; i < track->count; i++) {
            ClgSpan span = span_of_id(&track->source, track->ids[i]);
            uint32_t level = 0;
            while (level < stack->len && reached[level] > span.begin_ns)
                level++;
            if (level == most) {
                ++*left_out;
                continue;
            }
            if (level == stack->len)
                g_ptr_array_add(stack, clg_track_new(track->source));
            clg_track_append(stack->pdata[level], track->ids[i]);
            reached[level] = span.end_ns;
        }
        clg_track_free(track);
    }
    for (unsigned i = 0; i < stack->len; i++)
        clg_track_seal(stack->pdata[i]);
    return stack;
}

/* A place between two spans, with the sums of all before it. */
typedef struct {
    uint32_t position;
    ClgSums sums;
} Cursor;

/* The last block from `low` on that begins before `time`, else `low`. Gallops, because the answer
 * is usually near. */
static uint32_t find_block(const ClgTrack *track, uint32_t low, ClgTime time)
{
    uint32_t n_blocks = count_blocks(track);
    uint32_t step = 1;
    for (; low + step < n_blocks && block_row(track, low + step)[BLOCK_BEGIN] < time; step *= 2)
        low += step;
    for (step /= 2; step > 0; step /= 2) {
        if (low + step < n_blocks && block_row(track, low + step)[BLOCK_BEGIN] < time)
            low += step;
    }
    return low;
}

/* Moves past all spans that begin before `time`. */
static void advance(const ClgTrack *track, Cursor *cursor, ClgTime time)
{
    uint32_t block = find_block(track, cursor->position / BLOCK_SIZE, time);
    if (block * BLOCK_SIZE > cursor->position) {
        const ClgTime *row = block_row(track, block);
        cursor->position = block * BLOCK_SIZE;
        cursor->sums.critical_ns = row[BLOCK_CRITICAL];
        cursor->sums.estimated_ns = row[BLOCK_ESTIMATED];
        row += BLOCK_INKS;
        for (uint32_t inks = track->inks; inks != 0; inks &= inks - 1)
            cursor->sums.ink_ns[__builtin_ctz(inks)] = *row++;
    }
    for (; cursor->position < track->count; cursor->position++) {
        ClgIndex id = clg_track_id(track, cursor->position);
        ClgSpan span = span_of_id(&track->source, id);
        if (span.begin_ns >= time)
            break;
        add_time(&track->source, id, clg_span_length(span), &cursor->sums);
    }
}

static void step_back(const ClgTrack *track, Cursor *cursor)
{
    ClgIndex id = clg_track_id(track, --cursor->position);
    add_time(&track->source, id, -clg_span_length(span_of_id(&track->source, id)), &cursor->sums);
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
    advance(track, &cursor, time);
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

static ClgSums sum_until(const ClgTrack *track, Cursor *cursor, ClgTime time)
{
    advance(track, cursor, time);
    ClgSums sums = cursor->sums;
    if (cursor->position > 0) {
        ClgIndex last = clg_track_id(track, cursor->position - 1);
        ClgTime beyond = span_of_id(&track->source, last).end_ns - time;
        add_time(&track->source, last, -MAX(beyond, 0), &sums);
    }
    return sums;
}

ClgSums clg_track_sum(const ClgTrack *track, ClgSpan wanted)
{
    Cursor cursor = {0};
    ClgSums before = sum_until(track, &cursor, wanted.begin_ns);
    ClgSums after = sum_until(track, &cursor, wanted.end_ns);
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
    advance(track, &cursor, wanted.begin_ns);
    if (cursor.position > 0 && clg_track_span(track, cursor.position - 1).end_ns > wanted.begin_ns)
        step_back(track, &cursor);
    while (cursor.position < track->count) {
        Cursor from = cursor;
        ClgPiece piece = {.span = clg_track_span(track, from.position), .first = from.position};
        if (piece.span.begin_ns >= wanted.end_ns)
            break;
        advance(track, &cursor, piece.span.begin_ns + cell_ns);
        if (cursor.position - from.position > 1 &&
            clg_span_length(clg_track_span(track, cursor.position - 1)) >= cell_ns)
            step_back(track, &cursor);
        if (cursor.position - from.position == 2)
            step_back(track, &cursor);
        piece.count = cursor.position - from.position;
        piece.sums = subtract(&cursor.sums, &from.sums);
        piece.span.end_ns = clg_track_span(track, cursor.position - 1).end_ns;
        /* Merged pieces reach to the next one, so that a steady loop shows a steady busy share. */
        if (piece.count > 1 && cursor.position < track->count) {
            ClgTime next = clg_track_span(track, cursor.position).begin_ns;
            if (next - piece.span.end_ns < cell_ns)
                piece.span.end_ns = next;
        }
        g_array_append_val(pieces, piece);
    }
}
