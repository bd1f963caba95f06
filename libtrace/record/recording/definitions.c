#include "libtrace/record/recording/definitions.h"

#include "libtrace/record/objects/ownership.h"
#include "libtrace/record/recording/lives.h"
#include "libtrace/record/recording/writer.h"

#include <string.h>

typedef struct {
    ClgLife life;
    ClgSpoolId given_by;
} Object;

CLG_PER_PROCESS static _Atomic ClgSpoolId last_ids[CLG_N_ID_SERIES];
CLG_PER_PROCESS static ClgShelf shelf;
CLG_PER_PROCESS static ClgTable objects; /* those that are alive, by id */

CLG_PER_PROCESS static struct {
    pthread_mutex_t lock;
    char *cursor;
    char *end;
} lasting;

ClgSpoolId clg_new_id(ClgIdSeries series)
{
    return (++last_ids[series] & ((1U << CLG_OBJECT_ID_BITS) - 1)) | (ClgSpoolId)series
                                                                         << CLG_OBJECT_ID_BITS;
}

static bool make_lasting_room(size_t size)
{
    if ((uintptr_t)lasting.end - (uintptr_t)lasting.cursor >= size)
        return true;
    ClgChunk *chunk = clg_chunk_begin(CLG_SMALL_CHUNK);
    if (chunk != NULL) {
        lasting.cursor = (char *)(chunk + 1);
        lasting.end = (char *)chunk + CLG_SMALL_CHUNK;
    }
    return chunk != NULL;
}

ClgSpoolId clg_define_with_tail(ClgRecordKind kind, ClgSpoolId id, const void *record, size_t size,
                                const void *tail, size_t tail_size)
{
    if (clg_state != CLG_RUNNING)
        return 0;
    pthread_mutex_lock(&lasting.lock);
    bool fits = make_lasting_room(clg_record_padded(size + tail_size));
    if (fits) {
        char *copy = clg_record_place_copy(&lasting.cursor, record, size, tail_size);
        memcpy(copy + size, tail, tail_size);
        clg_record_commit(copy, kind, id);
    }
    pthread_mutex_unlock(&lasting.lock);
    return fits ? id : 0;
}

ClgSpoolId clg_define_object(ClgRecordKind kind, ClgSpoolId id, const void *record, size_t size,
                             ClgSpoolId given_by)
{
    if (id == 0 || clg_state != CLG_RUNNING)
        return 0;
    Object object = {.given_by = given_by};
    if (record != NULL)
        object.life = clg_life_begin(&shelf, kind, id, record, size);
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
    clg_life_end(&shelf, object.life);
}

void clg_note_released(ClgSpoolId given_by)
{
    if (given_by != 0)
        clg_write_record(CLG_RECORD_RELEASED, given_by, &(ClgRecordHead){0}, sizeof(ClgRecordHead));
}
