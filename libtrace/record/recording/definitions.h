/* Writes what calls refer to, apart from the calls and also during a pause. Each function returns
 * the id, or 0 if recording has stopped, and fills in the head of its copy of the record. */
#pragma once

#include "libtrace/spool/spool.h"

#include <stddef.h>

/* Each series has ids of its own, so that ids which come round again cannot meet lasting ones. */
typedef enum {
    CLG_IDS_OF_OBJECTS, /* these are ClgObjectIds */
    CLG_IDS_LASTING,
    CLG_IDS_OF_DETAILS,
    CLG_N_ID_SERIES,
} ClgIdSeries;

ClgSpoolId clg_new_id(ClgIdSeries series);

/* Something that is kept for good, as `size` bytes of a record and then `tail`. */
ClgSpoolId clg_define_with_tail(ClgRecordKind kind, ClgSpoolId id, const void *record, size_t size,
                                const void *tail, size_t tail_size);

static inline ClgSpoolId clg_define(ClgRecordKind kind, ClgSpoolId id, const void *record,
                                    size_t size)
{
    return clg_define_with_tail(kind, id, record, size, "", 0);
}

/* An object of the program's, which is kept until some time after clg_object_end. `record` is NULL
 * for one that the spool does not describe. `given_by` is the call that made it, or 0. */
ClgSpoolId clg_define_object(ClgRecordKind kind, ClgSpoolId id, const void *record, size_t size,
                             ClgSpoolId given_by);

/* Records the last release. Does nothing for 0, or for an object that has ended. */
void clg_object_end(ClgSpoolId id);

/* Records that the program has released what a call gave it. Does nothing for 0. */
void clg_note_released(ClgSpoolId given_by);
