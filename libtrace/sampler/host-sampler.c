#include "libtrace/sampler/host-sampler.h"

#include "libtrace/inspect/perf-probe.h"
#include "libtrace/inspect/thread-probe.h"

#include <errno.h>

enum {
    MOST_THREADS = 256, /* each takes three descriptors */
    MOST_FRAMES = 64,
    /* A script's frames and the machine's, if read further apart, may not belong together. */
    LARGEST_SKEW_NS = 300000,
    LONGEST_WAIT_US = (1 << 24) - 1,
};

typedef struct {
    int64_t at_ns;
    bool is_gone;
    bool is_news;
    ClgThreadSchedule schedule;
    ClgThreadSighting sighting;
} Look;

typedef struct {
    ClgThreadProbe probe;
    Look look;          /* the latest */
    ClgPerfProbe *perf; /* opened when it is first seen running */
    bool has_tried_perf;
    ClgThreadSchedule schedule;
    bool was_blocked;

    /* The sample of a running thread waits for the kernel's copy of its stack. */
    bool is_pending;
    ClgHostSampleRecord sample;
    ClgScriptFrame script[CLG_MAX_SCRIPT_FRAMES];
    uint32_t n_script;
} Thread;

struct ClgHostSampler {
    const ClgSpoolHeader *header;
    ClgSampleFile *file;
    GHashTable *threads;   /* by tid */
    ClgUnwinder *unwinder; /* made when it is first needed */
    ClgPythonReader *python;
    unsigned obstacles; /* a bit for each that has been noted */
    ClgRemoteMemory memory;
};

static void free_thread(gpointer data)
{
    Thread *thread = data;
    clg_thread_probe_close(&thread->probe);
    g_clear_pointer(&thread->perf, clg_perf_probe_close);
    g_free(thread);
}

ClgHostSampler *clg_host_sampler_new(const ClgSpoolHeader *header, ClgSampleFile *file)
{
    ClgHostSampler *sampler = g_new0(ClgHostSampler, 1);
    sampler->header = header;
    sampler->file = file;
    sampler->threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread);
    sampler->memory.pid = header->pid;
    sampler->python = clg_python_reader_new(&sampler->memory, &header->python);
    return sampler;
}

static void note_obstacle(ClgHostSampler *sampler, ClgObstacle obstacle)
{
    ClgRecordHead record = {.id = obstacle};
    if (!(sampler->obstacles & 1U << obstacle))
        clg_sample_file_add(sampler->file, CLG_RECORD_OBSTACLE, &record, sizeof record);
    sampler->obstacles |= 1U << obstacle;
}

/* `copy` may be NULL. Below a script there is only its interpreter. */
static void write_sample(ClgHostSampler *sampler, Thread *thread, const ClgStackCopy *copy)
{
    ClgRemoteFrame frames[MOST_FRAMES];
    uint32_t count = 0;
    if (copy != NULL && sampler->unwinder == NULL)
        sampler->unwinder = clg_unwinder_new(&sampler->memory);
    if (copy != NULL)
        count = clg_unwinder_unwind(sampler->unwinder, copy,
                                    thread->n_script > 0 ? sampler->header->python.code_address : 0,
                                    frames, MOST_FRAMES);
    thread->sample.site =
        clg_sample_file_stack(sampler->file, frames, count, thread->script, thread->n_script);
    clg_sample_file_add(sampler->file, CLG_RECORD_HOST_SAMPLE, &thread->sample.head,
                        sizeof thread->sample);
    thread->is_pending = false;
}

static void complete_pending(ClgHostSampler *sampler, Thread *thread)
{
    ClgStackCopy copy;
    int64_t at_ns = 0;
    bool has_copy = thread->perf != NULL && clg_perf_probe_take(thread->perf, &copy, &at_ns);
    int64_t skew_ns = at_ns - thread->sample.at_ns;
    has_copy &= skew_ns >= 0 && (thread->n_script == 0 || skew_ns <= LARGEST_SKEW_NS);
    if (has_copy && thread->n_script == 0)
        thread->sample.at_ns = at_ns;
    write_sample(sampler, thread, has_copy ? &copy : NULL);
}

static void request_stack(ClgHostSampler *sampler, Thread *thread)
{
    if (!thread->has_tried_perf) {
        thread->perf = clg_perf_probe_open(thread->probe.tid);
        if (thread->perf == NULL && errno != ESRCH)
            note_obstacle(sampler, CLG_OBSTACLE_PERF_EVENTS);
        thread->has_tried_perf = true;
    }
    ClgStackCopy stale;
    int64_t stale_ns;
    if (thread->perf != NULL) {
        clg_perf_probe_take(thread->perf, &stale, &stale_ns);
        clg_perf_probe_request(thread->perf);
    }
    thread->is_pending = true;
}

static void end_thread(ClgHostSampler *sampler, Thread *thread)
{
    if (thread->is_pending)
        complete_pending(sampler, thread);
    ClgHostSampleRecord gone = {
        {.id = (ClgSpoolId)thread->probe.tid}, clg_now_ns(), .state = CLG_N_THREAD_STATES};
    clg_sample_file_add(sampler->file, CLG_RECORD_HOST_SAMPLE, &gone.head, sizeof gone);
}

/* One that was blocked and has not run since is as it was. */
static void look_at(G_GNUC_UNUSED gpointer tid, gpointer data, G_GNUC_UNUSED gpointer unused)
{
    Thread *thread = data;
    Look *look = &thread->look;
    look->is_gone = !clg_thread_probe_schedule(&thread->probe, &look->schedule);
    look->is_news = !look->is_gone && (!thread->was_blocked || look->schedule.n_turns == 0 ||
                                       look->schedule.n_turns != thread->schedule.n_turns);
    if (look->is_news)
        look->is_gone = !clg_thread_probe_look(&thread->probe, &look->sighting);
    look->at_ns = clg_now_ns();
}

static void begin_sample(ClgHostSampler *sampler, Thread *thread)
{
    const Look *look = &thread->look;
    int64_t waited_us = (look->schedule.runnable_ns - thread->schedule.runnable_ns) / 1000;
    thread->schedule = look->schedule;
    thread->was_blocked = look->sighting.state != CLG_THREAD_RUNNING;
    thread->sample = (ClgHostSampleRecord){
        {.id = (ClgSpoolId)thread->probe.tid},
        thread->was_blocked ? look->at_ns : clg_now_ns(),
        .waited_us = (uint32_t)CLAMP(waited_us, 0, LONGEST_WAIT_US) & LONGEST_WAIT_US,
        .state = look->sighting.state & 7,
        .on_timer = look->sighting.on_timer};
    if (!thread->was_blocked)
        request_stack(sampler, thread);
    clg_remote_refresh(&sampler->memory);
    thread->n_script = clg_python_reader_read(sampler->python, thread->probe.tid, thread->script);
    if (thread->was_blocked) {
        ClgStackCopy copy = {0};
        clg_stack_copy_set(&copy, CLG_REGISTER_SP, look->sighting.sp);
        clg_stack_copy_set(&copy, CLG_REGISTER_PC, look->sighting.pc);
        write_sample(sampler, thread, look->sighting.pc != 0 ? &copy : NULL);
    }
    if (sampler->memory.is_forbidden || (thread->was_blocked && thread->probe.is_forbidden))
        note_obstacle(sampler, CLG_OBSTACLE_PTRACE);
}

static gboolean sample_or_end(G_GNUC_UNUSED gpointer tid, gpointer data, gpointer sampler)
{
    Thread *thread = data;
    if (thread->is_pending)
        complete_pending(sampler, thread);
    if (thread->look.is_gone)
        end_thread(sampler, thread);
    else if (thread->look.is_news)
        begin_sample(sampler, thread);
    return thread->look.is_gone;
}

/* States are read before any slow work, as a thread that wakes meanwhile may wait for our core. */
void clg_host_sampler_tick(ClgHostSampler *sampler)
{
    g_hash_table_foreach(sampler->threads, look_at, NULL);
    g_hash_table_foreach_remove(sampler->threads, sample_or_end, sampler);
}

void clg_host_sampler_forget(ClgHostSampler *sampler)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, sampler->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        ((Thread *)thread)->was_blocked = false;
    for (ClgObstacle obstacle = 0; obstacle < CLG_N_OBSTACLES; obstacle++) {
        bool was_noted = sampler->obstacles & 1U << obstacle;
        sampler->obstacles &= ~(1U << obstacle);
        if (was_noted)
            note_obstacle(sampler, obstacle);
    }
}

static bool is_of_runtime(const ClgSpoolHeader *header, pid_t tid)
{
    for (uint32_t i = 0; i < header->n_runtime_threads && i < CLG_MAX_RUNTIME_THREADS; i++) {
        if (header->runtime_threads[i] == tid)
            return true;
    }
    return false;
}

void clg_host_sampler_watch(ClgHostSampler *sampler, pid_t tid)
{
    Thread *thread = g_hash_table_lookup(sampler->threads, GINT_TO_POINTER(tid));
    bool is_wanted = !is_of_runtime(sampler->header, tid);
    if (thread != NULL && !is_wanted) {
        end_thread(sampler, thread);
        g_hash_table_remove(sampler->threads, GINT_TO_POINTER(tid));
    } else if (thread == NULL && is_wanted && g_hash_table_size(sampler->threads) < MOST_THREADS) {
        thread = g_new0(Thread, 1);
        thread->probe = clg_thread_probe_open(sampler->header->pid, tid);
        clg_thread_probe_schedule(&thread->probe, &thread->schedule);
        g_hash_table_insert(sampler->threads, GINT_TO_POINTER(tid), thread);
    }
}

void clg_host_sampler_finish(ClgHostSampler *sampler)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, sampler->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        end_thread(sampler, thread);
    g_hash_table_unref(sampler->threads);
    g_clear_pointer(&sampler->unwinder, clg_unwinder_free);
    clg_python_reader_free(sampler->python);
    g_free(sampler);
}
