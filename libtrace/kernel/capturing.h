/* The side of a capture that runs outside the program: asks for launches, and collects them. */
#pragma once

#include "libtrace/kernel/file/capture.h"
#include "libtrace/summary/summary.h"

typedef struct {
    char *folder;
    char **variables; /* for the program's environment: names and values in turn */
    ClgCaptureRequest *request;
} ClgCapturing;

bool clg_capturing_begin(ClgCapturing *capturing, GError **error);
void clg_capturing_end(ClgCapturing *capturing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgCapturing, clg_capturing_end)

/* Each asks for one more launch, up to CLG_MOST_WANTED. `number` counts the kernel's launches from
 * 1, and `command` is one in an earlier run. */
void clg_capturing_want(ClgCapturing *capturing, const char *kernel, uint64_t number);
void clg_capturing_want_like(ClgCapturing *capturing, const ClgModel *model, ClgIndex command);

/* Once the program has ended. If there is no such capture, the message is a clause that says why.
 */
ClgCapture *clg_capturing_collect(const ClgCapturing *capturing, uint32_t index, GError **error);

/* An early launch of the usual length, at the sizes that take most of the kernel's time. `example`
 * is any shape of that kernel. */
ClgIndex clg_find_typical_launch(const ClgSummary *summary, const ClgShape *example);
