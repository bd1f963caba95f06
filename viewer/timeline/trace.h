/* A loaded and analysed trace, with a name and an ink for each command and call. It never changes,
 * so threads may share it. */
#pragma once

#include "libtrace/summary/summary.h"

/* What a slice is drawn with. The theme gives each ink its colour. */
typedef enum {
    CLG_INK_KERNEL, /* the first of CLG_N_KERNEL_INKS */
    CLG_INK_WRITE = 8,
    CLG_INK_READ,
    CLG_INK_OTHER_TRANSFER,
    CLG_INK_MARKER,
    CLG_INK_WAIT,
    CLG_INK_POLL,
    CLG_INK_BUILD,
    CLG_INK_CALL,
    CLG_N_INKS,
} ClgInk;

enum { CLG_N_KERNEL_INKS = CLG_INK_WRITE };

/* All commands of one kernel name, or of one type. */
typedef struct {
    char *label; /* printable */
    ClgInk ink;
    ClgTime total_ns;
} ClgName;

typedef struct {
    char *path;
    char *title;     /* the file's name, printable */
    ClgModel *model; /* the summary's, so with estimates if the trace was sampled */
    ClgSummary *summary;
    const ClgAnalysis *analysis; /* the summary's */
    GPtrArray *names;            /* of ClgName, largest total first */
    ClgName **name_of_shape;
    const char **function_of_site; /* printable */
    uint8_t *ink_of_site;
    uint32_t call_inks; /* a bit for each ink that a call has */
} ClgTrace;

/* Kernels that also occur in `like`, which may be NULL, keep the inks they have there. A trace
 * without a call is an error. */
ClgTrace *clg_trace_load(const char *path, const ClgTrace *like, const ClgProgress *progress,
                         GError **error);

/* Takes the model. Returns NULL only if cancelled. */
ClgTrace *clg_trace_new(const char *path, ClgModel *model, const ClgTrace *like,
                        const ClgProgress *progress);

ClgTrace *clg_trace_ref(ClgTrace *trace);
void clg_trace_unref(ClgTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgTrace, clg_trace_unref)

/* The part of the run worth opening on: where commands ran, with an instance of each finding and
 * any call that never returned, but without start-up and teardown. */
ClgSpan clg_trace_active_span(const ClgTrace *trace);

/* "solver.c:42", printable. */
char *clg_trace_describe_site(const ClgTrace *trace, ClgIndex site);
char *clg_trace_describe_finding_place(const ClgTrace *trace, const ClgFinding *finding);

static inline const ClgName *clg_trace_command_name(const ClgTrace *trace, ClgIndex command)
{
    return trace->name_of_shape[trace->model->commands[command].shape];
}
