/* How long a command without times probably ran, judging by timed commands like it. */
#pragma once

#include "libtrace/model/model.h"

/* For each command without times: the reading that timing it would have given, or CLG_NO_TIME if
 * nothing like it was timed. */
ClgTime *clg_expect_lengths(const ClgModel *model);
