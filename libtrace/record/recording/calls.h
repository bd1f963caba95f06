/* The record of one call.
 *
 * A handler calls clg_call_begin if the call is to be recorded, passes it on, and then calls
 * clg_call_end. Both do nothing once recording has stopped, in a pause and in a signal handler. */
#pragma once

#include "libtrace/record/recording/call-state.h"

void clg_recording_start(void);

/* Whether this process is being recorded, though perhaps in a pause. The first OpenCL call to ask
 * starts the recording, unless a signal handler made it. */
static inline bool clg_is_recording(void)
{
    if (clg_state == CLG_UNSTARTED)
        clg_recording_start();
    return clg_state == CLG_RUNNING;
}

/* `object` is as in ClgCallRecord. */
void clg_call_begin(ClgInvocation *call, uint32_t object, bool blocking);

/* Returns `result`. */
cl_int clg_call_end(ClgInvocation *call, cl_int result);

/* In place of the two above, after the failure of a call that is too frequent to record when it
 * works. Returns `result`. */
cl_int clg_call_record_failure(ClgInvocation *call, cl_int result);

/* Counts one more object that the call gives to the program. Returns the call's id, or 0. */
ClgSpoolId clg_call_gives(ClgInvocation *call);

/* Ends a call that made `object`, and passes its result on to the program. */
void clg_call_end_creation(ClgInvocation *call, uint32_t object, cl_int result, cl_int *error);
