/* What a run of `clgantt try` notes of a command while it is being enqueued. */
#pragma once

#include "libtrace/trial/calls/call.h"

typedef struct __attribute__((may_alias)) {
    cl_command_queue program_queue;
    const ClgPatch *removal; /* that keeps it from blocking, or NULL */
    bool is_skipped;
} ClgTriedCommand;

CLG_DEFINE_MODE_STATE(ClgTriedCommand, clg_tried_command, ClgEnqueue)

/* Makes the command follow all that has been enqueued on another queue. */
void clg_enqueue_follow_queue(ClgEnqueue *enqueue, cl_command_queue queue);

/* Sees that the command gives an event, unless it cannot. */
static inline void clg_enqueue_ask_for_event(ClgEnqueue *enqueue)
{
    if (enqueue->event == NULL && !enqueue->takes_no_event)
        enqueue->event = &clg_tried(enqueue->call)->event;
}
