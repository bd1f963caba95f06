/* A later step of a merge. It gets the inputs copied one after the other into one model. */
#pragma once

#include "libtrace/model/error.h"
#include "libtrace/store/merge.h"

/* Moves all times to one timeline, sets the model's end, and adds notes that say how. */
bool clg_merge_align(ClgModel *model, GError **error);
