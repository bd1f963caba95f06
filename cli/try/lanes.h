/* Shares the commands of a queue out among several, so that those which use the same memory stay
 * in order. */
#pragma once

#include "libtrace/model/model.h"

/* Looks at the commands from `first` to `last` that are on a queue with any call that `may_part`.
 * Such a call begins another lane if it shares nothing with those in use; any other command follows
 * the one before it. Sets each call's element of `lanes`, from 1, and leaves it 0 for a command
 * that must follow several. Returns the most lanes that were in use at once. */
uint32_t clg_assign_lanes(const ClgModel *model, ClgIndex first, ClgIndex last,
                          const uint8_t *may_part, uint8_t *lanes);
