/* Where large reads fill each round of a loop, reading less beats every way to read faster. */
#pragma once

#include "libtrace/analysis/findings/rule.h"

/* Puts that first in the advice of a finding that would speed such reads up, or hide them. */
void clg_advise_reading_less(ClgDraft *draft);
