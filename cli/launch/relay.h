/* Stands in for the program: a signal that is sent to us reaches the program, once. */
#pragma once

#include "libtrace/job/helper-process.h"

#include <sys/types.h>

typedef struct {
    pid_t program;
    pid_t witness; /* a child in our process group, which tells what the whole group was sent */
    int channel;
    int stop_signal; /* one that we were sent and have not yet obeyed, or 0 */
    int64_t stop_signal_ns;
} ClgRelay;

ClgRelay clg_relay_start(pid_t program);
void clg_relay_end(ClgRelay *relay);

/* Waits up to `ns` for a signal, and passes it on unless the program has it too. */
void clg_relay_wait(ClgRelay *relay, int64_t ns);

/* The shell watches only us, so once the program has obeyed a signal such as SIGTSTP, we must too.
 * clg_relay_stop returns when we are told to go on; the next wait passes that on. */
bool clg_relay_must_stop(const ClgRelay *relay);
void clg_relay_stop(ClgRelay *relay);
