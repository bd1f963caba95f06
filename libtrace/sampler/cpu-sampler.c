#include "libtrace/sampler/cpu-sampler.h"

#include "libtrace/inspect/thread-probe.h"
#include "libtrace/model/model.h"

/* A thread can change its name at any time, but most do so as they start. */
enum { SAMPLES_BETWEEN_NAMES = 16 };

typedef struct {
    ClgThreadProbe probe;
    ClgThreadSchedule used;
    int64_t written_ns; /* when the last sample that was written was taken */
    int64_t seen_ns;
    unsigned n_changes; /* since the file began */
} Thread;

struct ClgCpuSampler {
    ClgTaskId process;
    ClgSampleFile *file;
    int64_t sampled_ns;  /* at first, when the process began */
    GHashTable *threads; /* by their numbers in /proc */
};

static void free_thread(gpointer thread)
{
    clg_thread_probe_close(&((Thread *)thread)->probe);
    g_free(thread);
}

ClgCpuSampler *clg_cpu_sampler_new(ClgTaskId process, int64_t begin_ns, ClgSampleFile *file)
{
    ClgCpuSampler sampler = {process, file, begin_ns,
                             g_hash_table_new_full(NULL, NULL, NULL, free_thread)};
    return clg_duplicate(&sampler, sizeof sampler);
}

void clg_cpu_sampler_free(ClgCpuSampler *sampler)
{
    g_hash_table_unref(sampler->threads);
    g_free(sampler);
}

static void add_sample(ClgCpuSampler *sampler, pid_t tid, int64_t at_ns, ClgThreadSchedule used)
{
    ClgCpuSampleRecord record = {{.id = (ClgSpoolId)tid}, at_ns, used.cpu_ns, used.runnable_ns};
    clg_sample_file_add(sampler->file, CLG_RECORD_CPU_SAMPLE, &record.head, sizeof record);
}

static void add_name(ClgCpuSampler *sampler, const Thread *thread)
{
    ClgThreadRecord record = {.head.id = (ClgSpoolId)thread->probe.thread.own};
    if (clg_thread_probe_name(&thread->probe, record.name))
        clg_sample_file_add(sampler->file, CLG_RECORD_THREAD, &record.head, sizeof record);
}

/* Only changes are written, each with the sample before it, so that idle stretches stay flat. */
static void sample_thread(ClgCpuSampler *sampler, Thread *thread, int64_t now_ns, bool with_name)
{
    ClgThreadSchedule used;
    if (!clg_thread_probe_schedule(&thread->probe, &used))
        return;
    /* Time beyond the interval in which a thread appeared was used before an exec. */
    if (thread->seen_ns == 0) {
        int64_t interval_ns = now_ns - sampler->sampled_ns;
        thread->used.cpu_ns = MAX(0, used.cpu_ns - interval_ns);
        thread->used.runnable_ns = MAX(0, used.runnable_ns - interval_ns);
    }
    thread->seen_ns = now_ns;
    if (thread->n_changes > 0 && used.cpu_ns == thread->used.cpu_ns &&
        used.runnable_ns == thread->used.runnable_ns)
        return;
    if (with_name && (thread->n_changes < 2 || thread->n_changes % SAMPLES_BETWEEN_NAMES == 0))
        add_name(sampler, thread);
    if (thread->written_ns != sampler->sampled_ns)
        add_sample(sampler, thread->probe.thread.own, sampler->sampled_ns, thread->used);
    add_sample(sampler, thread->probe.thread.own, now_ns, used);
    thread->used = used;
    thread->written_ns = now_ns;
    thread->n_changes++;
}

static gboolean is_gone(G_GNUC_UNUSED gpointer tid, gpointer thread, gpointer sampler)
{
    return ((Thread *)thread)->seen_ns != ((ClgCpuSampler *)sampler)->sampled_ns;
}

void clg_cpu_sampler_tick(ClgCpuSampler *sampler, const pid_t *tids, guint count, bool with_names)
{
    int64_t now_ns = clg_now_ns();
    for (guint i = 0; i < count; i++) {
        Thread *thread = g_hash_table_lookup(sampler->threads, GINT_TO_POINTER(tids[i]));
        if (thread == NULL) {
            thread = g_new0(Thread, 1);
            thread->probe = clg_thread_probe_open(sampler->process, tids[i]);
            g_hash_table_insert(sampler->threads, GINT_TO_POINTER(tids[i]), thread);
        }
        sample_thread(sampler, thread, now_ns, with_names);
    }
    sampler->sampled_ns = now_ns;
    g_hash_table_foreach_remove(sampler->threads, is_gone, sampler);
}

void clg_cpu_sampler_forget(ClgCpuSampler *sampler)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, sampler->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        ((Thread *)thread)->n_changes = 0;
}
