/* Ends a checking run on the spot, with the reason in the plan. The whole process group is killed,
 * so that neither the program nor a script around it acts on what was found. */
#pragma once

#include "libtrace/trial/plan/plan.h"

_Noreturn void clg_alarm_at_site(ClgAlarm alarm, uint64_t site);

/* Notes the stack of the calling thread, which may be in a signal handler. */
_Noreturn void clg_alarm_at_touch(ClgAlarm alarm);
