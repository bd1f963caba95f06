/* What each thread was seen doing, and how much of it was missed. */
#include "libtrace/ingest/sampled-stacks.h"

/* Shorter waits for a core are the usual price of waking, and are not carried far. */
enum { SHORTEST_WAIT_NS = 1000000 };

typedef struct {
    GArray *samples;
    bool is_open;      /* the last sample lasts until the next */
    ClgTime waited_ns; /* for a core, and not yet shown in the samples */
} Track;

typedef struct {
    ClgSource *source;
    ClgSampledStacks stacks;
    GPtrArray *tracks; /* by thread */
    ClgTime until_ns;  /* when the sampler is last known to have been at work */
} Reading;

static const char *const obstacle_notes[CLG_N_OBSTACLES] = {
    [CLG_OBSTACLE_PERF_EVENTS] =
        "Perf events are not allowed, so the stacks of running machine code were not read; "
        "`sudo sysctl kernel.perf_event_paranoid=2` allows them.",
    [CLG_OBSTACLE_PTRACE] =
        "The program's memory could not be read, so sleeping threads and Python have no stacks; "
        "use `clgantt record`, or `sudo sysctl kernel.yama.ptrace_scope=0`.",
    [CLG_OBSTACLE_TOO_MANY_THREADS] =
        "Too many threads ran at once for all their stacks to be read; higher limits on open files "
        "and locked memory (`ulimit -n`, `ulimit -l`) allow more.",
    [CLG_OBSTACLE_FOREIGN_PID] =
        "A process ran on another host, or in a container that could not be looked into, so its "
        "threads were not sampled; run `clgantt record` there.",
    [CLG_OBSTACLE_NO_PERF_EVENTS] =
        "This system has no perf events that copy stacks, so the stacks of running machine code "
        "were not read.",
    [CLG_OBSTACLE_SAMPLER_FAILED] =
        "The sampler died or hung, so the samples of the host's threads end early. No call or "
        "command was lost by it.",
};

static Track *track_of(GPtrArray *tracks, ClgIndex thread)
{
    while (tracks->len <= thread) {
        Track track = {.samples = g_array_new(FALSE, FALSE, sizeof(ClgHostSample))};
        g_ptr_array_add(tracks, clg_duplicate(&track, sizeof track));
    }
    return tracks->pdata[thread];
}

static void free_track(gpointer track)
{
    g_array_unref(((Track *)track)->samples);
    g_free(track);
}

/* There must be one. */
static ClgHostSample *last_sample(const Track *track)
{
    return &g_array_index(track->samples, ClgHostSample, track->samples->len - 1);
}

/* The kernel counts a wait for a core when it is over, and until then shows a thread as running, or
 * not at all. So the wait is laid on the samples just before. */
static void show_wait(Track *track)
{
    for (guint i = track->samples->len; i-- > 0;) {
        ClgHostSample *sample = &g_array_index(track->samples, ClgHostSample, i);
        ClgTime length = sample->end_ns - sample->at_ns;
        if (sample->state == CLG_THREAD_RUNNING && 2 * track->waited_ns >= length) {
            sample->state = CLG_THREAD_RUNNABLE;
            track->waited_ns -= length;
            continue;
        }
        if (sample->state > CLG_THREAD_RUNNABLE && track->waited_ns > SHORTEST_WAIT_NS &&
            length > track->waited_ns) {
            ClgHostSample woken = {sample->end_ns - track->waited_ns, sample->end_ns,
                                   sample->thread, sample->stack, .state = CLG_THREAD_RUNNABLE};
            sample->end_ns = woken.at_ns;
            g_array_insert_val(track->samples, i + 1, woken);
            track->waited_ns = 0;
        }
        break;
    }
    track->waited_ns = MIN(track->waited_ns, (ClgTime)2 * SHORTEST_WAIT_NS);
}

static void read_sample(Reading *reading, const ClgHostSampleRecord *record)
{
    ClgModel *model = reading->source->reader->model;
    const ClgProcess *process = &model->processes[reading->source->process];
    ClgTime at_ns = clg_reader_time(reading->source->reader, record->at_ns);
    ClgIndex thread = clg_source_thread(reading->source, record->head.id, NULL);
    if (model->threads[thread].of_runtime)
        return;
    Track *track = track_of(reading->tracks, thread);
    at_ns = CLAMP(at_ns, process->begin_ns, process->end_ns);
    if (track->samples->len > 0) {
        ClgHostSample *last = last_sample(track);
        at_ns = MAX(at_ns, track->is_open ? last->at_ns : last->end_ns);
        last->end_ns = track->is_open ? at_ns : last->end_ns;
    }
    track->waited_ns += (ClgTime)record->waited_us * 1000;
    show_wait(track);
    track->is_open = record->state < CLG_N_THREAD_STATES && at_ns < process->end_ns;
    if (track->is_open) {
        ClgHostSample sample = {
            at_ns,         process->end_ns,
            thread,        clg_sampled_stacks_find(&reading->stacks, record->site),
            record->state, record->on_timer};
        g_array_append_val(track->samples, sample);
    }
}

static void read_record(const ClgRecordHead *record, void *data)
{
    Reading *reading = data;
    ClgSource *source = reading->source;
    if (clg_record_kind(record) == CLG_RECORD_HOST_SAMPLE)
        read_sample(reading, (const ClgHostSampleRecord *)record);
    else if (clg_record_kind(record) == CLG_RECORD_STAMP)
        reading->until_ns =
            clg_reader_time(source->reader, ((const ClgStampRecord *)record)->begin_ns);
    else if (clg_record_kind(record) != CLG_RECORD_OBSTACLE)
        clg_sampled_stacks_define(&reading->stacks, record);
    else if (record->id < CLG_N_OBSTACLES)
        clg_source_note(
            source, record->id == CLG_OBSTACLE_SAMPLER_FAILED ? "sampler-failed" : "host-samples",
            "%s", obstacle_notes[record->id]);
}

/* A thread's last sample lasts only as long as the sampler did. */
static void read_source(ClgSource *source, GPtrArray *tracks)
{
    Reading reading = {source, clg_sampled_stacks_new(source->reader), tracks, 0};
    clg_spool_scan_visit_samples(source->scan,
                                 CLG_SAMPLED_STACK_KINDS | CLG_KIND(HOST_SAMPLE) | CLG_KIND(STAMP) |
                                     CLG_KIND(OBSTACLE),
                                 read_record, &reading);
    clg_sampled_stacks_clear(&reading.stacks);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, source->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);) {
        const Track *track = track_of(tracks, GPOINTER_TO_UINT(thread));
        if (!track->is_open)
            continue;
        ClgHostSample *last = last_sample(track);
        last->end_ns = CLAMP(reading.until_ns, last->at_ns, last->end_ns);
    }
}

/* Walks along one thread's time, which the process's stops and pauses cut into pieces. */
typedef struct {
    ClgModel *model;
    ClgIndex process;
    ClgIndex stop; /* the first that may still matter */
} Cutter;

/* Takes the first piece off `left`. `stop` gets the one that the piece lies in, or NULL. */
static ClgSpan cut_piece(Cutter *cutter, ClgSpan *left, const ClgStop **stop)
{
    const ClgModel *model = cutter->model;
    const ClgStop *next = NULL;
    for (; cutter->stop < model->n_stops && next == NULL; cutter->stop += next == NULL) {
        const ClgStop *each = &model->stops[cutter->stop];
        if (each->process != cutter->process)
            break;
        next = each->end_ns > left->begin_ns ? each : NULL;
    }
    *stop = next != NULL && next->begin_ns <= left->begin_ns ? next : NULL;
    ClgSpan piece = *left;
    if (next != NULL)
        piece.end_ns = MIN(piece.end_ns, *stop != NULL ? next->end_ns : next->begin_ns);
    left->begin_ns = piece.end_ns;
    return piece;
}

static void append_sample(Cutter *cutter, ClgHostSample sample)
{
    for (ClgSpan left = {sample.at_ns, sample.end_ns}; clg_span_length(left) > 0;) {
        const ClgStop *stop;
        ClgSpan span = cut_piece(cutter, &left, &stop);
        ClgHostSample piece = sample;
        piece.at_ns = span.begin_ns;
        piece.end_ns = span.end_ns;
        piece.state = stop != NULL ? CLG_THREAD_STOPPED : sample.state;
        piece.on_timer &= stop == NULL;
        if (stop == NULL || !stop->is_pause)
            CLG_MODEL_APPEND(cutter->model, host_samples, piece);
    }
}

static void add_missed(ClgTime *total_ns, ClgSpan span)
{
    if (*total_ns != CLG_NO_TIME)
        *total_ns = MIN(*total_ns + clg_span_length(span), CLG_MAX_TIME);
}

static void count_hole(Cutter *cutter, ClgSpan left)
{
    while (clg_span_length(left) > 0) {
        const ClgStop *stop;
        ClgSpan piece = cut_piece(cutter, &left, &stop);
        if (stop == NULL)
            add_missed(&cutter->model->processes[cutter->process].unsampled_ns, piece);
    }
}

/* The main thread should have samples for as long as its process ran, and any other from its first
 * to its last. Those of a job that runs on are still to be written. */
static void append_track(ClgModel *model, ClgIndex thread, const Track *track)
{
    ClgIndex index = model->threads[thread].process;
    const ClgProcess *process = &model->processes[index];
    bool is_main = model->threads[thread].tid == process->pid;
    Cutter cutter = {model, index, CLG_MODEL_COUNT_BELOW(model, stops, process, index)};
    ClgTime covered_ns = is_main ? process->begin_ns : CLG_MAX_TIME;
    for (guint i = 0; i < track->samples->len; i++) {
        ClgHostSample sample = g_array_index(track->samples, ClgHostSample, i);
        count_hole(&cutter, (ClgSpan){covered_ns, sample.at_ns});
        append_sample(&cutter, sample);
        covered_ns = sample.end_ns;
    }
    if (is_main && (!process->ran_on || track->samples->len == 0))
        count_hole(&cutter, (ClgSpan){covered_ns, process->end_ns});
}

/* A thread may come and go between two ticks, and be known only by the CPU time that it used. */
static void count_unseen_threads(ClgModel *model, GPtrArray *tracks)
{
    for (ClgIndex i = 1; i < model->n_cpu_samples; i++) {
        const ClgCpuSample *sample = &model->cpu_samples[i];
        const ClgThread *thread = &model->threads[sample->thread];
        ClgProcess *process = &model->processes[thread->process];
        if (sample[-1].thread == sample->thread && !thread->of_runtime &&
            thread->tid != process->pid && track_of(tracks, sample->thread)->samples->len == 0)
            add_missed(&process->unsampled_ns, (ClgSpan){sample[-1].cpu_ns, sample->cpu_ns});
    }
}

/* Time inside a call has the call's own stack, so a sample there misses nothing. */
static void count_stackless_samples(ClgModel *model)
{
    g_autofree bool *is_in_call = g_new0(bool, model->n_host_samples + 1);
    g_autofree ClgIndex *next = g_new(ClgIndex, model->n_threads + 1);
    for (ClgIndex thread = 0; thread < model->n_threads; thread++)
        next[thread] = CLG_MODEL_COUNT_BELOW(model, host_samples, thread, thread);
    for (ClgIndex index = 0; index < model->n_calls && model->n_host_samples > 0; index++) {
        const ClgCall *call = &model->calls[index];
        ClgIndex thread = clg_call_site(model, index)->thread;
        for (ClgIndex *at = &next[thread]; *at < model->n_host_samples; ++*at) {
            const ClgHostSample *sample = &model->host_samples[*at];
            if (sample->thread != thread ||
                (sample->at_ns >= call->end_ns && call->end_ns != CLG_NO_TIME))
                break;
            is_in_call[*at] = sample->at_ns >= call->begin_ns;
        }
    }
    for (ClgIndex i = 0; i < model->n_host_samples; i++) {
        const ClgHostSample *sample = &model->host_samples[i];
        if (sample->stack == CLG_NONE && sample->state <= CLG_THREAD_RUNNABLE && !is_in_call[i])
            add_missed(&model->processes[model->threads[sample->thread].process].stackless_ns,
                       (ClgSpan){sample->at_ns, sample->end_ns});
    }
}

void clg_read_host_samples(ClgReader *reader)
{
    ClgModel *model = reader->model;
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(free_track);
    for (guint i = 0; i < reader->sources->len; i++) {
        ClgSource *source = reader->sources->pdata[i];
        ClgProcess *process = &model->processes[source->process];
        process->unsampled_ns = process->stackless_ns =
            source->scan->header.wants_host_samples ? 0 : CLG_NO_TIME;
        read_source(source, tracks);
    }
    for (ClgIndex thread = 0; thread < tracks->len; thread++)
        append_track(model, thread, tracks->pdata[thread]);
    count_unseen_threads(model, tracks);
    count_stackless_samples(model);
}
