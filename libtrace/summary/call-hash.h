#pragma once

#include "libtrace/model/model.h"

/* The same for two runs that make the same calls with the same sizes, however often they poll. */
uint64_t clg_hash_calls(const ClgModel *model);
