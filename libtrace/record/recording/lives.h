/* Records of things that last for a while: objects, and NVTX ranges. Each follows a LIFE, whose end
 * is filled in later, so a reader of any stretch of time finds all that existed in it. A chunk is
 * kept for as long as one of them lives, and they are written also during a pause. */
#pragma once

#include "libtrace/record/recording/chunks.h"

#include <pthread.h>

typedef struct ClgLifePage ClgLifePage;

/* A series of chunks. All zeros is an empty one. */
typedef struct {
    pthread_mutex_t lock;
    ClgLifePage *page; /* which is being filled */
    size_t used;

    /* Until recording starts, the pages are in memory. */
    ClgLifePage *oldest_early;
    uint32_t n_early;
    int64_t dropped_until_ns;
} ClgShelf;

/* All zeros is one that was not recorded. */
typedef struct {
    ClgLifePage *page;
    size_t offset;
} ClgLife;

/* Adds a copy of the record, whose head it fills in. */
ClgLife clg_life_begin(ClgShelf *shelf, ClgRecordKind kind, ClgSpoolId id, const void *record,
                       size_t size);
void clg_life_end(ClgShelf *shelf, ClgLife life);

/* Moves the pages that are in memory into the spool, if recording has started. */
void clg_shelf_save(ClgShelf *shelf);
