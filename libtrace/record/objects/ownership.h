/* The identity of the program's objects, and its references to them. */
#pragma once

#include "libtrace/record/base/table.h"

/* Drivers reuse handles at once, so each object gets an id. It is 0 for an unknown object. Ids come
 * round again in a very long run, but no two living objects share one. */
typedef uint32_t ClgObjectId;
enum { CLG_OBJECT_ID_BITS = 30 };

ClgObjectId clg_object_id_new(void);

/* Returns `id`, which may be 0 or have been freed already. */
ClgObjectId clg_object_id_free(ClgObjectId id);

/* The first member of an object's value in its table. */
typedef uint32_t ClgReferences;

typedef enum {
    CLG_THEN_FORGET,
    CLG_THEN_KEEP, /* until the handle is reused */
} ClgAfterRelease;

void clg_references_retain(ClgTable *table, const void *handle);

/* Returns whether this is the last release, and then copies `size` bytes of the value out. Call it
 * before the driver: once that has freed the object, another thread may get its handle. */
bool clg_references_release(ClgTable *table, const void *handle, ClgAfterRelease then, void *value,
                            size_t size);
