/* The chunks of this process's spool file. One that is no longer needed is used again. */
#pragma once

#include "libtrace/spool/spool.h"

#include <string.h>

/* Mapping a chunk holds up the program, so a larger one would show as a gap in its timeline. */
typedef enum {
    CLG_SMALL_CHUNK = CLG_SPOOL_GRANULE,
    CLG_LARGE_CHUNK = 4 * CLG_SPOOL_GRANULE,
} ClgChunkSize;

/* Maps a chunk that has zeros after its stamp. NULL if recording has stopped. */
ClgChunk *clg_chunk_begin(ClgChunkSize size);

/* Unmaps a chunk that nothing from now on depends on. */
void clg_chunk_end(ClgChunk *chunk);

/* Tells the reader that NVTX ranges from before this time may be missing. */
void clg_note_dropped_ranges(int64_t until_ns);

/* Takes zeroed room for a record. Readers skip the record until it is committed. */
static inline void *clg_record_place(char **cursor, size_t padded_size)
{
    ClgRecordHead *head = (ClgRecordHead *)*cursor;
    *cursor += padded_size;
    head->size_and_kind = (uint32_t)padded_size << 8 | CLG_RECORD_UNFINISHED;
    atomic_signal_fence(memory_order_release);
    return head;
}

static inline void clg_record_commit(void *record, ClgRecordKind kind, ClgSpoolId id)
{
    ClgRecordHead *head = record;
    head->id = id;
    __atomic_store_n(&head->size_and_kind, head->size_and_kind | kind, __ATOMIC_RELEASE);
}

static inline size_t clg_record_padded(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

/* Places a record, with room for `tail_size` more bytes, and copies all of it but its head. */
static inline void *clg_record_place_copy(char **cursor, const void *record, size_t size,
                                          size_t tail_size)
{
    ClgRecordHead *head = clg_record_place(cursor, clg_record_padded(size + tail_size));
    memcpy(head + 1, (const ClgRecordHead *)record + 1, size - sizeof *head);
    return head;
}
