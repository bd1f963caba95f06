#include "libtrace/sampler/watched-process.h"

#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"

#include <sys/stat.h>

enum { COUNTING_PERIOD_NS = 10000000 };

ClgWatchedProcess *clg_watched_process_new(const char *path, ClgTaskId id, int64_t begin_ns)
{
    ClgWatchedProcess *process = g_new0(ClgWatchedProcess, 1);
    process->path = g_strdup(path);
    process->id = id;
    process->probe = clg_probe_open(id);
    process->file = clg_sample_file_new(path);
    process->stops = (ClgStopWatch){&process->probe, process->file, .looked_ns = begin_ns};
    process->cpu = clg_cpu_sampler_new(id, begin_ns, process->file);
    return process;
}

void clg_watched_process_pause(ClgWatchedProcess *process)
{
    clg_stop_watch_end(&process->stops, clg_now_ns());
    g_clear_pointer(&process->host, clg_host_sampler_finish);
    clg_sample_file_flush(process->file);
}

void clg_watched_process_free(ClgWatchedProcess *process)
{
    clg_watched_process_pause(process);
    clg_probe_close(&process->probe);
    g_clear_pointer(&process->cpu, clg_cpu_sampler_free);
    clg_sample_file_free(process->file);
    g_clear_pointer(&process->header, clg_spool_unmap_header);
    g_free(process->path);
    g_free(process);
}

void clg_watched_process_attach(ClgWatchedProcess *process, const ClgSpoolHeader *header)
{
    process->header = header;
    clg_cpu_sampler_forget(process->cpu);
    if (process->host != NULL)
        clg_host_sampler_attach(process->host, header);
}

/* After an exec the status would be that of another program. */
static void end_process(ClgWatchedProcess *process)
{
    process->ended_ns = clg_now_ns();
    int status = process->header->departures > 0 ? -1 : clg_probe_exit_status(&process->probe);
    ClgLifetimeRecord record = {.end_ns = process->ended_ns, .exit_status = status};
    clg_sample_file_add(process->file, CLG_RECORD_LIFETIME, &record.head, sizeof record);
    clg_watched_process_pause(process);
    clg_probe_close(&process->probe);
    g_clear_pointer(&process->cpu, clg_cpu_sampler_free);
}

static GArray *list_threads(pid_t pid)
{
    GArray *tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autofree char *path = g_strdup_printf("/proc/%d/task", (int)pid);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    for (const char *name; tasks != NULL && (name = g_dir_read_name(tasks)) != NULL;) {
        pid_t tid = (pid_t)g_ascii_strtoll(name, NULL, 10);
        g_array_append_val(tids, tid);
    }
    return tids;
}

/* A process is on its way out once it has begun an exec, and its stacks are then another's. */
static bool wants_stacks(const ClgWatchedProcess *process)
{
    const ClgSpoolHeader *header = process->header;
    return header != NULL ? header->wants_host_samples && header->departures == 0
                          : process->wants_stacks;
}

static void watch_threads(ClgWatchedProcess *process, const GArray *threads)
{
    clg_host_sampler_watch(process->host, (const pid_t *)(void *)threads->data, threads->len);
    process->n_threads = threads->len;
    process->counted_ns = clg_now_ns();
}

/* CPU samples may be a second apart, and a new thread must not wait for them. The folder of tasks
 * has two links and one for each thread, so counting them costs little. */
static void look_for_new_threads(ClgWatchedProcess *process)
{
    if (clg_now_ns() - process->counted_ns < COUNTING_PERIOD_NS)
        return;
    process->counted_ns = clg_now_ns();
    g_autofree char *path = g_strdup_printf("/proc/%d/task", (int)process->id.listed);
    struct stat tasks;
    if (stat(path, &tasks) == 0 && tasks.st_nlink != process->n_threads + 2) {
        g_autoptr(GArray) threads = list_threads(process->id.listed);
        watch_threads(process, threads);
    }
}

/* Before its first OpenCL call, a process may still exec and so change its name. */
static void sample_threads(ClgWatchedProcess *process)
{
    g_autoptr(GArray) threads = list_threads(process->id.listed);
    const pid_t *tids = (const pid_t *)(void *)threads->data;
    clg_cpu_sampler_tick(process->cpu, tids, threads->len, process->header != NULL);
    if (process->host == NULL && wants_stacks(process)) {
        process->host = clg_host_sampler_new(process->id, process->file);
        if (process->header != NULL)
            clg_host_sampler_attach(process->host, process->header);
    }
    if (process->host != NULL)
        watch_threads(process, threads);
}

void clg_watched_process_update(ClgWatchedProcess *process, bool is_paused, int64_t horizon_ns)
{
    if (process->ended_ns == 0 && process->header != NULL &&
        clg_process_liveness(process->path) == CLG_ENDED)
        end_process(process);
    else if (process->ended_ns == 0 && !is_paused)
        sample_threads(process);
    clg_sample_file_flush(process->file);
    if (process->ended_ns != 0 || !clg_sample_file_renew(process->file, horizon_ns))
        return;
    clg_cpu_sampler_forget(process->cpu);
    if (process->host != NULL)
        clg_host_sampler_forget(process->host);
}

bool clg_watched_process_sample_stacks(ClgWatchedProcess *process)
{
    if (!wants_stacks(process))
        g_clear_pointer(&process->host, clg_host_sampler_finish);
    if (process->host == NULL)
        return false;
    clg_host_sampler_tick(process->host);
    look_for_new_threads(process);
    return true;
}
