#include "libtrace/sampler/host-sampler.h"

#include "libtrace/inspect/perf-probe.h"
#include "libtrace/inspect/thread-probe.h"

#include <errno.h>

enum {
    MOST_FRAMES = 64,
    /* A script's frames and the machine's, if read further apart, may not belong together. */
    LARGEST_SKEW_NS = 300000,
    LONGEST_WAIT_US = (1 << 24) - 1,
    /* A sample does not stand for more than this, and a thread that has slept so long is dormant.
     */
    LONG_SILENCE_US = 2 * CLG_LONGEST_HOST_PERIOD_NS / 1000,
    /* Dormant threads take turns, so that hundreds of them do not slow the samples of the rest. */
    DORMANT_PER_TICK = 16,
};

typedef struct {
    int64_t at_ns;
    int64_t at_us; /* by CLOCK_MONOTONIC, on which the sampler sleeps */
    bool is_gone;
    bool is_news;
    ClgThreadSchedule schedule;
    ClgThreadSighting sighting;
} Look;

typedef struct {
    ClgThreadProbe probe;
    Look look; /* the latest */
    Look before;
    int64_t stirred_us; /* when it was last found to have run; 0 if it has only been seen asleep */
    ClgPerfProbe *perf; /* or NULL */
    GList in_line;      /* in `probed`, while it has one */
    ClgThreadSchedule schedule; /* at its last sample */
    bool was_blocked;

    /* The sample of a running thread waits for the kernel's copy of its stack. */
    bool is_pending;
    bool is_overdue;
    ClgHostSampleRecord sample;
    ClgScriptFrame script[CLG_MAX_SCRIPT_FRAMES];
    uint32_t n_script;
} Thread;

struct ClgHostSampler {
    const ClgSpoolHeader *header; /* or NULL */
    ClgSampleFile *file;
    GHashTable *threads; /* by their numbers in /proc */
    GPtrArray *looked;   /* at this tick */
    guint n_ticks;
    guint n_dormant;
    int64_t ticked_ns;
    bool perf_is_denied;
    ClgUnwinder *unwinder;
    ClgPythonReader *python; /* NULL without a header */
    ClgRemoteMemory memory;
};

/* The threads of all processes that have a perf probe, the one that ran longest ago first. */
static GQueue probed = G_QUEUE_INIT;

static void close_perf(Thread *thread)
{
    if (thread->perf != NULL)
        g_queue_unlink(&probed, &thread->in_line);
    g_clear_pointer(&thread->perf, clg_perf_probe_close);
}

static void free_thread(gpointer data)
{
    Thread *thread = data;
    clg_thread_probe_close(&thread->probe);
    close_perf(thread);
    g_free(thread);
}

ClgHostSampler *clg_host_sampler_new(ClgTaskId process, ClgSampleFile *file)
{
    ClgHostSampler *sampler = g_new0(ClgHostSampler, 1);
    sampler->file = file;
    sampler->threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread);
    sampler->looked = g_ptr_array_new();
    sampler->memory.process = process;
    sampler->unwinder = clg_unwinder_new(&sampler->memory);
    return sampler;
}

void clg_host_sampler_attach(ClgHostSampler *sampler, const ClgSpoolHeader *header)
{
    sampler->header = header;
    sampler->python = clg_python_reader_new(&sampler->memory, &header->python);
}

static void add_sample(ClgHostSampler *sampler, ClgHostSampleRecord sample)
{
    clg_sample_file_add(sampler->file, CLG_RECORD_HOST_SAMPLE, &sample.head, sizeof sample);
}

static void add_end(ClgHostSampler *sampler, const Thread *thread, int64_t at_ns)
{
    add_sample(sampler, (ClgHostSampleRecord){{.id = (ClgSpoolId)thread->probe.thread.own},
                                              at_ns,
                                              .state = CLG_N_THREAD_STATES});
}

/* Returns how long the thread has waited for a core since this was last asked. */
static uint32_t take_wait_us(Thread *thread)
{
    int64_t waited_us = (thread->look.schedule.runnable_ns - thread->schedule.runnable_ns) / 1000;
    thread->schedule = thread->look.schedule;
    return (uint32_t)CLAMP(waited_us, 0, LONGEST_WAIT_US);
}

/* `copy` may be NULL. Below a script there is only its interpreter. */
static void write_sample(ClgHostSampler *sampler, Thread *thread, const ClgStackCopy *copy)
{
    ClgRemoteFrame frames[MOST_FRAMES];
    uintptr_t interpreter = thread->n_script > 0 ? sampler->header->python.code_address : 0;
    uint32_t count = copy != NULL ? clg_unwinder_unwind(sampler->unwinder, copy, interpreter,
                                                        frames, MOST_FRAMES)
                                  : 0;
    thread->sample.site =
        clg_sample_file_stack(sampler->file, frames, count, thread->script, thread->n_script);
    add_sample(sampler, thread->sample);
    thread->is_pending = thread->is_overdue = false;
}

/* A thread that waits for a core gives its copy only once it runs again. It has not moved until
 * then, so with `may_wait` its sample stays pending, and that copy serves for the wait too. */
static void complete_pending(ClgHostSampler *sampler, Thread *thread, bool may_wait)
{
    ClgStackCopy copy;
    int64_t at_ns = 0;
    bool has_copy = thread->perf != NULL && clg_perf_probe_take(thread->perf, &copy, &at_ns);
    if (!has_copy && may_wait && thread->perf != NULL) {
        clg_perf_probe_request(thread->perf);
        thread->is_overdue = true;
        return;
    }
    int64_t skew_ns = at_ns - thread->sample.at_ns;
    has_copy &= skew_ns >= 0 && (thread->n_script == 0 || skew_ns <= LARGEST_SKEW_NS);
    bool has_waited = has_copy && thread->is_overdue;
    if (has_copy && thread->n_script == 0 && !has_waited)
        thread->sample.at_ns = at_ns;
    write_sample(sampler, thread, has_copy ? &copy : NULL);
    if (has_waited) {
        thread->sample.at_ns = at_ns;
        thread->sample.waited_us = take_wait_us(thread) & LONGEST_WAIT_US;
        add_sample(sampler, thread->sample);
    }
}

/* Where probes have run out, a thread that is not using its own gives it up. */
static void open_perf(ClgHostSampler *sampler, Thread *thread)
{
    thread->perf = clg_perf_probe_open(thread->probe.thread.ours);
    Thread *oldest = g_queue_peek_head(&probed);
    if (thread->perf == NULL && errno == EMFILE && oldest != NULL && !oldest->is_pending) {
        close_perf(oldest);
        thread->perf = clg_perf_probe_open(thread->probe.thread.ours);
    }
    if (thread->perf == NULL && errno != ESRCH) {
        sampler->perf_is_denied = errno != EMFILE;
        clg_sample_file_note_obstacle(sampler->file, errno == EMFILE ? CLG_OBSTACLE_TOO_MANY_THREADS
                                                     : errno == EACCES || errno == EPERM
                                                         ? CLG_OBSTACLE_PERF_EVENTS
                                                         : CLG_OBSTACLE_NO_PERF_EVENTS);
    }
}

static void request_stack(ClgHostSampler *sampler, Thread *thread)
{
    thread->is_pending = true;
    if (thread->perf != NULL)
        g_queue_unlink(&probed, &thread->in_line);
    else if (!sampler->perf_is_denied)
        open_perf(sampler, thread);
    if (thread->perf == NULL)
        return;
    g_queue_push_tail_link(&probed, &thread->in_line);
    ClgStackCopy stale;
    int64_t stale_ns;
    clg_perf_probe_take(thread->perf, &stale, &stale_ns);
    clg_perf_probe_request(thread->perf);
}

/* One that was blocked and has not run since is as it was. */
static void look_at(Thread *thread)
{
    Look *look = &thread->look;
    thread->before = *look;
    look->is_gone = !clg_thread_probe_schedule(&thread->probe, &look->schedule);
    look->is_news = !look->is_gone && (!thread->was_blocked || look->schedule.n_turns == 0 ||
                                       look->schedule.n_turns != thread->schedule.n_turns);
    if (look->is_news)
        look->is_gone = !clg_thread_probe_look(&thread->probe, &look->sighting);
    look->at_ns = clg_now_ns();
    look->at_us = g_get_monotonic_time();
    if (look->schedule.n_turns != thread->before.schedule.n_turns ||
        look->sighting.state == CLG_THREAD_RUNNING)
        thread->stirred_us = look->at_us;
}

static void begin_sample(ClgHostSampler *sampler, Thread *thread)
{
    const Look *look = &thread->look;
    thread->was_blocked = look->sighting.state != CLG_THREAD_RUNNING;
    thread->sample = (ClgHostSampleRecord){{.id = (ClgSpoolId)thread->probe.thread.own},
                                           thread->was_blocked ? look->at_ns : clg_now_ns(),
                                           .waited_us = take_wait_us(thread) & LONGEST_WAIT_US,
                                           .state = look->sighting.state & 7,
                                           .on_timer = look->sighting.on_timer};
    if (!thread->was_blocked)
        request_stack(sampler, thread);
    if (sampler->python != NULL)
        thread->n_script =
            clg_python_reader_read(sampler->python, thread->probe.thread.own, thread->script);
    if (thread->was_blocked) {
        ClgStackCopy copy = {0};
        clg_stack_copy_set(&copy, CLG_REGISTER_SP, look->sighting.sp);
        clg_stack_copy_set(&copy, CLG_REGISTER_PC, look->sighting.pc);
        write_sample(sampler, thread, look->sighting.pc != 0 ? &copy : NULL);
    }
    bool lacks_memory = thread->was_blocked || (sampler->header && sampler->header->python.version);
    if (lacks_memory && (sampler->memory.is_forbidden || thread->probe.is_forbidden))
        clg_sample_file_note_obstacle(sampler->file, CLG_OBSTACLE_PTRACE);
}

static void remove_thread(ClgHostSampler *sampler, Thread *thread, int64_t end_ns)
{
    if (thread->is_pending)
        complete_pending(sampler, thread, false);
    add_end(sampler, thread, end_ns);
    g_hash_table_remove(sampler->threads, GINT_TO_POINTER(thread->probe.thread.listed));
}

static bool is_long_ago(const Look *look)
{
    return look->at_us != 0 && g_get_monotonic_time() - look->at_us > LONG_SILENCE_US;
}

/* The sampler can be held up at any point, and what a thread did meanwhile stays unknown. */
static void sample_thread(ClgHostSampler *sampler, Thread *thread)
{
    const Look *look = &thread->look;
    const Look *before = &thread->before;
    if (look->is_gone) {
        remove_thread(sampler, thread, is_long_ago(before) ? before->at_ns : look->at_ns);
        return;
    }
    if (!look->is_news)
        return;
    clg_remote_refresh(&sampler->memory);
    if (thread->is_pending)
        complete_pending(sampler, thread,
                         look->sighting.state == CLG_THREAD_RUNNING && !is_long_ago(before));
    if (thread->is_pending)
        return;
    if (is_long_ago(before))
        add_end(sampler, thread, before->at_ns);
    if (!is_long_ago(look))
        begin_sample(sampler, thread);
}

/* States are read before any slow work, as a thread that wakes meanwhile may wait for our core. */
void clg_host_sampler_tick(ClgHostSampler *sampler)
{
    int64_t now_us = g_get_monotonic_time();
    guint n_turns = sampler->n_dormant / DORMANT_PER_TICK + 1;
    sampler->ticked_ns = clg_now_ns();
    sampler->n_ticks++;
    sampler->n_dormant = 0;
    g_ptr_array_set_size(sampler->looked, 0);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, sampler->threads);
    for (gpointer found; g_hash_table_iter_next(&threads, NULL, &found);) {
        Thread *thread = found;
        bool is_dormant = thread->was_blocked &&
                          thread->probe.thread.own != thread->probe.process.own &&
                          now_us - thread->stirred_us > LONG_SILENCE_US;
        if (is_dormant && (sampler->n_dormant++ + sampler->n_ticks) % n_turns != 0)
            continue;
        look_at(thread);
        g_ptr_array_add(sampler->looked, thread);
    }
    for (guint i = 0; i < sampler->looked->len; i++)
        sample_thread(sampler, sampler->looked->pdata[i]);
}

void clg_host_sampler_forget(ClgHostSampler *sampler)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, sampler->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        ((Thread *)thread)->was_blocked = false;
}

static bool is_of_runtime(const ClgSpoolHeader *header, pid_t tid)
{
    uint32_t count = header != NULL ? MIN(header->n_runtime_threads, CLG_MAX_RUNTIME_THREADS) : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (header->runtime_threads[i] == tid)
            return true;
    }
    return false;
}

static void add_thread(ClgHostSampler *sampler, pid_t tid)
{
    Thread *thread = g_new0(Thread, 1);
    thread->probe = clg_thread_probe_open(sampler->memory.process, tid);
    if (thread->probe.thread.own == 0) {
        g_free(thread);
        return;
    }
    thread->in_line.data = thread;
    clg_thread_probe_schedule(&thread->probe, &thread->schedule);
    thread->look.schedule = thread->schedule;
    g_hash_table_insert(sampler->threads, GINT_TO_POINTER(tid), thread);
}

void clg_host_sampler_watch(ClgHostSampler *sampler, const pid_t *tids, guint count)
{
    for (guint i = 0; i < count; i++) {
        Thread *thread = g_hash_table_lookup(sampler->threads, GINT_TO_POINTER(tids[i]));
        pid_t own = thread != NULL ? thread->probe.thread.own
                                   : clg_thread_id_in(sampler->memory.process, tids[i]).own;
        bool is_wanted = own != 0 && !is_of_runtime(sampler->header, own);
        if (thread != NULL && !is_wanted)
            remove_thread(sampler, thread, clg_now_ns());
        else if (thread == NULL && is_wanted)
            add_thread(sampler, tids[i]);
    }
    ClgStampRecord stamp = {.begin_ns = sampler->ticked_ns, .needed_until_ns = CLG_NEVER};
    clg_sample_file_add(sampler->file, CLG_RECORD_STAMP, &stamp.head, sizeof stamp);
}

void clg_host_sampler_finish(ClgHostSampler *sampler)
{
    bool was_held_up = clg_now_ns() - sampler->ticked_ns > (int64_t)LONG_SILENCE_US * 1000;
    int64_t end_ns = was_held_up ? sampler->ticked_ns : clg_now_ns();
    g_autoptr(GList) threads = g_hash_table_get_values(sampler->threads);
    for (const GList *each = threads; each != NULL; each = each->next)
        remove_thread(sampler, each->data, end_ns);
    g_hash_table_unref(sampler->threads);
    g_ptr_array_unref(sampler->looked);
    clg_unwinder_free(sampler->unwinder);
    g_clear_pointer(&sampler->python, clg_python_reader_free);
    g_free(sampler);
}
