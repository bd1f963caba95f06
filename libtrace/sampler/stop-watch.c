#include "libtrace/sampler/stop-watch.h"

#include "libtrace/job/helper-process.h"

enum {
    /* Under strace a process is often seen stopped, but never twice with no CPU time between. */
    SHORTEST_STOP_NS = 5000000,
    /* The last of the CPU time is counted just after a stop shows. */
    STOP_PER_CPU_TIME = 100,
    /* SIGCONT also comes to processes that were not stopped, and a busy machine delays a look. */
    SHORTEST_SUSPENSION_NS = 100000000,
};

static bool is_in_stop(const ClgStopWatch *watch)
{
    return watch->stop.last_seen_ns - watch->stop.first_seen_ns >= SHORTEST_STOP_NS;
}

void clg_stop_watch_end(ClgStopWatch *watch, int64_t now_ns)
{
    watch->stop.over_ns = now_ns;
    if (is_in_stop(watch))
        clg_sample_file_add(watch->file, CLG_RECORD_STOP, &watch->stop.head, sizeof watch->stop);
    watch->stop = (ClgStopRecord){0};
}

/* Nobody saw the process stand still, so the middle half of the gap is given as a stop, which the
 * reader drops if it finds a call in it. */
static void add_suspension(ClgStopWatch *watch, int64_t now_ns)
{
    int64_t quarter_ns = (now_ns - watch->looked_ns) / 4;
    ClgStopRecord stop = {
        {0}, watch->looked_ns, watch->looked_ns + quarter_ns, now_ns - quarter_ns, now_ns};
    clg_sample_file_add(watch->file, CLG_RECORD_STOP, &stop.head, sizeof stop);
}

bool clg_stop_watch_look(ClgStopWatch *watch, bool was_continued)
{
    bool was_in_stop = is_in_stop(watch);
    int64_t before_ns = clg_now_ns();
    bool stopped = clg_probe_is_stopped(watch->probe);
    int64_t cpu_ns = clg_probe_cpu_ns(watch->probe);
    int64_t after_ns = clg_now_ns();
    int64_t gap_ns = after_ns - watch->looked_ns;
    bool has_run = cpu_ns - watch->cpu_ns > gap_ns / STOP_PER_CPU_TIME;
    /* Being stopped wakes a process for a moment, so one that used no CPU time at all only slept.
     */
    if (!has_run && cpu_ns > watch->cpu_ns && gap_ns >= SHORTEST_SUSPENSION_NS &&
        (was_continued || clg_signal_is_pending(SIGCONT)))
        add_suspension(watch, after_ns);
    if (!stopped || has_run)
        clg_stop_watch_end(watch, after_ns);
    if (stopped && watch->stop.first_seen_ns == 0)
        watch->stop = (ClgStopRecord){.ran_ns = watch->looked_ns, .first_seen_ns = after_ns};
    if (stopped)
        watch->stop.last_seen_ns = before_ns;
    watch->cpu_ns = cpu_ns;
    watch->looked_ns = before_ns;
    return is_in_stop(watch) != was_in_stop;
}
