/* What the recorder keeps about the call that it is handling. */
#pragma once

#include "libtrace/record/dispatch/mode.h"
#include "libtrace/record/recording/writer.h"

/* The call's `id` is that of its record, and 0 if it has none. */
typedef struct __attribute__((may_alias)) {
    ClgWriter *writer;
    ClgCallRecord *record;
    ClgSpoolId site; /* 0 until it is needed */
    bool is_paused;
} ClgCallState;

CLG_DEFINE_MODE_STATE(ClgCallState, clg_call_state, ClgInvocation)

/* False also in a child that a callback forked: the record is its parent's. */
static inline bool clg_call_is_recorded(const ClgInvocation *call)
{
    return call->id != 0 && clg_call_state(call)->writer == clg_thread_writer;
}

/* Writes a site and its modules to the spool, and returns its id. */
ClgSpoolId clg_define_site(const ClgNewSite *site);

/* The id of the call's site. It is 0 in a signal handler, and if recording has stopped. */
static inline ClgSpoolId clg_call_site_id(const ClgInvocation *call)
{
    ClgCallState *state = clg_call_state(call);
    if (state->site == 0 && clg_state == CLG_RUNNING)
        state->site = clg_site_find(call, clg_define_site).number;
    return state->site;
}

/* Whether the call being handled comes from a signal handler. That may have interrupted malloc or
 * the driver, so the recorder must use neither. */
static inline bool clg_call_is_from_signal_handler(void)
{
    const ClgInvocation *call = clg_handling;
    return call != NULL && clg_call_site_id(call) == 0 && clg_state != CLG_STOPPED;
}
