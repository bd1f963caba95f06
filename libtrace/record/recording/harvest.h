/* Collects the timestamps of commands from their events.
 *
 * Asking for an event's status, or setting a callback, makes some drivers flush or add a marker,
 * and asking for the END of a pending command makes others wait or complain. So the driver is asked
 * about a command once a wait or a poll of the program's has covered it. Before that, it is probed
 * for its END only where the driver's traits say that this is inert. */
#pragma once

#include "libtrace/record/recording/backlog.h"

/* After an enqueue has added a command: keeps the events that are held from piling up. */
void clg_harvest_after_enqueue(ClgBacklog *backlog, int64_t now_ns);

/* Before a wait: collects what has finished, if that is cheap or long overdue. */
void clg_harvest_before_wait(ClgBacklog *backlog);

/* Collect all that a wait covered: clFinish, which began as `call`, or a wait for one command.
 * `result` is the wait's; one that failed for its arguments has covered nothing. */
void clg_harvest_after_finish(ClgBacklog *backlog, ClgSpoolId call, cl_int result);
void clg_harvest_after_wait(ClgTicket ticket, cl_int result);

/* Whether a blocking write that has just returned has also run, and so counts as a wait. `event` is
 * the write's, or NULL. */
bool clg_harvest_write_has_run(const ClgBacklog *backlog, cl_event event);

/* Collects what has finished on a few queues, at a cost that does not grow with their number. */
void clg_harvest_some(void);

/* Before the program releases an object of `bytes`, which a held event would keep alive. */
void clg_harvest_before_release(uint64_t bytes);

/* Collects what has finished on one queue. */
void clg_harvest_finished(ClgBacklog *backlog);

/* After the last release of a queue. The caller may not use the backlog again. */
void clg_harvest_close(ClgBacklog *backlog);

/* Collects what has finished, and returns whether anything has not. */
bool clg_harvest_at_exit(void);
