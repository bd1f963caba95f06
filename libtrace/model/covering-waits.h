/* Which wait shows that a command was over. Ingest bounds the device's clock with the answer, and
 * the analysis learns from it what each wait was needed for.
 *
 * A wait that succeeded covers the commands that it names, and all that those had to follow: by
 * their wait lists, the order of their queues, and barriers. A command follows only those whose
 * enqueue had returned before its own began. Of several waits, the first to return counts. */
#pragma once

#include "libtrace/model/model.h"

#define CLG_NOT_COVERED INT64_MAX

/* Both have an element for each command. */
typedef struct {
    ClgTime *over_ns; /* when the wait returned, or CLG_NOT_COVERED */
    ClgIndex *waits;  /* the wait, or CLG_NONE; NULL if the caller needs only times */
} ClgCovers;

/* Fills `covers`, in which the caller has noted what status queries showed. */
void clg_find_covering_waits(const ClgModel *model, ClgCovers covers);
