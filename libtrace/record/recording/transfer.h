/* The host's side of an enqueue: where a read or a write goes, and when its bytes can be read. */
#pragma once

#include "libtrace/record/dispatch/mode.h"
#include "libtrace/record/recording/in-flight.h"

/* All zeros at first. */
typedef struct {
    ClgFlight *flight; /* until a backlog takes it over */
    bool is_stable;    /* the host memory holds the transfer's bytes when the call returns */
} ClgHostSide;

/* For a call that is recorded, before and after it is passed on. */
void clg_host_side_begin(ClgHostSide *side, const ClgEnqueue *enqueue);
void clg_host_side_end(const ClgHostSide *side, const ClgEnqueue *enqueue, cl_int result);
