#include "libtrace/sampler/stop-watch.h"

enum {
    /* Under strace a process is often seen stopped, but never twice with no CPU time between. */
    SHORTEST_STOP_NS = 5000000,
    /* The last of the CPU time is counted just after a stop shows. */
    STOP_PER_CPU_TIME = 100,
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

bool clg_stop_watch_look(ClgStopWatch *watch)
{
    bool was_in_stop = is_in_stop(watch);
    int64_t before_ns = clg_now_ns();
    bool stopped = clg_probe_is_stopped(watch->probe);
    int64_t cpu_ns = clg_probe_cpu_ns(watch->probe);
    int64_t after_ns = clg_now_ns();
    if (!stopped || cpu_ns - watch->cpu_ns > (after_ns - watch->looked_ns) / STOP_PER_CPU_TIME)
        clg_stop_watch_end(watch, after_ns);
    if (stopped && watch->stop.first_seen_ns == 0)
        watch->stop = (ClgStopRecord){.ran_ns = watch->looked_ns, .first_seen_ns = after_ns};
    if (stopped)
        watch->stop.last_seen_ns = before_ns;
    watch->cpu_ns = cpu_ns;
    watch->looked_ns = before_ns;
    return is_in_stop(watch) != was_in_stop;
}

/* Being stopped wakes a process for a moment, so one that used no CPU time at all only slept. The
 * middle half of the gap is given as a stop, which the reader drops if it finds a call in it. */
void clg_stop_watch_note_suspension(ClgStopWatch *watch, int64_t awake_ns)
{
    int64_t now_ns = clg_now_ns();
    int64_t quarter_ns = (now_ns - awake_ns) / 4;
    int64_t used_ns = clg_probe_cpu_ns(watch->probe) - watch->cpu_ns;
    ClgStopRecord stop = {{0}, awake_ns, awake_ns + quarter_ns, now_ns - quarter_ns, now_ns};
    if (used_ns > 0 && used_ns < (now_ns - awake_ns) / STOP_PER_CPU_TIME)
        clg_sample_file_add(watch->file, CLG_RECORD_STOP, &stop.head, sizeof stop);
}
