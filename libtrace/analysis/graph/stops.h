/* Takes the time out of a trace in which its program stood still, as after Ctrl+Z or in a debugger.
 * Otherwise that time would pass for compilation, for host work or for the cost of a wait. */
#pragma once

#include "libtrace/model/model.h"

/* A model with the same indexes, and without the stretches in which every living process was
 * stopped. It is the same model if there are none. */
ClgModel *clg_model_without_stops(const ClgModel *model);

/* Whether the recording of a process was paused during any of the span. */
bool clg_pause_meets(const ClgModel *model, ClgIndex process, ClgSpan span);
