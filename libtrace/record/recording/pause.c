#include "libtrace/record/recording/pause.h"

bool clg_pause_check_clock(void)
{
    const ClgControl *control = clg_session.control;
    int64_t now_ns = clg_now_ns();
    int64_t from_ns = control->from_ns;
    if (now_ns >= control->until_ns || (now_ns >= from_ns && clg_session.known_ns < from_ns))
        clg_session.known_ns = now_ns;
    return !clg_control_records_at(control, now_ns);
}
