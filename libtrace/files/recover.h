/* Finishing a trace whose recording was cut off. */
#pragma once

#include "libtrace/model/model.h"
#include "libtrace/model/progress.h"

/* In all but the first state, the spool must be read in place of the trace. */
typedef enum {
    CLG_TRACE_FINISHED,
    CLG_TRACE_LIVE,
    CLG_TRACE_ELSEWHERE, /* another host may still be recording it */
    CLG_TRACE_READ_ONLY, /* it was cut off, and lies where we cannot write */
} ClgTraceState;

/* Call before opening any trace. If a spool lies beside `path`, waits for the process that is
 * finishing it, or does its job. A finished trace gives way only to more of its own recording; any
 * other spool stays beside it. Removes what an interrupted write has left. */
bool clg_recover_trace(const char *path, const ClgProgress *progress, ClgTraceState *state,
                       GError **error);

/* Notes in the model of a spool that its recording was cut off. */
void clg_note_recovery(ClgModel *model);
