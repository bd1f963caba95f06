/* A launch that has been replayed as it was captured, to check and time variants against. */
#pragma once

#include "libtrace/kernel/examine.h"
#include "libtrace/kernel/replay/worker.h"

typedef struct {
    const ClgExaminationRequest *request;
    const char *stage;
    int64_t deadline_ns;
    bool is_stopped; /* by the request */
    ClgWorkshop shop;
    uint32_t n_devices;
    ClgReplayDevice devices[CLG_MOST_DEVICES];
    ClgWorker worker;
    ClgVariant base;

    /* What the first launches have shown. */
    ClgKernelLimits limits;
    ClgTime launch_limit_ns; /* after which a variant is taken to hang */
    ClgTime check_ns;        /* what a whole check takes */
    ClgTime median_ns;
    uint32_t repeats;    /* launches that make one timing */
    GPtrArray *expected; /* GBytes for each storage */
    double *own_errors;  /* for each storage: how much two unchanged launches differ */
    bool shows_work;     /* a check would notice if a launch did nothing */
    bool writes_reals;
} ClgBench;

/* Chooses the device. */
bool clg_bench_open(ClgBench *bench, const ClgCapture *capture,
                    const ClgExaminationRequest *request, GError **error);
void clg_bench_close(ClgBench *bench);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgBench, clg_bench_close)

/* A worker that obeys the request's limit. */
ClgWorker clg_bench_new_worker(ClgBench *bench, int device);

typedef struct {
    ClgReplayOutcome outcome; /* the rest is set only if that is done */
    ClgResults results;
    double error;       /* as in ClgOutputDifference */
    const char *remark; /* a sentence, unless the results are equal */
} ClgLaunchCheck;

/* Replays and times the launch as it was captured, and compares with the captured outputs. */
ClgLaunchCheck clg_bench_learn(ClgBench *bench);

/* Rounding that changes results by up to this much counts as a change of precision. */
double clg_bench_precision_tolerance(const ClgBench *bench);

/* Compares with the outputs of the unchanged replay. */
ClgLaunchCheck clg_bench_check(ClgBench *bench, ClgWorker *worker, ClgVariant variant,
                               double tolerance);

/* CLG_NO_TIME if it fails. */
ClgTime clg_bench_time(ClgBench *bench, ClgWorker *worker, ClgVariant variant);

/* Times a variant by turns with the unchanged launch, and sets the trial's outcome by that. */
void clg_bench_measure(ClgBench *bench, ClgWorker *worker, ClgVariant variant, ClgTrial *trial);

/* A clause as a sentence, without any log that follows it. */
const char *clg_phrase_sentence(const char *clause);
