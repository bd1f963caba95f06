#include "libtrace/record/recording/pause.h"

#include "libtrace/record/recording/harvest.h"

enum { VISITS_PER_CALL = 2 };

bool clg_pause_check_clock(void)
{
    const ClgControl *control = clg_session.control;
    int64_t now_ns = clg_now_ns();
    int64_t from_ns = control->from_ns;
    if (now_ns >= control->until_ns || (now_ns >= from_ns && clg_session.known_ns < from_ns))
        clg_session.known_ns = now_ns;
    return !clg_control_records_at(control, now_ns);
}

/* These enqueues change what is known of the program's memory. */
static bool concerns_objects(ClgFunction function)
{
    return function == CLG_FN_clEnqueueMapBuffer || function == CLG_FN_clEnqueueMapImage ||
           function == CLG_FN_clEnqueueUnmapMemObject || function == CLG_FN_clEnqueueSVMFree ||
           function == CLG_FN_clEnqueueSVMFreeARM;
}

bool clg_pause_lets_pass(ClgFunction function)
{
    if (clg_session.control->is_over)
        clg_state = CLG_STOPPED;
    ClgCallKind kind = clg_functions[function].kind;
    return (kind == CLG_CALL_ENQUEUE ? !concerns_objects(function)
                                     : kind == CLG_CALL_FINISH || kind == CLG_CALL_FLUSH ||
                                           kind == CLG_CALL_WAIT_EVENTS || kind == CLG_CALL_POLL) &&
           clg_backlogs_awaiting_visit() == 0;
}

void clg_pause_collect(void)
{
    if (clg_backlogs_awaiting_visit() > 0)
        clg_backlogs_visit_some(VISITS_PER_CALL, clg_harvest_finished);
}
