/* One process under the sampler: its CPU use, its stacks, its stops and its end. */
#pragma once

#include "libtrace/sampler/cpu-sampler.h"
#include "libtrace/sampler/host-sampler.h"
#include "libtrace/sampler/stop-watch.h"

typedef struct {
    char *path; /* of its file in the spool */
    ClgTaskId id;
    const ClgSpoolHeader *header; /* NULL until its first OpenCL call */
    int64_t ended_ns;             /* or 0 */
    bool wants_stacks;
    ClgProcessProbe probe;
    ClgSampleFile *file;
    ClgStopWatch stops;
    ClgCpuSampler *cpu;
    ClgHostSampler *host; /* or NULL */
    guint n_threads;      /* that it has been told of */
    int64_t counted_ns;
} ClgWatchedProcess;

ClgWatchedProcess *clg_watched_process_new(const char *path, ClgTaskId id, int64_t begin_ns);

/* Writes down what is still open, and frees it. */
void clg_watched_process_free(ClgWatchedProcess *process);

/* The process has made its file. Takes over the mapping. */
void clg_watched_process_attach(ClgWatchedProcess *process, const ClgSpoolHeader *header);

/* Notes its end if that has come. Otherwise, unless `is_paused`, samples its CPU use and looks for
 * new threads. Samples that are needed only before `horizon_ns` are removed. */
void clg_watched_process_update(ClgWatchedProcess *process, bool is_paused, int64_t horizon_ns);

/* Samples its stacks. Returns false if it has none to sample. */
bool clg_watched_process_sample_stacks(ClgWatchedProcess *process);

/* Ends its stop and its threads' samples, until the next update. */
void clg_watched_process_pause(ClgWatchedProcess *process);
