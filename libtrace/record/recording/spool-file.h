/* This process's file in the spool. No descriptor stays open: the program may close any. */
#pragma once

#include "libtrace/spool/spool.h"

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    ClgSpoolHeader *header;
    pthread_mutex_t growth_lock;
    char path[PATH_MAX];
} ClgSpoolFile;

/* Readers pass over the file until the caller has set the header's magic number.
 *
 * Both set errno when they fail. An offset of 0 extends the file, and is replaced. */
bool clg_spool_file_create(ClgSpoolFile *file, const char *folder, int64_t begin_ns);
void *clg_spool_file_map(ClgSpoolFile *file, int64_t *offset, size_t size);
