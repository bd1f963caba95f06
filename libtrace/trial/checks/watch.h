/* A watching run finds out whether the host leaves memory alone that the patches would delay.
 *
 * The program runs unchanged, so it never gets wrong data. Two records are kept of which commands
 * the host knows to have ended: one for the program as it is, and one without the waits that the
 * patches remove. The host memory of a command that only the first has is guarded. So is memory
 * that a skipped read would have left stale. */
#pragma once

#include "libtrace/trial/calls/command.h"

/* Around every call. The guards are down while any thread is in one. */
void clg_watch_enter(const ClgInvocation *call);
void clg_watch_leave(ClgInvocation *call);

void clg_watch_enqueue(ClgEnqueue *enqueue);
void clg_watch_enqueued(const ClgEnqueue *enqueue);

/* The command that this thread has just enqueued maps the range. */
void clg_watch_map(ClgHostRange range);

/* These follow a call that has shown commands to have ended. */
void clg_watch_finished(const ClgInvocation *call, cl_command_queue handle);
void clg_watch_waited(const ClgInvocation *call, cl_uint count, const cl_event *events);

/* The driver is about to read the program's memory, or the program to free some through it. */
void clg_watch_check(ClgAlarm access, const void *pointer, size_t size);
