/* Tells a change in duration from noise. */
#pragma once

#include "libtrace/summary/statistics.h"

/* What became of the time that each launch or call takes. */
typedef enum {
    CLG_CHANGE_FASTER,
    CLG_CHANGE_SLOWER,
    CLG_CHANGE_NOISE,
    CLG_CHANGE_UNKNOWN, /* too few samples */
    CLG_CHANGE_GONE,
    CLG_CHANGE_NEW,
} ClgChange;

const char *clg_change_name(ClgChange change);

/* Either group may be NULL. */
ClgChange clg_judge_change(const ClgGroup *before, const ClgGroup *after);
