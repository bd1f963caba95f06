/* The variables that stand for options, as `record` and a bare preload both read them. */
#pragma once

#include "libtrace/model/amount.h"
#include "libtrace/spool/control.h"

/* False if the variable is unset or empty, or says 0, no, off or false. */
bool clg_variable_is_on(const char *name);

/* The options of a schedule as they were typed. Each text is NULL if it was not given. */
typedef struct {
    char *delay;
    char *duration;
    char *last;
    bool paused;
} ClgScheduleOptions;

/* Takes each part from its option, or else from its variable. The duration is read first, and
 * holds even if another part is refused. */
bool clg_schedule_parse(ClgScheduleOptions options, ClgSchedule *schedule, ClgRefusal *refusal);
