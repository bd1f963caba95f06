/* A trace with all that report, diff and check work out from it. */
#pragma once

#include "libtrace/analysis/analysis.h"
#include "libtrace/analysis/statistics.h"

enum { CLG_SIGNAL_STATUS = 128 }; /* plus the signal's number */

typedef struct {
    const char *path;
    ClgModel *model;
    ClgAnalysis *analysis;
    ClgStatistics *kernels;
    ClgStatistics *transfers;
    ClgStatistics *sites;
    ClgBlockedSplit *blocked;   /* for each group of `sites` */
    ClgTime *critical_ns;       /* for each group of `kernels`: its time on the critical path */
    uint32_t *calls_by_thread;  /* how many each thread made */
    uint32_t *calls_by_process; /* and each process */
    uint32_t n_callers;         /* processes that made any */
} ClgStudy;

/* `path` must outlive the study. */
ClgStudy *clg_study_open(const char *path, GError **error);
void clg_study_free(ClgStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgStudy, clg_study_free)

/* The first exit status other than 0 of a process that calls OpenCL, else 0. */
int32_t clg_study_exit_status(const ClgStudy *study);

/* Why this is not the record of a whole run, as a clause; or NULL. */
const char *clg_study_flaw(const ClgStudy *study);

/* Why the times of two runs cannot be compared, as a clause; or NULL. */
const char *clg_study_mismatch(const ClgStudy *first, const ClgStudy *second);

static inline ClgTime clg_activity_span(const ClgActivity *activity)
{
    return activity->end_ns - activity->begin_ns;
}

static inline ClgTime clg_activity_idle(const ClgActivity *activity)
{
    return clg_activity_span(activity) - activity->busy_ns;
}

typedef struct {
    uint32_t n_devices; /* those that have commands with times */
    ClgTime span_ns;
    ClgTime idle_ns;
    ClgTime not_flushed_ns; /* a part of idle_ns */
    ClgTime overlapped_ns;
} ClgIdleness;

/* Summed over the devices, each from its first enqueue to its last command's end. */
ClgIdleness clg_measure_idleness(const ClgAnalysis *analysis);

/* The predicted savings of one rule's findings, or of all for NULL. */
ClgTime clg_measure_saving(const ClgAnalysis *analysis, const char *rule);

/* Summed over the program's own threads; `callers` picks those that call OpenCL or the others. */
ClgThreadUse clg_measure_threads(const ClgStudy *study, bool callers);

/* How evenly something is spread over the processes that call OpenCL. */
typedef struct {
    ClgIndex least; /* processes */
    ClgIndex most;
    ClgTime least_ns;
    ClgTime mean_ns;
    ClgTime most_ns;
} ClgSpread;

typedef ClgTime ClgProcessMeasure(const ClgAnalysis *analysis, ClgIndex process);
ClgProcessMeasure clg_measure_lifetime;
ClgProcessMeasure clg_measure_device_work; /* its time in kernels and transfers */

ClgSpread clg_measure_spread(const ClgStudy *study, ClgProcessMeasure *measure);
