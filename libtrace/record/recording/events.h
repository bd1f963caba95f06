/* The events that the program holds, and its waits and polls on them. */
#pragma once

#include "libtrace/record/recording/backlog.h"
#include "libtrace/record/routes/invocation.h"

void clg_event_add(ClgInvocation *call, cl_event event, ClgTicket ticket, bool hides_times);

/* Whether a user event may fail a command that is enqueued now. Only the command's own event would
 * show that. */
bool clg_events_may_fail_command(void);

/* Whether there is an unset user event that no command has named yet. */
bool clg_events_have_unused_gates(void);

/* Records which events the call names. For a command, it also adds them to `waits`. */
void clg_events_link(const ClgInvocation *call, cl_uint count, const cl_event *list,
                     ClgWaitList *waits);
