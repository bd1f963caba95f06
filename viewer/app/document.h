/* The timeline of one window, and the slow work that changes it. Widgets change the timeline
 * directly and then call clg_document_changed.
 *
 * Signals: "changed" after any change; "opened" before that when the first trace is a new one;
 * "part" after that, and whenever clg_timeline_part changes; "polled" after each look at a running
 * job; "failed" with a message when a trace cannot be opened. */
#pragma once

#include "viewer/timeline/select.h"

#include <gio/gio.h>

#define CLG_TYPE_DOCUMENT clg_document_get_type()
G_DECLARE_FINAL_TYPE(ClgDocument, clg_document, CLG, DOCUMENT, GObject)

ClgTimeline *clg_document_timeline(ClgDocument *self);

/* Of the first trace; NULL until one is open. */
ClgLanes *clg_document_lanes(ClgDocument *self);

void clg_document_changed(ClgDocument *self);

/* Calls `handler` with `listener` on a signal, for as long as the listener lives. */
#define clg_document_listen(self, signal, handler, listener)                                       \
    g_signal_connect_object(self, signal, G_CALLBACK(handler), listener, G_CONNECT_SWAPPED)

/* Either path may be NULL. Without a first one, the second goes under the trace that is open. A
 * lone trace that is being recorded is followed. */
void clg_document_open(ClgDocument *self, const char *first_path, const char *second_path);
void clg_document_cancel_opening(ClgDocument *self);

/* Returns false if nothing is being opened. */
bool clg_document_get_progress(ClgDocument *self, const char **stage, double *fraction);

/* Replays with this finding's fix under the real run; NULL removes the replay. */
void clg_document_set_what_if(ClgDocument *self, const ClgFinding *finding);
const ClgFinding *clg_document_get_what_if(ClgDocument *self);

/* Takes the filter and marks what matches it; NULL removes the marks. */
void clg_document_set_filter(ClgDocument *self, ClgFilter *filter);

/* Goes to the next or previous mark, once there are marks; else to an instance of the finding. */
void clg_document_step(ClgDocument *self, int direction);

/* Removes the selection, the measured span, the part, the marks and the focus on a finding. */
void clg_document_clear(ClgDocument *self);

/* The part. Selecting a span, a step or a range narrows the figures to it. They stay so
 * while other things are selected. */

/* "Step 12"; NULL for the whole run. */
const char *clg_document_get_part_name(ClgDocument *self);
void clg_document_widen(ClgDocument *self);

/* Running jobs. Following shows the latest part again and again, until the user looks closer. */

typedef enum { CLG_JOB_NONE, CLG_JOB_FOLLOWED, CLG_JOB_HELD, CLG_JOB_ENDED } ClgJobState;

/* The trace need not exist yet. At its end all of it opens; under `earlier_path`, unless that is
 * NULL. */
void clg_document_follow(ClgDocument *self, const char *path, const char *earlier_path);
void clg_document_set_following(ClgDocument *self, bool follows);
void clg_document_forget_job(ClgDocument *self);
bool clg_document_job_runs(ClgDocument *self);
ClgJobState clg_document_get_job_state(ClgDocument *self);
const char *clg_document_get_job_path(ClgDocument *self);

/* Opens all that the job has recorded. */
void clg_document_load_job(ClgDocument *self);
