/* Joins traces into one, on one timeline. */
#pragma once

#include "libtrace/model/model.h"

/* The topic of the notes that say how a merge went. A later merge replaces them. */
#define CLG_MERGE_TOPIC "merge"

/* Frees each model of `inputs` as soon as it is copied, and leaves NULL in its place. Processes of
 * one boot of one host are aligned exactly, by its monotonic clock; different boots are aligned by
 * wall clock. Inputs are ordered by rank, and otherwise keep their order. */
ClgModel *clg_merge(GPtrArray *inputs, GError **error);
