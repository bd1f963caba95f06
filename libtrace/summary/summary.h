/* The figures of a trace, or of a window of it, that front ends show. Each is computed here, once;
 * the report, JSON, SQL and the viewer only present them. A summary never changes, so threads may
 * share it. */
#pragma once

#include "libtrace/analysis/analysis.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/window.h"
#include "libtrace/summary/call-tree.h"
#include "libtrace/summary/estimates.h"
#include "libtrace/summary/failures.h"
#include "libtrace/summary/loops.h"
#include "libtrace/summary/memory.h"
#include "libtrace/summary/ranges.h"
#include "libtrace/summary/statistics.h"
#include "libtrace/summary/unseen.h"

/* Summed over the devices, each from its first enqueue to its last command's end, without the
 * time that its process was stopped. */
typedef struct {
    uint32_t n_devices; /* those that have commands with times */
    ClgTime span_ns;
    ClgTime idle_ns;
    ClgTime not_flushed_ns; /* a part of idle_ns */
    ClgTime overlapped_ns;
    ClgTime longest_submit_delay_ns;
} ClgIdleness;

typedef struct {
    uint32_t n_calls;
    ClgIndex last_call;
    ClgTime wall_ns;
    ClgTime device_work_ns; /* in kernels and transfers */
} ClgProcessFigures;

/* How evenly something is spread over the processes that call OpenCL. */
typedef struct {
    ClgIndex least; /* processes */
    ClgIndex most;
    ClgTime least_ns;
    ClgTime mean_ns;
    ClgTime most_ns;
} ClgSpread;

typedef struct {
    uint32_t n_callers; /* processes that made any call */
    ClgSpread wall;
    ClgSpread device_work;
} ClgImbalance;

/* Whether the figures are those of a whole run that went well. */
typedef struct {
    int32_t exit_status;  /* the first other than 0 of a process that calls OpenCL, else 0 */
    const char *flaw;     /* what went wrong, as a clause; or NULL */
    const char *headline; /* the flaw in a word or two: "Crashed" */
    bool is_cut_short;    /* the flaw is more than failed calls */
    uint32_t n_failures;  /* from the start of the trace to the end of the window */
    ClgUnseen unseen;
} ClgValidity;

enum { CLG_LONGEST_VERDICT = 200 }; /* characters */

typedef struct {
    const char *headline; /* a few words */
    const char *text;     /* one or two sentences */
} ClgVerdict;

typedef struct {
    ClgModel *model; /* the trace's, with estimates where it was sampled; or a window of that */
    ClgAnalysis *analysis;
    ClgEstimates estimates;
    ClgIdleness idleness;
    uint32_t *calls_by_thread;
    uint32_t *commands_by_shape;
    ClgIndex *first_command_by_site; /* or CLG_NONE */
    ClgProcessFigures *processes;
    ClgImbalance imbalance;
    ClgThreadUse callers; /* summed over the program's threads that call OpenCL */
    ClgThreadUse workers; /* ... and over its others */
    ClgFailures failures;
    ClgValidity validity;
    const char *part_details[CLG_N_PARTS]; /* see clg_phrase_part */
    ClgVerdict verdict;
    const char *answers[2]; /* its sentences without the run's flaw; the second may be NULL */
    ClgStatistics *statistics[CLG_N_GROUPINGS]; /* read with clg_summary_statistics */
    ClgMemoryFigures *memory;                   /* read with clg_summary_memory */
    ClgLoops *loops;                            /* likewise */
    ClgCallTree *call_tree;
    ClgRangeFigures *ranges;
    uint64_t *call_hash;
    ClgTime left_out_ns;    /* see clg_summary_without_stops */
    ClgPhrasePool *phrases; /* owns the sentences of all the above */
    GPtrArray *storage;     /* of one from a file: owns all of it but the model and the phrases */
} ClgSummary;

/* Analyses a window of the model. Times and indexes in the result are those of
 * clg_model_cut_window. Returns NULL only if cancelled. */
ClgSummary *clg_summary_new(const ClgModel *model, ClgTimeWindow window,
                            const ClgProgress *progress);

/* The same for the whole trace, where all figures are wanted. Other cores find them meanwhile. */
ClgSummary *clg_summary_new_complete(const ClgModel *model, const ClgProgress *progress);

void clg_summary_free(ClgSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgSummary, clg_summary_free)

/* Returns a new summary of the same run, without its stops and pauses. */
ClgSummary *clg_summary_without_stops(const ClgSummary *summary, const ClgProgress *progress);

/* Computed on first use, since the viewer opens without them. */
const ClgStatistics *clg_summary_statistics(const ClgSummary *summary, ClgGrouping grouping);
const ClgMemoryFigures *clg_summary_memory(const ClgSummary *summary);
const ClgLoops *clg_summary_loops(const ClgSummary *summary);
const ClgCallTree *clg_summary_call_tree(const ClgSummary *summary);
const ClgRangeFigures *clg_summary_ranges(const ClgSummary *summary);
const uint64_t *clg_summary_call_hash(const ClgSummary *summary); /* see call-hash.h */

/* Computes all of those now. */
void clg_summary_complete(const ClgSummary *summary);

/* The predicted savings of one rule's findings, or of all for NULL. */
ClgTime clg_summary_saving(const ClgSummary *summary, const char *rule);

/* The time that one rule's leads cost. */
ClgTime clg_summary_cost(const ClgSummary *summary, const char *rule);

/* How many estimated commands a part of the split rests on. The host's clock gives the others. */
static inline uint32_t clg_summary_estimates_in_part(const ClgSummary *summary, ClgPart part)
{
    return part >= CLG_PART_KERNELS && part <= CLG_PART_HOST_WORK ? summary->estimates.count : 0;
}

static inline const ClgStatistics *clg_summary_kernels(const ClgSummary *summary)
{
    return clg_summary_statistics(summary, CLG_GROUP_KERNELS);
}

static inline const ClgStatistics *clg_summary_kernel_names(const ClgSummary *summary)
{
    return clg_summary_statistics(summary, CLG_GROUP_KERNEL_NAMES);
}

static inline const ClgStatistics *clg_summary_transfers(const ClgSummary *summary)
{
    return clg_summary_statistics(summary, CLG_GROUP_TRANSFERS);
}

static inline const ClgStatistics *clg_summary_sites(const ClgSummary *summary)
{
    return clg_summary_statistics(summary, CLG_GROUP_CALL_SITES);
}
