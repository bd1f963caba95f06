/* Finds the index that equal bytes were first given, so that what repeats is kept once. */
#pragma once

#include "libtrace/model/model.h"

typedef struct ClgSharing ClgSharing;

ClgSharing *clg_sharing_new(void);
void clg_sharing_free(ClgSharing *sharing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgSharing, clg_sharing_free)

/* Returns the index stored for these bytes; if there is none, stores and returns `next`. */
ClgIndex clg_share(ClgSharing *sharing, const void *bytes, size_t size, ClgIndex next);
