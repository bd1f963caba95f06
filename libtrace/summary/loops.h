/* The loops of a program, found from the order of its calls. A stack that comes again has gone
 * round a loop, so each loop has one such stack that marks the beginning of its steps. */
#pragma once

#include "libtrace/analysis/host/walk.h"

typedef struct {
    ClgIndex thread;
    ClgIndex parent; /* the loop in whose steps it runs, or CLG_NONE */
    uint32_t depth;
    ClgIndex site;  /* of the marking call */
    ClgIndex frame; /* the line of the loop's own function that leads to that call, or CLG_NONE */
    ClgSpan *steps; /* in order */
    uint32_t n_steps;
    uint32_t n_warm_up; /* steps at the beginning that are not yet steady */
    uint32_t n_slow;    /* among the others */
    ClgIndex typical;   /* steps */
    ClgIndex slowest;
    ClgTime total_ns;
    ClgTime median_ns;
    ClgTime p95_ns;
    ClgTime slow_from_ns;
} ClgLoop;

typedef struct {
    ClgLoop *loops; /* each is followed by those inside it */
    uint32_t n_loops;
    ClgIndex main; /* the longest outermost loop that enqueues, or CLG_NONE */
} ClgLoops;

ClgLoops *clg_loops_new(const ClgHost *host);
void clg_loops_free(ClgLoops *loops);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgLoops, clg_loops_free)

/* NULL if there is none. */
static inline const ClgLoop *clg_main_loop(const ClgLoops *loops)
{
    return loops->main != CLG_NONE ? &loops->loops[loops->main] : NULL;
}

static inline bool clg_step_is_slow(const ClgLoop *loop, ClgIndex step)
{
    return clg_span_length(loop->steps[step]) >= loop->slow_from_ns;
}

/* A few slow steps among thousands are the machine's. */
bool clg_slow_steps_matter(const ClgLoop *loop);

/* The last step that has begun by a time, or the first. */
ClgIndex clg_loop_step_at(const ClgLoop *loop, ClgTime at_ns);
