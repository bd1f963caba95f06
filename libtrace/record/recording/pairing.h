/* Chooses the transfers to hash in full.
 *
 * That takes about as long as the transfer, so only a few can be, and one alone shows nothing.
 * Glimpses show which call sites move data that comes again. A transfer from such a site is hashed
 * when time allows, and then so is the transfer that seems to repeat it. */
#pragma once

#include "libtrace/record/recording/contents.h"

/* Every transfer that is larger than its glimpse must come here, in order. */
bool clg_pairing_wants(const ClgHostTransfer *transfer, uint64_t glimpse);

/* How long one took to hash. */
void clg_pairing_note_cost(const ClgHostRegion *host, int64_t cpu_ns);
