#include "libtrace/sampler/sampler.h"

#include "libtrace/inspect/descriptors.h"
#include "libtrace/job/helper-process.h"
#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/sampler/watched-process.h"
#include "libtrace/spool/control.h"

#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The period of CPU samples grows with the run, which bounds their number, and with their cost,
 * which bounds what they take from the program. Looking for stops and new processes writes nothing,
 * so only its cost spaces it out. */
enum {
    SHORTEST_PERIOD_NS = 10000000,
    LONGEST_PERIOD_NS = 1000000000,
    PERIODS_PER_AGE = 500,
    PERIOD_PER_COST = 100,
};

/* The same for stacks. Their cost is averaged over some ticks, and one costly tick, as when a
 * library's tables are read, counts for little. */
enum {
    SHORTEST_HOST_PERIOD_NS = 1000000,
    HOST_PERIODS_PER_AGE = 20000,
    HOST_PERIOD_PER_COST = 70, /* on one core; the program is taken to share up to the next */
    MOST_SHARING_CORES = 4,
    TICKS_IN_MEAN = 8,
};

struct ClgSampler {
    char *folder;
    ClgControl *control; /* or NULL */
    bool is_paused;
    GPtrArray *processes;
    GHashTable *paths;           /* of the files that need no second look */
    ClgWatchedProcess *launched; /* one of `processes`, until it makes its file; or NULL */
    struct timespec listed;      /* when the folder had last changed, if that listing is whole */
    int64_t relist_ns;           /* when to list it again regardless, or CLG_NEVER */
    int64_t begin_ns;
    int64_t due_ns;
    int64_t look_due_ns;
    int64_t host_due_ns;
    int64_t period_per_cost;
    int64_t host_cost_ns; /* of a recent tick */
    int64_t cpu_ns;       /* this thread's, at the end of the last tick */
};

ClgSampler *clg_sampler_new(const char *folder, ClgLaunched launched)
{
    ClgSampler *sampler = g_new0(ClgSampler, 1);
    sampler->folder = g_strdup(folder);
    sampler->processes = g_ptr_array_new_with_free_func((GDestroyNotify)clg_watched_process_free);
    sampler->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sampler->control = clg_control_map(folder, false);
    sampler->begin_ns = clg_now_ns();
    cpu_set_t cores;
    int n_cores =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MOST_SHARING_CORES;
    sampler->period_per_cost = HOST_PERIOD_PER_COST / MIN(n_cores, MOST_SHARING_CORES);
    /* With slack, this timer would go off together with the program's own. */
    prctl(PR_SET_TIMERSLACK, 1);
    clg_descriptors_raise_limit();
    if (launched.pid != 0) {
        g_autofree char *path = clg_spool_first_file_of(folder, launched.pid);
        sampler->launched =
            clg_watched_process_new(path, clg_find_process(0, launched.pid), sampler->begin_ns);
        sampler->launched->wants_stacks = launched.wants_stacks;
        g_ptr_array_add(sampler->processes, sampler->launched);
    }
    return sampler;
}

static void add_process(ClgSampler *sampler, const char *path, const ClgSpoolHeader *header)
{
    if (sampler->launched != NULL && sampler->launched->id.own != 0 && clg_pid_is_ours(header) &&
        strcmp(path, sampler->launched->path) == 0) {
        clg_watched_process_attach(g_steal_pointer(&sampler->launched), header);
        return;
    }
    ClgTaskId id = {0};
    if (clg_shares_our_kernel(header))
        id = clg_find_process(header->pid_namespace, header->pid);
    if (id.own == 0) {
        ClgSampleFile *file = clg_sample_file_new(path);
        clg_sample_file_note_obstacle(file, CLG_OBSTACLE_FOREIGN_PID);
        clg_sample_file_flush(file);
        clg_sample_file_free(file);
        clg_spool_unmap_header(header);
    } else {
        ClgWatchedProcess *process = clg_watched_process_new(path, id, header->begin_ns);
        clg_watched_process_attach(process, header);
        g_ptr_array_add(sampler->processes, process);
    }
}

static struct timespec time_of_change(const char *folder)
{
    struct stat status;
    return stat(folder, &status) == 0 ? status.st_mtim : (struct timespec){0};
}

/* A file system may give two changes within a second the same time, so one more listing follows. */
static bool needs_listing(ClgSampler *sampler, int64_t now_ns)
{
    struct timespec changed = time_of_change(sampler->folder);
    bool has_changed = memcmp(&changed, &sampler->listed, sizeof changed) != 0;
    if (!has_changed && now_ns < sampler->relist_ns)
        return false;
    sampler->listed = changed;
    sampler->relist_ns = has_changed ? now_ns + LONGEST_PERIOD_NS : CLG_NEVER;
    return true;
}

/* Returns whether there are any. */
static bool find_new_processes(ClgSampler *sampler)
{
    bool any = false;
    g_auto(GStrv) paths = clg_spool_list(sampler->folder);
    for (char **path = paths; *path != NULL; path++) {
        if (g_hash_table_contains(sampler->paths, *path))
            continue;
        const ClgSpoolHeader *header = clg_spool_map_header(*path, false);
        if (header == NULL) {
            sampler->listed = (struct timespec){0};
            continue;
        }
        g_hash_table_add(sampler->paths, g_strdup(*path));
        add_process(sampler, *path, header);
        any = true;
    }
    /* Another process uses OpenCL first, so the launched one is taken for a shell or a launcher. */
    if (any && sampler->launched != NULL) {
        g_autofree char *path = g_strdup(sampler->launched->path);
        g_ptr_array_remove(sampler->processes, g_steal_pointer(&sampler->launched));
        clg_spool_remove_samples(path);
    }
    return any;
}

/* Under --last, a process goes once another has lived long enough after it. */
static void drop_old_processes(ClgSampler *sampler, int64_t now_ns)
{
    int64_t latest_ns = 0;
    for (guint i = 0; i < sampler->processes->len; i++) {
        const ClgWatchedProcess *process = sampler->processes->pdata[i];
        latest_ns = MAX(latest_ns, process->ended_ns != 0 ? process->ended_ns : now_ns);
    }
    for (guint i = sampler->processes->len; i-- > 0;) {
        const ClgWatchedProcess *process = sampler->processes->pdata[i];
        if (process->ended_ns == 0 ||
            process->ended_ns >= clg_control_horizon(sampler->control, latest_ns))
            continue;
        g_autofree char *path = g_strdup(process->path);
        g_ptr_array_remove_index(sampler->processes, i);
        g_hash_table_remove(sampler->paths, path);
        clg_spool_remove_process(path);
    }
}

static void update_processes(ClgSampler *sampler)
{
    int64_t now_ns = clg_now_ns();
    int64_t horizon_ns =
        sampler->control != NULL ? clg_control_horizon(sampler->control, now_ns) : 0;
    for (guint i = 0; i < sampler->processes->len; i++)
        clg_watched_process_update(sampler->processes->pdata[i], sampler->is_paused, horizon_ns);
    if (horizon_ns > 0)
        drop_old_processes(sampler, now_ns);
}

static int64_t period_after(int64_t cpu_before_ns, int64_t least_ns)
{
    int64_t cost_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
    int64_t period_ns = MAX(least_ns, cost_ns * PERIOD_PER_COST);
    return CLAMP(period_ns, SHORTEST_PERIOD_NS, LONGEST_PERIOD_NS);
}

/* How much time the trace will hold, if it is the only stretch. */
static int64_t age_of(const ClgSampler *sampler, int64_t now_ns)
{
    bool is_bounded = sampler->control != NULL && sampler->control->last_ns != 0;
    return MIN(now_ns - sampler->begin_ns, is_bounded ? sampler->control->last_ns : CLG_NEVER);
}

static bool take_continuation(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCONT);
    return clg_signals_take_one_of(&set, 0).si_signo != 0;
}

/* A sample at each end of a stop keeps CPU time from being spread over it. */
static void look_at_processes(ClgSampler *sampler, int64_t now_ns)
{
    int64_t cpu_before_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    bool due = needs_listing(sampler, now_ns) && find_new_processes(sampler);
    due |= now_ns >= sampler->due_ns;
    bool was_continued = take_continuation();
    for (guint i = 0; i < sampler->processes->len && !sampler->is_paused; i++) {
        ClgWatchedProcess *process = sampler->processes->pdata[i];
        bool is_leaving = process->header != NULL && process->header->departures > 0;
        due |= process->ended_ns == 0 &&
               (clg_stop_watch_look(&process->stops, was_continued) || is_leaving);
    }
    sampler->look_due_ns = now_ns + period_after(cpu_before_ns, 0);
    if (!due)
        return;
    update_processes(sampler);
    int64_t least_ns =
        sampler->is_paused ? LONGEST_PERIOD_NS / 4 : age_of(sampler, now_ns) / PERIODS_PER_AGE;
    sampler->due_ns = now_ns + period_after(cpu_before_ns, least_ns);
}

/* The cost includes that of waking up. The period varies by chance, so that it cannot keep step
 * with a loop of the program's. */
static void sample_stacks(ClgSampler *sampler, int64_t now_ns)
{
    bool any = false;
    for (guint i = 0; i < sampler->processes->len; i++)
        any |= clg_watched_process_sample_stacks(sampler->processes->pdata[i]);
    int64_t cost_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID) - sampler->cpu_ns;
    int64_t usual_ns =
        MAX(sampler->host_cost_ns, SHORTEST_HOST_PERIOD_NS / sampler->period_per_cost);
    sampler->host_cost_ns += (MIN(cost_ns, 4 * usual_ns) - sampler->host_cost_ns) / TICKS_IN_MEAN;
    int64_t by_age_ns = MIN(age_of(sampler, now_ns) / HOST_PERIODS_PER_AGE, SHORTEST_PERIOD_NS);
    int64_t period_ns = CLAMP(MAX(by_age_ns, sampler->host_cost_ns * sampler->period_per_cost),
                              SHORTEST_HOST_PERIOD_NS, CLG_LONGEST_HOST_PERIOD_NS);
    double chance = g_random_double_range(0.5, 1.5);
    sampler->host_due_ns = any ? now_ns + (int64_t)((double)period_ns * chance) : 0;
}

/* CPU samples at both ends of a pause keep its time apart. */
static void follow_control(ClgSampler *sampler, int64_t now_ns)
{
    bool is_paused = sampler->control != NULL && !clg_control_records_at(sampler->control, now_ns);
    if (is_paused == sampler->is_paused)
        return;
    sampler->is_paused = false;
    sampler->begin_ns = now_ns;
    update_processes(sampler);
    sampler->is_paused = is_paused;
    sampler->due_ns = sampler->host_due_ns = 0;
    for (guint i = 0; is_paused && i < sampler->processes->len; i++)
        clg_watched_process_pause(sampler->processes->pdata[i]);
}

int64_t clg_sampler_tick(ClgSampler *sampler)
{
    int64_t now_ns = clg_now_ns();
    follow_control(sampler, now_ns);
    bool is_host_due = sampler->host_due_ns != 0 && now_ns >= sampler->host_due_ns;
    if (is_host_due)
        sample_stacks(sampler, now_ns);
    if (!is_host_due || now_ns >= sampler->look_due_ns - SHORTEST_HOST_PERIOD_NS) {
        look_at_processes(sampler, now_ns);
        sampler->cpu_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        if (sampler->host_due_ns == 0)
            sample_stacks(sampler, now_ns);
    }
    sampler->cpu_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t next_ns = sampler->look_due_ns;
    if (sampler->host_due_ns != 0 && sampler->host_due_ns < next_ns + SHORTEST_PERIOD_NS / 2)
        next_ns = sampler->host_due_ns;
    return MAX(next_ns - clg_now_ns(), 1);
}

void clg_sampler_finish(ClgSampler *sampler)
{
    find_new_processes(sampler);
    update_processes(sampler);
    g_hash_table_unref(sampler->paths);
    g_ptr_array_unref(sampler->processes);
    g_clear_pointer(&sampler->control, clg_control_unmap);
    g_free(sampler->folder);
    g_free(sampler);
}
