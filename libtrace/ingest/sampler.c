#include "libtrace/ingest/sampler.h"

#include "libtrace/ingest/spool-folder.h"
#include "libtrace/ingest/spool-scan.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The period grows with the run, which bounds the number of samples, and with the cost of
 * sampling, which bounds what it takes from the program. */
enum {
    SHORTEST_PERIOD_NS = 10000000,
    LONGEST_PERIOD_NS = 1000000000,
    PERIODS_PER_AGE = 500,
    PERIOD_PER_COST = 100,
    SAMPLES_BETWEEN_NAMES = 16,
};

typedef struct {
    int64_t cpu_ns;
    int64_t written_ns; /* when the last sample that was written was taken */
    unsigned n_changes;
} Thread;

typedef struct {
    char *path;
    pid_t pid;
    int64_t sampled_ns; /* at first, when it began */
    int64_t begin_ns;
    bool ended;
    GHashTable *threads; /* by tid */
    GByteArray *unwritten;
} Process;

struct ClgSampler {
    char *folder;
    GHashTable *processes; /* by path */
    int64_t begin_ns;
    int64_t due_ns;
};

static void free_process(gpointer data)
{
    Process *process = data;
    g_hash_table_unref(process->threads);
    g_byte_array_unref(process->unwritten);
    g_free(process->path);
    g_free(process);
}

ClgSampler *clg_sampler_new(const char *folder)
{
    ClgSampler *sampler = g_new0(ClgSampler, 1);
    sampler->folder = g_strdup(folder);
    sampler->processes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_process);
    sampler->begin_ns = clg_now_ns();
    return sampler;
}

void clg_sampler_free(ClgSampler *sampler)
{
    g_hash_table_unref(sampler->processes);
    g_free(sampler->folder);
    g_free(sampler);
}

static void add_record(Process *process, ClgRecordKind kind, ClgRecordHead *record, size_t size)
{
    record->size_and_kind = (uint32_t)size << 8 | kind;
    g_byte_array_append(process->unwritten, (const guint8 *)record, (guint)size);
}

/* What a full disk refuses is tried again with the next sample. */
static void write_records(Process *process)
{
    if (process->unwritten->len == 0)
        return;
    g_autofree char *path = clg_samples_path(process->path);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return;
    ssize_t written = write(fd, process->unwritten->data, process->unwritten->len);
    if (written > 0)
        g_byte_array_remove_range(process->unwritten, 0, (guint)written);
    close(fd);
}

static void add_sample(Process *process, uint32_t tid, int64_t at_ns, int64_t cpu_ns)
{
    ClgCpuSampleRecord record = {.head.id = tid, .at_ns = at_ns, .cpu_ns = cpu_ns};
    add_record(process, CLG_RECORD_CPU_SAMPLE, &record.head, sizeof record);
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
    add_record(process, CLG_RECORD_THREAD, &record.head, sizeof record);
}

/* Only changes are written, each with the sample before it, so that idle stretches stay flat. */
static void sample_thread(Process *process, uint32_t tid, int64_t now_ns)
{
    g_autofree char *schedule = read_thread_file(process, tid, "schedstat");
    if (schedule == NULL)
        return;
    int64_t cpu_ns = g_ascii_strtoll(schedule, NULL, 10);
    Thread *thread = g_hash_table_lookup(process->threads, GUINT_TO_POINTER(tid));
    if (thread == NULL) {
        thread = g_new0(Thread, 1);
        /* What cannot have been used since the last sample was used before an exec. */
        thread->cpu_ns = MAX(0, cpu_ns - (now_ns - process->sampled_ns));
        g_hash_table_insert(process->threads, GUINT_TO_POINTER(tid), thread);
    } else if (cpu_ns == thread->cpu_ns) {
        return;
    }
    if (thread->n_changes < 2 || thread->n_changes % SAMPLES_BETWEEN_NAMES == 0)
        add_name(process, tid);
    if (thread->written_ns != process->sampled_ns)
        add_sample(process, tid, process->sampled_ns, thread->cpu_ns);
    add_sample(process, tid, now_ns, cpu_ns);
    *thread = (Thread){cpu_ns, now_ns, thread->n_changes + 1};
}

static void sample_process(Process *process, int64_t now_ns)
{
    if (clg_spool_file_in_use(process->path)) {
        g_autofree char *path = g_strdup_printf("/proc/%d/task", (int)process->pid);
        g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
        for (const char *name; tasks != NULL && (name = g_dir_read_name(tasks)) != NULL;)
            sample_thread(process, (uint32_t)g_ascii_strtoull(name, NULL, 10), now_ns);
        process->sampled_ns = now_ns;
    } else {
        ClgLifetimeRecord record = {.end_ns = now_ns, .exit_status = -1};
        add_record(process, CLG_RECORD_LIFETIME, &record.head, sizeof record);
        process->ended = true;
    }
    write_records(process);
}

static void find_new_processes(ClgSampler *sampler)
{
    g_auto(GStrv) paths = clg_spool_list(sampler->folder);
    for (char **path = paths; *path != NULL; path++) {
        int fd = g_hash_table_contains(sampler->processes, *path) ? -1 : clg_open_regular(*path);
        if (fd < 0)
            continue;
        g_autofree ClgSpoolHeader *header = g_new0(ClgSpoolHeader, 1);
        bool ready = read(fd, header, offsetof(ClgSpoolHeader, host)) > 0 &&
                     header->magic == CLG_SPOOL_MAGIC;
        close(fd);
        if (!ready)
            continue;
        Process *process = g_new(Process, 1);
        *process = (Process){
            g_strdup(*path),   header->pid, header->begin_ns,
            header->begin_ns,  false,       g_hash_table_new_full(NULL, NULL, NULL, g_free),
            g_byte_array_new()};
        g_hash_table_insert(sampler->processes, process->path, process);
    }
}

int64_t clg_sampler_tick(ClgSampler *sampler, bool force)
{
    int64_t now_ns = clg_now_ns();
    if (now_ns < sampler->due_ns && !force)
        return sampler->due_ns - now_ns;
    int64_t cpu_before_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    find_new_processes(sampler);
    GHashTableIter iterator;
    gpointer value;
    for (g_hash_table_iter_init(&iterator, sampler->processes);
         g_hash_table_iter_next(&iterator, NULL, &value);) {
        Process *process = value;
        if (!process->ended)
            sample_process(process, clg_now_ns());
    }
    int64_t cost_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
    int64_t period_ns =
        MAX((now_ns - sampler->begin_ns) / PERIODS_PER_AGE, cost_ns * PERIOD_PER_COST);
    period_ns = CLAMP(period_ns, SHORTEST_PERIOD_NS, LONGEST_PERIOD_NS);
    sampler->due_ns = now_ns + period_ns;
    return period_ns;
}

/* With an exec in between, the start belongs to the first image and the status to the last. */
void clg_sampler_note_child(ClgSampler *sampler, pid_t pid, int64_t begin_ns, int64_t end_ns,
                            int exit_status)
{
    find_new_processes(sampler);
    Process *images[2] = {NULL, NULL};
    GHashTableIter iterator;
    gpointer value;
    for (g_hash_table_iter_init(&iterator, sampler->processes);
         g_hash_table_iter_next(&iterator, NULL, &value);) {
        Process *process = value;
        if (process->pid == pid && (images[0] == NULL || process->begin_ns < images[0]->begin_ns))
            images[0] = process;
        if (process->pid == pid && (images[1] == NULL || process->begin_ns > images[1]->begin_ns))
            images[1] = process;
    }
    if (images[0] == NULL)
        return;
    ClgLifetimeRecord records[2] = {
        {.begin_ns = begin_ns, .exit_status = -1},
        {.end_ns = images[1]->ended ? 0 : end_ns, .exit_status = exit_status},
    };
    images[1]->ended = true;
    for (int i = 0; i < 2; i++) {
        add_record(images[i], CLG_RECORD_LIFETIME, &records[i].head, sizeof records[i]);
        write_records(images[i]);
    }
}
