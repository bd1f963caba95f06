/* Under a bare preload there is no `clgantt record`, so the recorder picks the trace's name and
 * starts an ingest process itself. */
#pragma once

#include "libtrace/spool/spool.h"

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char trace[PATH_MAX];
    char spool_folder[PATH_MAX + 16];
} ClgClaim;

/* Creates an empty trace and its spool folder under a name that nobody else has. `pattern` may be
 * NULL, and is relative to `folder`. Stops recording when it fails. */
bool clg_claim_output(ClgClaim *claim, const char *folder, const char *pattern);
void clg_claim_abandon(const ClgClaim *claim);

void clg_detached_ingest_start(const ClgClaim *claim);

/* Returns once the trace is written, or ingest has died or stalled. */
void clg_detached_ingest_wait(ClgSpoolHeader *header, ClgExitStage stage);
