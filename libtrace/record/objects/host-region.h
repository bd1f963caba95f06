/* The host memory of a read or a write: rows of bytes, in slices. */
#pragma once

#include "libtrace/record/base/ranges.h"

#include <stddef.h>

typedef struct {
    const char *first;
    size_t row_bytes;
    size_t n_rows;
    size_t n_slices;
    size_t row_pitch;
    size_t slice_pitch;
    bool may_be_invalid; /* so it must not be read unchecked */
} ClgHostRegion;

static inline ClgHostRegion clg_host_region_of(const void *first, size_t bytes)
{
    return (ClgHostRegion){first, bytes, 1, 1, bytes, bytes, false};
}

static inline size_t clg_host_region_bytes(const ClgHostRegion *region)
{
    return region->row_bytes * region->n_rows * region->n_slices;
}

/* With the padding between its rows. */
static inline ClgHostRange clg_host_region_range(const ClgHostRegion *region)
{
    return clg_range_at(region->first, (region->n_slices - 1) * region->slice_pitch +
                                           (region->n_rows - 1) * region->row_pitch +
                                           region->row_bytes);
}
