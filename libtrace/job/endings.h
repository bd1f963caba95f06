/* What the process that holds a spool knows of how the recording and its processes ended. It goes
 * into files apart from the sampler's, so that it does not depend on the sampler. */
#pragma once

#include "libtrace/spool/control.h"

#include <sys/types.h>

/* Notes what only the parent of a process knows. `begin_ns` may be 0. */
void clg_endings_note_child(const char *folder, pid_t pid, int64_t begin_ns, int exit_status);

/* For the processes whose own status nobody saw: that of the command that `record` ran. */
void clg_endings_note_command_status(const char *folder, int status);

void clg_endings_note_sampler_failure(const char *folder);

/* Whether the recording's duration has passed, so that its trace is to be written now. If so, tells
 * the processes that the spool is going. `control` may be NULL. */
bool clg_end_recording_if_done(ClgControl *control);
