#include "libtrace/sampler/sampler.h"

#include "libtrace/inspect/process-probe.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/sampler/host-sampler.h"
#include "libtrace/spool/control.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* The period grows with the run, which bounds the number of samples, and with the cost of
 * sampling, which bounds what it takes from the program. Looking for stops writes nothing, so only
 * its cost spaces it out. */
enum {
    SHORTEST_PERIOD_NS = 10000000,
    LONGEST_PERIOD_NS = 1000000000,
    PERIODS_PER_AGE = 500,
    PERIOD_PER_COST = 100,
    SAMPLES_BETWEEN_NAMES = 16,
    /* Lets the processes collect the times of their last commands. */
    AFTER_DURATION_NS = 200000000,
    /* Under strace a process is often seen stopped, but never twice with no CPU time between. */
    SHORTEST_STOP_NS = SHORTEST_PERIOD_NS / 2,
    /* The last of the CPU time is counted just after a stop shows. */
    STOP_PER_CPU_TIME = 100,
    /* SIGCONT also comes to groups that were not stopped, and a busy machine delays a look. */
    SHORTEST_GROUP_STOP_NS = 10 * SHORTEST_PERIOD_NS,
};

/* The same for host samples. One costly tick, as when a library's tables are read, counts for less.
 */
enum {
    SHORTEST_HOST_PERIOD_NS = 1000000,
    LONGEST_HOST_PERIOD_NS = 100000000,
    AGE_PERIOD_LIMIT_NS = 10000000,
    HOST_PERIODS_PER_AGE = 20000,
    HOST_PERIOD_PER_COST = 70, /* over all cores, up to the next */
    MOST_SHARING_CORES = 4,
    TICKS_IN_MEAN = 8,
};

typedef struct {
    int64_t cpu_ns;
    int64_t runnable_ns; /* or -1 */
} Usage;

typedef struct {
    Usage usage;
    int64_t written_ns; /* when the last sample that was written was taken */
    int64_t seen_ns;
    unsigned n_changes; /* since the file began */
} Thread;

typedef struct {
    char *path;
    pid_t pid;
    pid_t group;
    int64_t sampled_ns; /* at first, when it began */
    int64_t looked_ns;  /* the same, of looking for a stop */
    int64_t begin_ns;
    int64_t ended_ns; /* or 0 */
    bool has_status;  /* or needs none, as it left on purpose */
    ClgProcessProbe probe;
    ClgStopRecord stop; /* the one that it is in, if `first_seen_ns` is set */
    int64_t stopped_cpu_ns;
    GHashTable *threads; /* by tid */
    ClgSpoolHeader *header;
    ClgSampleFile *file;
    ClgHostSampler *host; /* or NULL */
} Process;

struct ClgSampler {
    char *folder;
    ClgControl *control; /* or NULL */
    bool is_paused;
    GPtrArray *processes;
    GHashTable *paths; /* of those */
    int64_t begin_ns;
    int64_t due_ns;
    int64_t look_due_ns;
    int64_t host_due_ns;
    int64_t period_per_cost;
    int64_t host_cost_ns; /* of a recent tick */
    int64_t cpu_ns;       /* this thread's, at the end of the last tick */
};

static void free_process(gpointer data)
{
    Process *process = data;
    clg_probe_close(&process->probe);
    g_hash_table_unref(process->threads);
    clg_sample_file_free(process->file);
    clg_spool_unmap_header(process->header);
    g_free(process->path);
    g_free(process);
}

ClgSampler *clg_sampler_new(const char *folder)
{
    ClgSampler *sampler = g_new0(ClgSampler, 1);
    sampler->folder = g_strdup(folder);
    sampler->processes = g_ptr_array_new_with_free_func(free_process);
    sampler->paths = g_hash_table_new(g_str_hash, g_str_equal);
    sampler->control = clg_control_map(folder, true);
    sampler->begin_ns = clg_now_ns();
    cpu_set_t cores;
    int n_cores =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MOST_SHARING_CORES;
    sampler->period_per_cost = HOST_PERIOD_PER_COST / MIN(n_cores, MOST_SHARING_CORES);
    /* With slack, this timer would go off together with the program's own. */
    prctl(PR_SET_TIMERSLACK, 1);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    return sampler;
}

static void add_sample(Process *process, uint32_t tid, int64_t at_ns, Usage usage)
{
    ClgCpuSampleRecord record = {{.id = tid}, at_ns, usage.cpu_ns, usage.runnable_ns};
    clg_sample_file_add(process->file, CLG_RECORD_CPU_SAMPLE, &record.head, sizeof record);
}

static void add_lifetime(Process *process, ClgLifetimeRecord record)
{
    clg_sample_file_add(process->file, CLG_RECORD_LIFETIME, &record.head, sizeof record);
}

static char *read_thread_file(const Process *process, uint32_t tid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%u/%s", (int)process->pid, tid, name);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static void add_name(Process *process, uint32_t tid)
{
    g_autofree char *name = read_thread_file(process, tid, "comm");
    if (name == NULL)
        return;
    ClgThreadRecord record = {.head.id = tid};
    g_strlcpy(record.name, g_strchomp(name), sizeof record.name);
    clg_sample_file_add(process->file, CLG_RECORD_THREAD, &record.head, sizeof record);
}

/* What cannot have passed since the last sample passed before an exec. */
static int64_t counter_before(int64_t now_ns, int64_t interval_ns)
{
    return now_ns < 0 ? now_ns : MAX(0, now_ns - interval_ns);
}

/* Only changes are written, each with the sample before it, so that idle stretches stay flat. */
static void sample_thread(Process *process, uint32_t tid, int64_t now_ns)
{
    g_autofree char *schedule = read_thread_file(process, tid, "schedstat");
    if (schedule == NULL)
        return;
    char *rest;
    Usage usage = {g_ascii_strtoll(schedule, &rest, 10), -1};
    if (*rest == ' ')
        usage.runnable_ns = g_ascii_strtoll(rest, NULL, 10);
    Thread *thread = g_hash_table_lookup(process->threads, GUINT_TO_POINTER(tid));
    if (thread == NULL) {
        thread = g_new0(Thread, 1);
        int64_t interval_ns = now_ns - process->sampled_ns;
        thread->usage = (Usage){counter_before(usage.cpu_ns, interval_ns),
                                counter_before(usage.runnable_ns, interval_ns)};
        g_hash_table_insert(process->threads, GUINT_TO_POINTER(tid), thread);
    } else if (thread->n_changes > 0 && memcmp(&usage, &thread->usage, sizeof usage) == 0) {
        thread->seen_ns = now_ns;
        return;
    }
    if (thread->n_changes < 2 || thread->n_changes % SAMPLES_BETWEEN_NAMES == 0)
        add_name(process, tid);
    if (thread->written_ns != process->sampled_ns)
        add_sample(process, tid, process->sampled_ns, thread->usage);
    add_sample(process, tid, now_ns, usage);
    *thread = (Thread){usage, now_ns, now_ns, thread->n_changes + 1};
}

static gboolean is_gone(G_GNUC_UNUSED gpointer tid, gpointer thread, gpointer process)
{
    return ((Thread *)thread)->seen_ns != ((Process *)process)->sampled_ns;
}

static void sample_threads(Process *process)
{
    int64_t now_ns = clg_now_ns();
    if (process->host == NULL && process->header->wants_host_samples)
        process->host = clg_host_sampler_new(process->header, process->file);
    g_autofree char *path = g_strdup_printf("/proc/%d/task", (int)process->pid);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    for (const char *name; tasks != NULL && (name = g_dir_read_name(tasks)) != NULL;) {
        uint32_t tid = (uint32_t)g_ascii_strtoull(name, NULL, 10);
        sample_thread(process, tid, now_ns);
        if (process->host != NULL)
            clg_host_sampler_watch(process->host, (pid_t)tid);
    }
    process->sampled_ns = now_ns;
    g_hash_table_foreach_remove(process->threads, is_gone, process);
}

static bool is_in_stop(const Process *process)
{
    return process->stop.last_seen_ns - process->stop.first_seen_ns >= SHORTEST_STOP_NS;
}

static void end_stop(Process *process, int64_t now_ns)
{
    process->stop.over_ns = now_ns;
    if (is_in_stop(process))
        clg_sample_file_add(process->file, CLG_RECORD_STOP, &process->stop.head,
                            sizeof process->stop);
    process->stop = (ClgStopRecord){0};
}

/* Returns whether a stop has begun or ended. */
static bool look_for_stop(Process *process)
{
    bool was_in_stop = is_in_stop(process);
    int64_t cpu_ns = 0;
    int64_t before_ns = clg_now_ns();
    bool stopped = clg_probe_is_stopped(&process->probe, &cpu_ns);
    int64_t after_ns = clg_now_ns();
    if (!stopped ||
        cpu_ns - process->stopped_cpu_ns > (after_ns - process->looked_ns) / STOP_PER_CPU_TIME)
        end_stop(process, after_ns);
    if (stopped && process->stop.first_seen_ns == 0)
        process->stop = (ClgStopRecord){.ran_ns = process->looked_ns, .first_seen_ns = after_ns};
    if (stopped)
        process->stop.last_seen_ns = before_ns;
    process->stopped_cpu_ns = cpu_ns;
    process->looked_ns = before_ns;
    return is_in_stop(process) != was_in_stop;
}

/* After an exec the status would be that of another program. */
static void end_process(Process *process, int64_t end_ns)
{
    g_clear_pointer(&process->host, clg_host_sampler_finish);
    process->has_status = process->header->departures > 0;
    int status = process->has_status ? -1 : clg_probe_exit_status(&process->probe);
    process->has_status |= status >= 0;
    process->ended_ns = end_ns;
    end_stop(process, end_ns);
    add_lifetime(process, (ClgLifetimeRecord){.end_ns = end_ns, .exit_status = status});
    clg_probe_close(&process->probe);
}

static void renew_file(Process *process, int64_t horizon_ns)
{
    if (!clg_sample_file_renew(process->file, horizon_ns))
        return;
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, process->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        ((Thread *)thread)->n_changes = 0;
    if (process->host != NULL)
        clg_host_sampler_forget(process->host);
}

static void sample_process(const ClgSampler *sampler, Process *process, int64_t horizon_ns)
{
    if (process->ended_ns == 0 && !clg_spool_file_in_use(process->path))
        end_process(process, clg_now_ns());
    else if (process->ended_ns == 0 && !sampler->is_paused)
        sample_threads(process);
    clg_sample_file_flush(process->file);
    if (process->ended_ns == 0)
        renew_file(process, horizon_ns);
}

static void find_new_processes(ClgSampler *sampler)
{
    g_auto(GStrv) paths = clg_spool_list(sampler->folder);
    for (char **path = paths; *path != NULL; path++) {
        if (g_hash_table_contains(sampler->paths, *path))
            continue;
        ClgSpoolHeader *header = clg_spool_map_header(*path);
        if (header == NULL)
            continue;
        Process *process = g_new(Process, 1);
        *process = (Process){
            .path = g_strdup(*path),
            .pid = header->pid,
            .group = getpgid(header->pid),
            .sampled_ns = header->begin_ns,
            .looked_ns = header->begin_ns,
            .begin_ns = header->begin_ns,
            .probe = clg_probe_open(header->pid),
            .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
            .header = header,
            .file = clg_sample_file_new(*path),
        };
        g_ptr_array_add(sampler->processes, process);
        g_hash_table_add(sampler->paths, process->path);
    }
}

/* Under --last, a process goes once another has lived long enough after it. */
static void drop_old_processes(ClgSampler *sampler, int64_t now_ns)
{
    int64_t latest_ns = 0;
    for (guint i = 0; i < sampler->processes->len; i++) {
        const Process *process = sampler->processes->pdata[i];
        latest_ns = MAX(latest_ns, process->ended_ns != 0 ? process->ended_ns : now_ns);
    }
    for (guint i = sampler->processes->len; i-- > 0;) {
        Process *process = sampler->processes->pdata[i];
        if (process->ended_ns == 0 ||
            process->ended_ns >= clg_control_horizon(sampler->control, latest_ns))
            continue;
        clg_spool_remove_process(process->path);
        g_hash_table_remove(sampler->paths, process->path);
        g_ptr_array_remove_index(sampler->processes, i);
    }
}

static void sample_all(ClgSampler *sampler)
{
    int64_t now_ns = clg_now_ns();
    int64_t horizon_ns =
        sampler->control != NULL ? clg_control_horizon(sampler->control, now_ns) : 0;
    find_new_processes(sampler);
    for (guint i = 0; i < sampler->processes->len; i++)
        sample_process(sampler, sampler->processes->pdata[i], horizon_ns);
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

/* A sample at each end of a stop keeps CPU time from being spread over it. */
static void look_at_processes(ClgSampler *sampler, int64_t now_ns)
{
    int64_t cpu_before_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    bool due = now_ns >= sampler->due_ns;
    for (guint i = 0; i < sampler->processes->len; i++) {
        Process *process = sampler->processes->pdata[i];
        due |= !process->ended_ns && !sampler->is_paused && look_for_stop(process);
    }
    sampler->look_due_ns = now_ns + period_after(cpu_before_ns, 0);
    if (due) {
        sample_all(sampler);
        int64_t age_ns = age_of(sampler, now_ns);
        sampler->due_ns =
            now_ns + period_after(cpu_before_ns, sampler->is_paused ? LONGEST_PERIOD_NS / 4
                                                                    : age_ns / PERIODS_PER_AGE);
    }
}

/* The cost includes that of waking up. The period varies by chance, so that it cannot keep step
 * with a loop of the program's. */
static void sample_hosts(ClgSampler *sampler, int64_t now_ns)
{
    bool any = false;
    for (guint i = 0; i < sampler->processes->len; i++) {
        Process *process = sampler->processes->pdata[i];
        if (process->host != NULL)
            clg_host_sampler_tick(process->host);
        any |= process->host != NULL;
    }
    int64_t cost_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID) - sampler->cpu_ns;
    int64_t usual_ns =
        MAX(sampler->host_cost_ns, SHORTEST_HOST_PERIOD_NS / sampler->period_per_cost);
    sampler->host_cost_ns += (MIN(cost_ns, 4 * usual_ns) - sampler->host_cost_ns) / TICKS_IN_MEAN;
    int64_t by_age_ns = MIN(age_of(sampler, now_ns) / HOST_PERIODS_PER_AGE, AGE_PERIOD_LIMIT_NS);
    int64_t period_ns = CLAMP(MAX(by_age_ns, sampler->host_cost_ns * sampler->period_per_cost),
                              SHORTEST_HOST_PERIOD_NS, LONGEST_HOST_PERIOD_NS);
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
    sample_all(sampler);
    sampler->is_paused = is_paused;
    sampler->due_ns = sampler->host_due_ns = 0;
    for (guint i = 0; is_paused && i < sampler->processes->len; i++) {
        Process *process = sampler->processes->pdata[i];
        end_stop(process, now_ns);
        g_clear_pointer(&process->host, clg_host_sampler_finish);
    }
}

bool clg_sampler_is_done(const ClgSampler *sampler)
{
    return sampler->control != NULL &&
           clg_control_is_done_at(sampler->control, clg_now_ns() - AFTER_DURATION_NS);
}

int64_t clg_sampler_tick(ClgSampler *sampler)
{
    int64_t now_ns = clg_now_ns();
    follow_control(sampler, now_ns);
    bool is_host_due = sampler->host_due_ns != 0 && now_ns >= sampler->host_due_ns;
    if (is_host_due)
        sample_hosts(sampler, now_ns);
    if (!is_host_due || now_ns >= sampler->look_due_ns - SHORTEST_HOST_PERIOD_NS) {
        look_at_processes(sampler, now_ns);
        sampler->cpu_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        if (sampler->host_due_ns == 0)
            sample_hosts(sampler, now_ns);
    }
    sampler->cpu_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t next_ns = sampler->look_due_ns;
    if (sampler->host_due_ns != 0 && sampler->host_due_ns < next_ns + SHORTEST_PERIOD_NS / 2)
        next_ns = sampler->host_due_ns;
    return MAX(next_ns - clg_now_ns(), 1);
}

void clg_sampler_finish(ClgSampler *sampler, int command_status)
{
    if (clg_sampler_is_done(sampler))
        sampler->control->is_over = true;
    sample_all(sampler);
    for (guint i = 0; i < sampler->processes->len; i++) {
        Process *process = sampler->processes->pdata[i];
        end_stop(process, clg_now_ns());
        g_clear_pointer(&process->host, clg_host_sampler_finish);
        if (process->ended_ns && !process->has_status && command_status > 0)
            add_lifetime(process,
                         (ClgLifetimeRecord){.exit_status = -1, .command_status = command_status});
        clg_sample_file_flush(process->file);
    }
    g_hash_table_unref(sampler->paths);
    g_ptr_array_unref(sampler->processes);
    g_clear_pointer(&sampler->control, clg_control_unmap);
    g_free(sampler->folder);
    g_free(sampler);
}

/* With an exec in between, the start belongs to the first image and the status to the last. */
void clg_sampler_note_child(ClgSampler *sampler, pid_t pid, int64_t begin_ns, int64_t end_ns,
                            int exit_status)
{
    find_new_processes(sampler);
    Process *first = NULL;
    Process *last = NULL;
    for (guint i = 0; i < sampler->processes->len; i++) {
        Process *process = sampler->processes->pdata[i];
        if (process->pid == pid && (first == NULL || process->begin_ns < first->begin_ns))
            first = process;
        if (process->pid == pid && (last == NULL || process->begin_ns > last->begin_ns))
            last = process;
    }
    if (first == NULL)
        return;
    add_lifetime(first, (ClgLifetimeRecord){.begin_ns = begin_ns, .exit_status = -1});
    clg_sample_file_flush(first->file);
    if (!last->ended_ns)
        end_process(last, end_ns);
    add_lifetime(last, (ClgLifetimeRecord){.exit_status = exit_status});
    last->has_status = true;
    clg_sample_file_flush(last->file);
}

/* Nobody saw the processes stand still, so the middle of the gap is put to the test of their calls.
 */
void clg_sampler_note_group_continued(ClgSampler *sampler, int64_t awake_ns)
{
    int64_t now_ns = clg_now_ns();
    if (now_ns - awake_ns < SHORTEST_GROUP_STOP_NS)
        return;
    int64_t margin_ns = (now_ns - awake_ns) / 4;
    ClgStopRecord stop = {{0}, awake_ns, awake_ns + margin_ns, now_ns - margin_ns, now_ns};
    find_new_processes(sampler);
    for (guint i = 0; i < sampler->processes->len; i++) {
        Process *process = sampler->processes->pdata[i];
        if (process->group == getpgrp()) {
            clg_sample_file_add(process->file, CLG_RECORD_STOP, &stop.head, sizeof stop);
            clg_sample_file_flush(process->file);
        }
    }
}
