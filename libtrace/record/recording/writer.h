/* Appends one thread's records to the spool, with no lock and seldom a system call. */
#pragma once

#include "libtrace/record/recording/chunks.h"
#include "libtrace/record/recording/poll-span.h"
#include "libtrace/record/recording/sampling.h"
#include "libtrace/record/recording/session.h"

#include <stddef.h>

enum { CLG_DETAIL_CACHE_SIZE = 1024 };

typedef struct ClgRetiredChunk ClgRetiredChunk;

typedef struct {
    uint64_t hash;
    ClgSpoolId id;
    uint32_t chunk;      /* the number of the one that holds it */
    ClgLengths *lengths; /* NULL unless its commands are sampled */
} ClgKnownDetail;

/* A writer outlives its thread, and passes to the next new one. */
typedef struct {
    char *cursor;
    char *end;
    ClgChunk *chunk;
    uint32_t n_chunks;
    int32_t tid;
    uint32_t open_calls;      /* their records must stay mapped */
    ClgRetiredChunk *retired; /* full chunks that are still mapped for that reason */
    ClgPollSpan polls;
    ClgLottery lottery;
    ClgKnownDetail details[CLG_DETAIL_CACHE_SIZE];
} ClgWriter;

extern CLG_THREAD_LOCAL ClgWriter *clg_thread_writer;

ClgWriter *clg_writer_attach(void);

/* This thread's writer, or NULL if nothing is being recorded. A signal handler gets no new one. */
static inline ClgWriter *clg_writer_get(void)
{
    if (clg_state != CLG_RUNNING)
        return NULL;
    return clg_thread_writer != NULL ? clg_thread_writer : clg_writer_attach();
}

bool clg_writer_start_chunk(ClgWriter *writer);

/* Sees to it that so many bytes of records go into one chunk. False if recording has stopped. */
static inline bool clg_writer_make_room(ClgWriter *writer, size_t size)
{
    return (uintptr_t)writer->end - (uintptr_t)writer->cursor >= size ||
           clg_writer_start_chunk(writer);
}

/* Zeroed room for a record of at most half a granule, or NULL if recording has stopped. Readers
 * skip the record until it is committed. */
static inline void *clg_writer_reserve(ClgWriter *writer, size_t size)
{
    size = clg_record_padded(size);
    return clg_writer_make_room(writer, size) ? clg_record_place(&writer->cursor, size) : NULL;
}

/* Appends a copy of a record, whose head it fills in. Returns `id`, or 0 if it was not written. */
ClgSpoolId clg_write_record(ClgRecordKind kind, ClgSpoolId id, const void *record, size_t size);

void clg_writer_end_retired(ClgWriter *writer);

static inline void clg_writer_close_call(ClgWriter *writer)
{
    if (--writer->open_calls == 0 && writer->retired != NULL)
        clg_writer_end_retired(writer);
}
