/* Decides which calls the recorder handles: all of them, except in a pause. */
#include "libtrace/record/recording/call-state.h"
#include "libtrace/record/recording/events.h"
#include "libtrace/record/recording/pause.h"

/* These enqueues change what is known of the program's memory. */
static bool concerns_objects(ClgFunction function)
{
    return function == CLG_FN_clEnqueueMapBuffer || function == CLG_FN_clEnqueueMapImage ||
           function == CLG_FN_clEnqueueUnmapMemObject || function == CLG_FN_clEnqueueSVMFree ||
           function == CLG_FN_clEnqueueSVMFreeARM;
}

static bool matters_in_pause(ClgFunction function)
{
    if (clg_backlogs_awaiting_visit() > 0)
        return true;
    switch (clg_functions[function].kind) {
    case CLG_CALL_ENQUEUE:
        return concerns_objects(function) || clg_events_have_unused_gates();
    case CLG_CALL_FINISH:
    case CLG_CALL_FLUSH:
    case CLG_CALL_WAIT_EVENTS:
    case CLG_CALL_POLL:
        return false;
    default:
        return true;
    }
}

bool clg_on_entry(ClgInvocation *call)
{
    if (!clg_is_paused()) {
        clg_stopwatch_start(&call->own_time);
        return true;
    }
    if (clg_session.control->is_over)
        clg_state = CLG_STOPPED;
    clg_call_state(call)->is_paused = true;
    return matters_in_pause(call->function);
}
