/* A loaded and analysed trace, with its overview. It never changes, so threads may share it. */
#pragma once

#include "libtrace/overview/overview.h"

typedef struct ClgTrace {
    struct ClgTrace *whole; /* of a narrowed trace: the owner of all but `part`; else NULL */
    char *path;
    char *title;        /* the file's name, printable */
    bool is_live;       /* it was still being recorded */
    bool is_from_spool; /* its file does not hold it */
    ClgModel *recorded;
    ClgModel *model; /* the summary's, so with estimates if the trace was sampled */
    ClgSummary *summary;
    const ClgAnalysis *analysis; /* the summary's */
    /* The verdict, findings and statistics on show: `summary`, or that of the chosen part. Its
     * times, calls and commands are its own; the functions below give the whole trace's. */
    ClgSummary *part;
    const ClgOverview *overview;
    ClgLegend *legend;
    ClgWorkload *work;             /* the overview's, unless the legend has other inks */
    const char **function_of_site; /* printable */
    const ClgCallTree *functions;  /* the overview's */
    char **label_of_function;      /* printable */
} ClgTrace;

/* Kernels that also occur in `like`, which may be NULL, keep the inks they have there. A trace
 * without a call is an error. */
ClgTrace *clg_trace_load(const char *path, const ClgTrace *like, const ClgProgress *progress,
                         GError **error);

/* Takes the model. Returns NULL only if cancelled. */
ClgTrace *clg_trace_new(const char *path, ClgModel *model, const ClgTrace *like,
                        const ClgProgress *progress);

/* The same trace, with the figures of a window of it. Returns NULL only if cancelled. */
ClgTrace *clg_trace_narrow(ClgTrace *trace, ClgTimeWindow window, const ClgProgress *progress);

static inline ClgTrace *clg_trace_whole(ClgTrace *trace)
{
    return trace->whole != NULL ? trace->whole : trace;
}

/* From the beginning of the chosen part to its end. */
ClgSpan clg_trace_part_span(const ClgTrace *trace);
ClgSpan clg_trace_instance_span(const ClgTrace *trace, const ClgFinding *finding,
                                uint32_t instance);

static inline ClgIndex clg_trace_instance_call(const ClgTrace *trace, const ClgFinding *finding,
                                               uint32_t instance)
{
    return clg_trace_call(trace->part->model, finding->instances[instance]);
}

/* What lies outside the chosen part has no length, and its commands no times. */
ClgReplay *clg_trace_replay(const ClgTrace *trace, const ClgFinding *fixed);

ClgTrace *clg_trace_ref(ClgTrace *trace);
void clg_trace_unref(ClgTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgTrace, clg_trace_unref)

/* The span of the chosen part, or else the overview's active one. */
ClgSpan clg_trace_active_span(const ClgTrace *trace);

/* "solver.c:42", printable. */
char *clg_trace_describe_site(const ClgTrace *trace, ClgIndex site);
char *clg_trace_describe_finding_place(const ClgTrace *trace, const ClgFinding *finding);

static inline const ClgName *clg_trace_command_name(const ClgTrace *trace, ClgIndex command)
{
    return clg_legend_command_name(trace->legend, command);
}
