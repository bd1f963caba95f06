/* What each thread of the program did at any time, from its calls and its host samples.
 *
 * Time inside a call is known exactly. A stretch between two calls goes to the samples taken in it.
 * Most stretches are too short to have one, and then take a sample of another stretch of about the
 * same length between the same two sites, so that totals come out right. */
#pragma once

#include "libtrace/analysis/base/support.h"

typedef struct {
    ClgIndex *calls; /* without those of callbacks, which lie inside others */
    uint32_t n_calls;
    const ClgHostSample *samples;
    uint32_t n_samples;
    ClgTime running_ns; /* by its samples */
} ClgHostThread;

typedef struct ClgHost {
    const ClgModel *model;
    ClgHostThread *threads;
    ClgIndex *all_calls;
    uint8_t *naps; /* a bit for each stack that is in a call in which threads sleep on a timer */
    GHashTable *strata; /* of stretches that are alike, to their samples */
} ClgHost;

ClgHost *clg_host_new(const ClgModel *model);
/* For a caller that has the calls of its threads, and its strata, from an earlier time. */
ClgHost *clg_host_new_without_calls(const ClgModel *model);
void clg_host_free(ClgHost *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgHost, clg_host_free)

typedef struct {
    ClgSpan span;
    ClgIndex thread;
    ClgIndex stack;    /* CLG_NONE if it is unknown */
    ClgIndex call;     /* that it lies in, or else the next of its thread; or CLG_NONE */
    ClgIndex previous; /* the call before that, or CLG_NONE */
    ClgDoing doing;
    const ClgHostSample *sample; /* or NULL */
    bool is_inferred;            /* the sample is of another stretch */
} ClgHostPiece;

typedef void ClgHostVisitor(const ClgHostPiece *piece, void *data);

/* Visits pieces that tile the span, in order. `hint` is NULL, or where the last walk of any thread
 * ended, at first 0; walks in order of time are faster with it. */
void clg_host_walk(const ClgHost *host, ClgIndex thread, ClgSpan span, uint32_t *hint,
                   ClgHostVisitor visit, void *data);

/* The first of the thread's samples that ends after a time; `n_samples` if none does. */
uint32_t clg_host_sample_after(const ClgHostThread *thread, ClgTime at_ns);

/* Adds weights in proportion to the time that the thread spends in each way. A span with many calls
 * is only probed, as the gaps of hundreds of queues may all cover the same ones. */
void clg_host_weigh_doings(const ClgHost *host, ClgIndex thread, ClgSpan span, uint32_t *hint,
                           ClgTime weights[CLG_N_DOINGS]);

/* The stretch between the calls around a piece that lies outside them. */
static inline ClgSpan clg_host_stretch_of(const ClgModel *model, const ClgHostPiece *piece)
{
    return (ClgSpan){piece->previous != CLG_NONE ? clg_call_end(model, piece->previous) : 0,
                     piece->call != CLG_NONE ? model->calls[piece->call].begin_ns : model->end_ns};
}

static inline bool clg_doing_is_in_call(ClgDoing doing)
{
    return doing > CLG_DOING_UNKNOWN;
}

static inline ClgIndex clg_site_or_none(const ClgModel *model, ClgIndex call)
{
    return call != CLG_NONE ? model->calls[call].site : CLG_NONE;
}
