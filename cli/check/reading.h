/* What a trace shows for each kind of limit. */
#pragma once

#include "cli/check/limit.h"
#include "libtrace/summary/summary.h"

typedef struct {
    int64_t value; /* or CLG_NO_TIME if the trace cannot tell */
    ClgUnit unit;
    ClgTime whole_ns;     /* what a percentage is of */
    const char *whole;    /* that, in words */
    const char *blame;    /* what to look at if the limit is broken, or NULL */
    const char *doubt;    /* why the true value may be higher, or NULL */
    const char *found;    /* the first finding's or lead's figure; any breaks a limit of 0 */
    bool was_busy;        /* a time from a machine that was too busy to judge it well */
    uint32_t n_estimated; /* the commands with estimated times that the value rests on */
} ClgReading;

/* For clg_limits_parse. The caller frees the array. */
ClgLimitKind *clg_limit_kinds(void);

/* `baseline` is needed for a regression only. */
ClgReading clg_read_limit(const ClgLimit *limit, const ClgSummary *summary,
                          const ClgSummary *baseline);

typedef enum { CLG_OUTCOME_OK, CLG_OUTCOME_UNKNOWN, CLG_OUTCOME_FAILED } ClgOutcome;

ClgOutcome clg_judge_reading(const ClgLimit *limit, const ClgReading *reading);
