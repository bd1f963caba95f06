/* Names the function that some of the host's time goes to. Time that is spread over many functions
 * goes to their common caller. */
#pragma once

#include "libtrace/analysis/host/idle-code.h"

/* A function, an OpenCL call, or without stacks the stretch between two calls. */
typedef struct {
    ClgIdleCode code; /* its largest line, with the time and the callee of all; or all zeros */
    bool is_query;    /* its callee is an OpenCL function that the trace does not log */
    bool is_spread;   /* most of the time is in several other functions of the program */
    GArray *stacks;   /* its rows, each with the frame that lies in the function */
} ClgHotSpot;

/* Finds the largest hot spot in rows of clg_sum_idle_stacks, and moves its rows out of the array.
 * A function gives its time to its caller unless it has `least_ns`, and a third of all. */
ClgHotSpot clg_take_hot_spot(const ClgModel *model, GArray *stacks, ClgTime least_ns);
void clg_hot_spot_clear(ClgHotSpot *spot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgHotSpot, clg_hot_spot_clear)

/* Whether the program could shorten the time: it is outside logged calls, a sample shows what the
 * thread did, and it was not slept on purpose. */
static inline bool clg_is_host_work(const ClgIdleCode *code)
{
    return code->doing < CLG_DOING_STOPPED && !code->is_pacing;
}

/* A copy of the rows that are such work, in one part of the run. In start-up and teardown they must
 * have a frame, since the calls around them say little there. */
GArray *clg_select_host_work(const GArray *stacks, ClgPart part);
