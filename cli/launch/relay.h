/* Stands in for the program: a signal that is sent to us reaches the program, once. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t program;
    pid_t witness; /* a child in our process group, which tells what the whole group was sent */
    int channel;
    int stop_signal; /* one that we were sent and have not yet obeyed, or 0 */
    int64_t stop_signal_ns;
    int64_t awake_ns; /* we have not been told to go on since then */
} ClgRelay;

/* Blocks every signal, so that each waits to be taken. */
void clg_signals_block(sigset_t *previous);

/* Takes a blocked signal that comes within `ns`. Its si_signo is 0 if none does. */
siginfo_t clg_signals_take(int64_t ns);
bool clg_signal_is_pending(int number);

ClgRelay clg_relay_start(pid_t program);
void clg_relay_end(ClgRelay *relay);

/* Waits up to `ns` for a signal, and passes it on unless the program has it too. If our process
 * group was told to go on, returns when we last ran before that; otherwise 0. */
int64_t clg_relay_wait(ClgRelay *relay, int64_t ns);

/* The shell watches only us, so once the program has obeyed a signal such as SIGTSTP, we must too.
 * clg_relay_stop returns when we are told to go on; the next wait passes that on. */
bool clg_relay_must_stop(const ClgRelay *relay);
void clg_relay_stop(ClgRelay *relay);
