/* Collects the timestamps of commands from their events.
 *
 * Asking for an event's status, or setting a callback, makes some drivers flush or add a marker.
 * So a command is probed by asking for its END time, and its status is asked for only once a wait
 * has covered it. */
#pragma once

#include "libtrace/record/route.h"
#include "libtrace/spool/spool.h"

/* The commands of one queue whose times are still to come. A pointer to one stays safe to use. */
typedef struct ClgBacklog ClgBacklog;

/* A command whose event the program or the recorder holds. */
typedef struct {
    ClgBacklog *backlog;
    ClgSpoolId call;
    ClgSpoolId horizon; /* the last call to have begun when its enqueue returned */
} ClgTicket;

ClgBacklog *clg_backlog_new(ClgRoute route, bool out_of_order, bool has_cheap_timestamps);

/* The program has released the queue: the backlog is reused once it is empty. */
void clg_backlog_close(ClgBacklog *backlog);

/* Takes over one reference to the event. */
void clg_backlog_add(ClgTicket ticket, cl_event event, int64_t now_ns);

/* A command of this queue waits for another queue, so its waits cover that one's commands too. */
void clg_backlog_note_foreign_dependency(ClgBacklog *backlog);

bool clg_backlog_holds(ClgBacklog *backlog, cl_event event);

/* Collect what has finished, of one queue or all. */
void clg_harvest_finished(ClgBacklog *backlog);
void clg_harvest_all_finished(void);

/* Before a wait: collects what has finished, if that is cheap or long overdue. */
void clg_harvest_before_wait(ClgBacklog *backlog);

/* Collect all that a wait covered: clFinish, which began as `call`, or a wait for one command.
 * `result` is the wait's; one that failed for its arguments has covered nothing. */
void clg_harvest_after_finish(ClgBacklog *backlog, ClgSpoolId call, cl_int result);
void clg_harvest_after_wait(ClgTicket ticket, cl_int result);

/* Collects what has finished, and returns whether anything has not. */
bool clg_harvest_at_exit(void);
