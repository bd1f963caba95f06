/* Replays a captured launch alone: checks it, times it, counts its lines, and tries changes. */
#pragma once

#include "libtrace/kernel/file/capture.h"
#include "libtrace/model/model.h"

#define CLG_EDIT_RULE "edit"
#define CLG_RELAXED_MATH_RULE "relaxed-math"

typedef struct {
    const char
        *device;     /* "cpu", "gpu" or part of a name; NULL for the likest to the captured one */
    bool has_target; /* else lines are judged for the captured kind of device */
    ClgDeviceType target;
    double tolerance; /* negative if the user gave none */

    /* With any of these four, that edit is the one trial, and it is what is described. */
    const char *source;
    const char *options;
    const uint64_t *global;
    const uint64_t *local;

    ClgTime known_ns; /* what the launch took in a trace, or 0 */
    ClgTime limit_ns; /* for it all; what is known by then is kept */
    /* Is told the stage several times a second, and stops the work by returning false. */
    bool (*goes_on)(const char *stage, void *data);
    void *data;
} ClgExaminationRequest;

typedef struct {
    ClgTrial trial;     /* of one launch, with no site; its strings are phrases */
    uint64_t local[3];  /* the local size that it tries, or zeros */
    const char *option; /* the build option that it adds, or NULL */
    double error;       /* the largest in its results, if they differ by rounding; else 0 */
} ClgKernelTrial;

typedef struct {
    const char *device; /* the one that it ran on */
    ClgResults results; /* against the captured ones */
    const char *remark; /* why it has those results or no time; or NULL */
    GArray *trials;     /* ClgKernelTrial, the largest saving first */
} ClgReplayReport;

/* Adds an examination to the model, with its lines, leads and timings. Fails, and adds nothing, if
 * there is no such device or an edit does not build; a compiler's log may then follow the message
 * on further lines. The caller unrefs `trials`. */
bool clg_examine_kernel(const ClgCapture *capture, const ClgExaminationRequest *request,
                        ClgModel *model, ClgReplayReport *report, GError **error);
