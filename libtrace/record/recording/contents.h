/* Records hashes of what a read or a write moved, from which ingest learns which were equal. */
#pragma once

#include "libtrace/record/recording/host-memory.h"
#include "libtrace/spool/spool.h"

typedef struct {
    ClgHostRegion host;
    int64_t offset; /* in `memory`, or -1 */
    ClgSpoolId memory;
    ClgSpoolId call;
    ClgSpoolId site;
    bool is_read;
} ClgHostTransfer;

/* The host memory must hold the transfer's bytes now, and until this returns. */
void clg_contents_record(const ClgHostTransfer *transfer);
