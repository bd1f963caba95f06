#include "libtrace/record/recording/definitions.h"

#include "libtrace/record/objects/ownership.h"
#include "libtrace/record/recording/writer.h"

#include <string.h>

typedef struct {
    pthread_mutex_t lock;
    ClgChunk *chunk;
    char *cursor;
} Shelf;

typedef struct {
    ClgChunk *chunk;
    ClgLifeRecord *life; /* or NULL */
    ClgSpoolId given_by;
} Object;

CLG_PER_PROCESS static _Atomic ClgSpoolId last_ids[CLG_N_ID_SERIES];
CLG_PER_PROCESS static Shelf lasting;
CLG_PER_PROCESS static Shelf passing;
CLG_PER_PROCESS static ClgTable objects; /* those that are alive, by id */

ClgSpoolId clg_new_id(ClgIdSeries series)
{
    return (++last_ids[series] & ((1U << CLG_OBJECT_ID_BITS) - 1)) | (ClgSpoolId)series
                                                                         << CLG_OBJECT_ID_BITS;
}

static bool has_room(const Shelf *shelf, size_t size)
{
    return shelf->chunk != NULL &&
           (char *)shelf->chunk + CLG_SMALL_CHUNK - shelf->cursor >= (ptrdiff_t)size;
}

static bool start_chunk(Shelf *shelf)
{
    ClgChunk *chunk = clg_chunk_begin(CLG_SMALL_CHUNK);
    if (chunk != NULL) {
        shelf->chunk = chunk;
        shelf->cursor = (char *)(chunk + 1);
    }
    return chunk != NULL;
}

static void *place_copy(Shelf *shelf, const void *record, size_t size, size_t tail_size)
{
    ClgRecordHead *head = clg_record_place(&shelf->cursor, clg_record_padded(size + tail_size));
    memcpy(head + 1, (const ClgRecordHead *)record + 1, size - sizeof *head);
    return head;
}

ClgSpoolId clg_define_with_tail(ClgRecordKind kind, ClgSpoolId id, const void *record, size_t size,
                                const void *tail, size_t tail_size)
{
    if (clg_state != CLG_RUNNING)
        return 0;
    pthread_mutex_lock(&lasting.lock);
    bool fits = has_room(&lasting, clg_record_padded(size + tail_size)) || start_chunk(&lasting);
    if (fits) {
        char *copy = place_copy(&lasting, record, size, tail_size);
        memcpy(copy + size, tail, tail_size);
        clg_record_commit(copy, kind, id);
    }
    pthread_mutex_unlock(&lasting.lock);
    return fits ? id : 0;
}

static void end_if_spent(ClgChunk *chunk)
{
    if (chunk != NULL && chunk != passing.chunk && chunk->stamp.head.id == 0)
        clg_chunk_end(chunk);
}

static void write_life(Object *object, ClgRecordKind kind, ClgSpoolId id, const void *record,
                       size_t size)
{
    ClgLifeRecord life = {.born_ns = clg_now_ns(), .died_ns = CLG_NEVER};
    pthread_mutex_lock(&passing.lock);
    ClgChunk *before = passing.chunk;
    if (has_room(&passing, sizeof life + clg_record_padded(size)) || start_chunk(&passing)) {
        end_if_spent(before);
        object->chunk = passing.chunk;
        object->life = place_copy(&passing, &life, sizeof life, 0);
        object->chunk->stamp.head.id++;
        clg_record_commit(object->life, CLG_RECORD_LIFE, id);
        clg_record_commit(place_copy(&passing, record, size, 0), kind, id);
    }
    pthread_mutex_unlock(&passing.lock);
}

ClgSpoolId clg_define_object(ClgRecordKind kind, ClgSpoolId id, const void *record, size_t size,
                             ClgSpoolId given_by)
{
    if (id == 0 || clg_state != CLG_RUNNING)
        return 0;
    Object object = {.given_by = given_by};
    if (record != NULL)
        write_life(&object, kind, id, record, size);
    clg_table_set(&objects, clg_number_key(id), &object, sizeof object);
    return id;
}

void clg_object_end(ClgSpoolId id)
{
    ClgSlot slot = clg_table_find(&objects, clg_number_key(id));
    if (slot.value == NULL)
        return;
    Object object = *(Object *)slot.value;
    clg_slot_remove(slot);
    clg_note_released(object.given_by);
    if (object.life == NULL)
        return;
    object.life->died_ns = clg_now_ns();
    pthread_mutex_lock(&passing.lock);
    object.chunk->stamp.head.id--;
    end_if_spent(object.chunk);
    pthread_mutex_unlock(&passing.lock);
}

void clg_note_released(ClgSpoolId given_by)
{
    if (given_by != 0)
        clg_write_record(CLG_RECORD_RELEASED, given_by, &(ClgRecordHead){0}, sizeof(ClgRecordHead));
}
