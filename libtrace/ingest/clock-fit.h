/* Fits a line, device reading to host time, through what the host saw of each command: it was
 * queued during its enqueue call, and had ended when the wait that covered it returned. */
#pragma once

#include "libtrace/model/model.h"

/* Readings outside this range are no clock's. */
#define CLG_SMALLEST_READING 1000
#define CLG_LARGEST_READING (INT64_MAX / 2)

typedef struct {
    const ClgModel *model;
    const ClgTime *covered_ns;
    ClgTime process_end_ns;
    int64_t host_origin_ns; /* the host clock's reading at time 0, in case the device uses it */
    int64_t resolution_ns;
    int64_t end_slack_ns; /* how far a coarse END may lie past its wait */
    bool queued_in_call;  /* false for a driver that stamps QUEUED later */
} ClgBrackets;

/* The commands hold raw readings; a QUEUED that is not credible is CLG_NO_TIME. If a line fits
 * them all, sets the origin, the drift and the error of `clock`, unless that is NULL. */
bool clg_clock_fit(const ClgBrackets *brackets, const ClgIndex *commands, uint32_t count,
                   ClgClock *clock);

ClgTime clg_clock_convert(const ClgClock *clock, int64_t reading);
