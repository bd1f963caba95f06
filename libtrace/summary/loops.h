/* The loops that take a notable part of a thread's time, with the lengths of their steps.
 * analysis/host/loop-map.h defines what a loop is. */
#pragma once

#include "libtrace/analysis/host/walk.h"

/* One item of the mean step: a line of the program with all that it calls, or the commands of one
 * name. */
typedef struct {
    ClgIndex frame; /* CLG_NONE for commands */
    ClgIndex shape; /* CLG_NONE for a line */
    ClgDoing doing; /* most of a line's time */
    bool is_before; /* no sample shows the line; this is the next that makes a call */
    ClgTime ns;
    double count; /* of calls or commands */
} ClgStepItem;

/* The mean of some steps. */
typedef struct {
    uint32_t n_steps;
    ClgTime length_ns;
    ClgTime doing_ns[CLG_N_DOINGS]; /* of its thread; they add up to the length */
    ClgTime kernels_ns;             /* these three are of the commands that it enqueues */
    ClgTime transfers_ns;
    double n_commands;
    ClgStepItem *items; /* largest first */
    uint32_t n_items;
} ClgStepProfile;

typedef struct {
    ClgIndex thread;
    ClgIndex parent; /* the loop in whose steps it runs, or CLG_NONE */
    uint32_t depth;
    ClgIndex site;  /* of the first call of a typical step */
    ClgIndex frame; /* the line of the loop's own function that leads to that call, or CLG_NONE */
    ClgSpan *steps; /* in order */
    uint32_t n_steps;
    uint32_t n_warm_up; /* steps at the beginning that are not yet steady */
    uint32_t n_slow;    /* among the others */
    ClgIndex typical;   /* a step of the median length */
    ClgIndex slowest;   /* the longest step after the warm-up */
    ClgSpan slowest_span;
    ClgSpan slow_stretch; /* holds nearly all slow steps; empty unless they lie together */
    ClgTime total_ns;
    ClgTime median_ns;
    ClgTime p95_ns;
    ClgTime long_from_ns;
    ClgTime slow_excess_ns; /* what the slow steps take beyond the median */
    ClgSpan *examples;      /* an even sample of the steps whose length is near the median */
    uint32_t n_examples;
    ClgStepProfile typical_step; /* their mean */
    ClgStepProfile slow_excess;  /* what the mean slow step has more; all 0 if none is slow */
} ClgLoop;

typedef struct {
    ClgLoop *loops; /* each is followed by those inside it */
    uint32_t n_loops;
    ClgIndex main; /* the outermost loop that enqueues and is steady for longest, or CLG_NONE */
} ClgLoops;

ClgLoops *clg_loops_new(const ClgHost *host);
void clg_loops_free(ClgLoops *loops);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgLoops, clg_loops_free)

/* NULL if there is none. */
static inline const ClgLoop *clg_main_loop(const ClgLoops *loops)
{
    return loops->main != CLG_NONE ? &loops->loops[loops->main] : NULL;
}

/* From the end of the warm-up to that of the last step. */
static inline ClgSpan clg_loop_steady(const ClgLoop *loop)
{
    return (ClgSpan){loop->steps[loop->n_warm_up].begin_ns, loop->steps[loop->n_steps - 1].end_ns};
}

static inline bool clg_step_is_long(const ClgLoop *loop, ClgIndex step)
{
    return clg_span_length(loop->steps[step]) >= loop->long_from_ns;
}

static inline bool clg_step_is_slow(const ClgLoop *loop, ClgIndex step)
{
    return step >= loop->n_warm_up && clg_step_is_long(loop, step);
}

/* Whether the slow steps cost much in all, or one of them is a noticeable stutter. Any long run has
 * a few slow steps. */
bool clg_slow_steps_matter(const ClgLoop *loop);

/* The last step that has begun by a time, or the first. */
ClgIndex clg_loop_step_at(const ClgLoop *loop, ClgTime at_ns);
