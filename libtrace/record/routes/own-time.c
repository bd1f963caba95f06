#include "libtrace/record/routes/own-time.h"

#include "libtrace/spool/spool.h"

enum {
    SAMPLE_PERIOD = 32,
    /* A sample this long is no guide to other calls: the thread lost its core, or met slow work
     * that gave no notice. It counts once, and in case there is more, the next calls are all timed.
     * So are a thread's first, which are too few to sample. */
    LONGEST_SAMPLE_NS = 20000,
    CALLS_TIMED_IN_FULL = 512,
};

CLG_PER_PROCESS _Atomic int64_t *_Atomic clg_own_time_total;
CLG_THREAD_LOCAL uint32_t clg_calls_until_timed;
static CLG_THREAD_LOCAL uint32_t n_timed_in_full;
static CLG_THREAD_LOCAL uint32_t random_state;

void clg_stopwatch_start_timed(ClgStopwatch *watch)
{
    if (n_timed_in_full < CALLS_TIMED_IN_FULL) {
        n_timed_in_full++;
        watch->weight = 1;
    } else {
        /* A fixed period could fall in step with the program's loop. */
        random_state = random_state * 1664525 + 1013904223;
        clg_calls_until_timed = (random_state >> 16) % (2 * SAMPLE_PERIOD - 1);
        watch->weight = SAMPLE_PERIOD;
    }
    watch->resumed_ns = clg_now_ns();
}

void clg_stopwatch_charge(ClgStopwatch *watch)
{
    int64_t now_ns = clg_now_ns();
    int64_t taken_ns = now_ns - watch->resumed_ns;
    if (watch->weight > 1 && taken_ns > LONGEST_SAMPLE_NS) {
        watch->weight = 1;
        n_timed_in_full = clg_calls_until_timed = 0;
    }
    _Atomic int64_t *total = clg_own_time_total;
    if (total != NULL)
        atomic_fetch_add_explicit(total, taken_ns * watch->weight, memory_order_relaxed);
}

void clg_stopwatch_time_in_full(ClgStopwatch *watch)
{
    if (watch->weight == 1 || !watch->is_started)
        return;
    clg_stopwatch_pause(watch);
    *watch = (ClgStopwatch){1, true, clg_now_ns()};
}
