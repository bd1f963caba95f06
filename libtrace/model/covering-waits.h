/* Finds the covering wait of each command: the first wait whose return shows that it had ended.
 * Ingest bounds the device's clock with the answer, and the analysis learns from it what each wait
 * was needed for.
 *
 * A wait that succeeded covers the commands that it names, and all that those had to follow: by
 * their wait lists, the order of their queues, and barriers. A command follows only those whose
 * enqueue had returned before its own began. Of several waits, the first to return counts.
 *
 * A blocking write need not cover its own command. It promises only that the host's memory is free,
 * and a driver may copy the bytes and return while the write, and all before it, are still
 * pending. */
#pragma once

#include "libtrace/model/model.h"

#define CLG_NOT_COVERED INT64_MAX

/* Both have an element for each command. */
typedef struct {
    ClgTime *over_ns; /* when the wait returned, or CLG_NOT_COVERED */
    ClgIndex *waits;  /* the wait, or CLG_NONE; NULL if the caller needs only times */
} ClgCovers;

/* Fills `covers`, in which the caller has noted what status queries showed. `early` marks the
 * commands whose blocking call may have returned before their end, and is NULL if none did. */
void clg_find_covering_waits(const ClgModel *model, ClgCovers covers, const bool *early);

static inline bool clg_is_blocking_write(const ClgModel *model, ClgIndex command)
{
    return clg_command_shape(model, command)->kind == CLG_COMMAND_WRITE &&
           clg_call_site(model, model->commands[command].call)->blocking;
}
