/* Work done off the main thread, of which only the latest request matters. */
#pragma once

#include "libtrace/model/progress.h"

#include <gio/gio.h>

typedef struct {
    /* Runs on another thread. Returns a result; or NULL, with `error` set if that is a failure. */
    void *(*work)(void *input, GCancellable *cancellable, GError **error);
    /* Runs on the main thread unless the job was cancelled, and takes the result. */
    void (*done)(void *owner, void *result, const GError *error);
    GDestroyNotify free_input;
    GDestroyNotify free_result;
} ClgJobKind;

/* Cancels the job in `slot` and starts another there. The slot is a member of the GObject `owner`,
 * and is NULL while no job runs. */
void clg_job_start(GCancellable **slot, const ClgJobKind *kind, void *owner, void *input);
void clg_job_cancel(GCancellable **slot);

/* Shows nothing, and ends the work when its job is cancelled. */
ClgProgress clg_job_progress(GCancellable *cancellable);
