/* Counts the program's references to its objects, so that the trace can tell which calls gave it
 * one that it never released. */
#pragma once

#include "libtrace/record/invocation.h"
#include "libtrace/record/table.h"

/* The first member of an object's value in its table. */
typedef struct {
    uint32_t references;
    ClgSpoolId given_by; /* the call, until the last release */
} ClgOwnership;

typedef enum {
    CLG_THEN_FORGET,
    CLG_THEN_KEEP, /* until the handle is reused */
} ClgAfterRelease;

/* The call, which has not ended, gives the program an object. `call` is NULL for one that was
 * made unseen. */
ClgOwnership clg_ownership_new(ClgInvocation *call);

void clg_ownership_retain(ClgTable *table, const void *handle);

/* Returns whether this is the last release, and then copies `size` bytes of the value out. Call it
 * before the driver: once that has freed the object, another thread may get its handle. */
bool clg_ownership_release(ClgTable *table, const void *handle, ClgAfterRelease then, void *value,
                           size_t size);

/* Records the last release of an object that is in no table. */
void clg_ownership_end(ClgSpoolId given_by);
