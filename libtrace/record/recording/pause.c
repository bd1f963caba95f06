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

void clg_pause_collect(void)
{
    if (clg_backlogs_awaiting_visit() > 0)
        clg_backlogs_visit_some(VISITS_PER_CALL, clg_harvest_finished);
}
