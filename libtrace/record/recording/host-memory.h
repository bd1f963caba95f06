/* Looks into the host memory of a read or a write. */
#pragma once

#include "libtrace/record/objects/host-region.h"

/* Whether most of its pages do not exist yet, by a sample. */
bool clg_host_region_is_untouched(const ClgHostRegion *region);

/* A glimpse covers all of a region of up to this size. */
enum { CLG_GLIMPSE_BYTES = 1024 };

/* What hashing it in full costs, as a number of bytes that lie together in valid memory. */
uint64_t clg_host_region_effort(const ClgHostRegion *region);

/* Salted hashes of its size and bytes, without padding; 0 if it cannot be read. */
uint64_t clg_host_region_glimpse(const ClgHostRegion *region);
uint64_t clg_host_region_hash(const ClgHostRegion *region);
