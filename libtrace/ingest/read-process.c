/* A process, its threads and their CPU use. */
#include "libtrace/ingest/reader-private.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* As a shell would take it. */
static const char *command_line_of(ClgModel *model, const ClgSpoolHeader *header)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_%";
    g_autoptr(GString) line = g_string_new(NULL);
    const char *end = header->command_line + header->command_line_size;
    for (const char *word = header->command_line; word < end; word += strlen(word) + 1) {
        bool needs_quotes = *word == '\0' || word[strspn(word, plain)] != '\0';
        g_autofree char *quoted = needs_quotes ? g_shell_quote(word) : g_strdup(word);
        g_string_append_printf(line, "%s%s", line->len > 0 ? " " : "", quoted);
    }
    return clg_model_intern(model, line->str);
}

ClgIndex clg_source_thread(ClgSource *source, uint32_t tid, const ClgThreadRecord *name)
{
    ClgModel *model = source->reader->model;
    gpointer found;
    if (!g_hash_table_lookup_extended(source->threads, GUINT_TO_POINTER(tid), NULL, &found)) {
        ClgThread thread = {source->process, (int32_t)tid, clg_model_intern(model, ""), false};
        found = GUINT_TO_POINTER(CLG_MODEL_APPEND(model, threads, thread));
        g_hash_table_insert(source->threads, GUINT_TO_POINTER(tid), found);
    }
    ClgIndex index = GPOINTER_TO_UINT(found);
    if (name != NULL) {
        g_autofree char *text = g_strndup(name->name, sizeof name->name);
        model->threads[index].name = clg_model_intern(model, text);
    }
    return index;
}

static void read_lifetime(ClgSource *source, const ClgLifetimeRecord *record)
{
    ClgProcess *process = &source->reader->model->processes[source->process];
    ClgTime begin_ns = clg_reader_time(source->reader, record->begin_ns);
    if (begin_ns != CLG_NO_TIME)
        process->begin_ns = MIN(process->begin_ns, begin_ns);
    /* The first to see the end saw it best, and that is the process itself if it called exit. */
    ClgTime end_ns = clg_reader_time(source->reader, record->end_ns);
    if (source->scan->header.end_ns == 0 && end_ns != CLG_NO_TIME)
        source->seen_end_ns = MIN(source->seen_end_ns, end_ns);
}

static void read_sample(const ClgRecordHead *record, void *data)
{
    ClgSource *source = data;
    ClgModel *model = source->reader->model;
    if (clg_record_kind(record) == CLG_RECORD_LIFETIME) {
        read_lifetime(source, (const ClgLifetimeRecord *)record);
        return;
    }
    if (clg_record_kind(record) == CLG_RECORD_THREAD) {
        clg_source_thread(source, record->id, (const ClgThreadRecord *)record);
        return;
    }
    const ClgCpuSampleRecord *sample = (const ClgCpuSampleRecord *)record;
    ClgTime at_ns = clg_reader_time(source->reader, sample->at_ns);
    ClgTime end_ns = clg_reader_time(source->reader, source->scan->header.end_ns);
    if (at_ns == CLG_NO_TIME || at_ns > source->reader->cutoff_ns || sample->cpu_ns < 0 ||
        sample->cpu_ns >= CLG_MAX_TIME)
        return;
    ClgIndex thread = clg_source_thread(source, record->id, NULL);
    at_ns = end_ns != CLG_NO_TIME ? MIN(at_ns, end_ns) : at_ns;
    bool has_runnable = sample->runnable_ns >= 0 && sample->runnable_ns < CLG_MAX_TIME;
    ClgTime runnable_ns = has_runnable ? sample->runnable_ns : CLG_NO_TIME;
    CLG_MODEL_APPEND(model, cpu_samples,
                     (ClgCpuSample){thread, at_ns, sample->cpu_ns, runnable_ns});
    model->processes[source->process].end_ns = MAX(model->processes[source->process].end_ns, at_ns);
}

static int compare_samples(const void *first, const void *second)
{
    const ClgCpuSample *a = first;
    const ClgCpuSample *b = second;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->at_ns > b->at_ns) - (a->at_ns < b->at_ns);
}

/* The kernel counts a running thread's time a tick late, and a wait for a core only when it is
 * over, so a sample can seem to use more than all of its interval. The excess moves to the next. */
static void tidy_samples(ClgModel *model, uint32_t first)
{
    if (first == model->n_cpu_samples)
        return;
    ClgCpuSample *samples = model->cpu_samples;
    qsort(samples + first, model->n_cpu_samples - first, sizeof *samples, compare_samples);
    uint32_t kept = first + 1;
    for (uint32_t i = first + 1; i < model->n_cpu_samples; i++) {
        ClgCpuSample sample = samples[i];
        const ClgCpuSample *last = &samples[kept - 1];
        if (sample.thread == last->thread) {
            if (sample.at_ns == last->at_ns)
                continue;
            ClgTime interval_ns = sample.at_ns - last->at_ns;
            sample.cpu_ns = CLAMP(sample.cpu_ns, last->cpu_ns, last->cpu_ns + interval_ns);
            if (sample.runnable_ns != CLG_NO_TIME && last->runnable_ns != CLG_NO_TIME)
                sample.runnable_ns =
                    CLAMP(sample.runnable_ns, last->runnable_ns, last->runnable_ns + interval_ns);
        }
        samples[kept++] = sample;
    }
    model->n_cpu_samples = kept;
}

/* The share of a span that lies in no pause. */
static double recorded_share(const ClgReader *reader, ClgSpan span)
{
    ClgTime paused_ns = 0;
    for (guint i = MAX(1, clg_reader_stretch(reader, span.begin_ns));
         i < reader->stretches->len && clg_reader_pause(reader, i).begin_ns < span.end_ns; i++)
        paused_ns += MAX(0, clg_span_length(clg_span_intersect(span, clg_reader_pause(reader, i))));
    return 1 - (double)paused_ns / (double)clg_span_length(span);
}

/* Makes the counters begin at 0, and stand still in pauses. */
static void count_only_recorded_time(const ClgReader *reader, uint32_t first)
{
    ClgModel *model = reader->model;
    ClgCpuSample before = {.thread = CLG_NONE};
    for (ClgCpuSample *sample = model->cpu_samples + first;
         sample < model->cpu_samples + model->n_cpu_samples; sample++) {
        ClgCpuSample read = *sample;
        bool is_first = read.thread != before.thread;
        double share = is_first ? 0 : recorded_share(reader, (ClgSpan){before.at_ns, read.at_ns});
        sample->cpu_ns =
            is_first ? 0
                     : sample[-1].cpu_ns + (ClgTime)(share * (double)(read.cpu_ns - before.cpu_ns));
        if (read.runnable_ns != CLG_NO_TIME)
            sample->runnable_ns =
                is_first || before.runnable_ns == CLG_NO_TIME
                    ? 0
                    : sample[-1].runnable_ns +
                          (ClgTime)(share * (double)(read.runnable_ns - before.runnable_ns));
        before = read;
    }
}

void clg_source_note(const ClgSource *source, const char *topic, const char *format, ...)
{
    ClgModel *model = source->reader->model;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ClgNote note = {source->process, clg_model_intern(model, topic), clg_model_intern(model, text)};
    for (ClgIndex i = 0; i < model->n_notes; i++) {
        if (model->notes[i].text == note.text)
            return;
    }
    CLG_MODEL_APPEND(model, notes, note);
}

static void note_unknown_python(const ClgSource *source)
{
    const ClgSpoolPython *python = &source->scan->header.python;
    if (python->version != 0 && !python->is_readable)
        clg_source_note(
            source, "python",
            "Python's lines are not shown: this is a build of Python %u.%u, and they can "
            "be read in the usual builds of CPython 3.10 to 3.15.",
            python->version >> 8, python->version & 0xff);
}

static void note_skipped_calls(const ClgSource *source)
{
    ClgModel *model = source->reader->model;
    const ClgSpoolHeader *header = &source->scan->header;
    if (header->skipped_calls == 0)
        return;
    g_autofree char *text = g_strdup_printf(
        "Calls from signal handlers are not recorded: %" PRIu64 ", of which enqueues: %" PRIu64 ".",
        (uint64_t)header->skipped_calls, (uint64_t)header->skipped_commands);
    const char *topic = header->skipped_commands > 0 ? "unrecorded-commands" : "unrecorded-calls";
    ClgNote note = {source->process, clg_model_intern(model, topic), clg_model_intern(model, text)};
    CLG_MODEL_APPEND(model, notes, note);
}

typedef struct {
    int32_t exit_status; /* or -1 */
    int32_t command_status;
} Statuses;

static void read_statuses(const ClgRecordHead *head, void *data)
{
    Statuses *statuses = data;
    const ClgLifetimeRecord *record = (const ClgLifetimeRecord *)head;
    if (record->exit_status >= 0)
        statuses->exit_status = record->exit_status;
    statuses->command_status = MAX(statuses->command_status, record->command_status);
}

/* A status that was seen from outside is the truth: the process may have crashed after it called
 * exit. Failing that, a process has vanished if it is gone and did not say that it was leaving. A
 * layer does not hear of _exit or exec, so there it also takes a wrapper that tells of a signal. */
static void read_ending(ClgSource *source)
{
    ClgModel *model = source->reader->model;
    ClgProcess *process = &model->processes[source->process];
    const ClgSpoolHeader *header = &source->scan->header;
    Statuses seen = {-1, 0};
    clg_spool_scan_visit_samples(source->scan, CLG_KIND(LIFETIME), read_statuses, &seen);
    if (seen.exit_status >= 0) {
        process->exit_status = seen.exit_status;
        return;
    }
    bool suspect = header->notes_departures || seen.command_status > 128;
    if (!suspect || header->departures > 0 || !source->scan->had_ended)
        return;
    process->vanished = true;
    process->exit_status = CLG_NO_VALUE;
    if (seen.command_status == 0)
        return;
    clg_source_note(
        source, "vanished",
        "Process %d ended without an exit. The command that ran it ended with status %d.",
        process->pid, seen.command_status);
}

void clg_read_process(ClgSource *source)
{
    ClgReader *reader = source->reader;
    ClgModel *model = reader->model;
    const ClgSpoolHeader *header = &source->scan->header;
    int64_t realtime_lead =
        CLAMP(header->realtime_minus_monotonic_ns, -INT64_MAX / 2, INT64_MAX / 2);
    ClgTime begin_ns = MAX(0, clg_reader_time(reader, header->begin_ns));
    int64_t recorder_ns = header->recorder_ns;
    ClgProcess process = {
        .recorder_ns = recorder_ns > 0 && recorder_ns < CLG_MAX_TIME ? recorder_ns : CLG_NO_TIME,
        .pid = header->pid,
        .parent_pid = header->parent_pid,
        .rank = header->rank >= 0 ? header->rank : CLG_NO_VALUE,
        .exit_status = header->exit_status >= 0 ? header->exit_status : CLG_NO_VALUE,
        .host = clg_model_intern(model, header->host),
        .command_line = command_line_of(model, header),
        .boot_id = clg_model_intern(model, header->boot_id),
        .monotonic_origin_ns = reader->origin_ns,
        .realtime_origin_ns = CLAMP(reader->origin_ns + realtime_lead, 0, INT64_MAX / 2),
        .begin_ns = begin_ns,
        .end_ns = MAX(begin_ns, clg_reader_time(reader, header->end_ns)),
        .host_only = header->host_only != 0,
        .sampled = header->sampled != 0,
        .lost_calls = MIN(header->lost_calls, (uint64_t)CLG_MAX_TIME),
        .unrecorded_before_ns = CLAMP(reader->origin_ns - header->begin_ns, 0, CLG_MAX_TIME),
        .stop_reason = clg_model_intern(model, header->stop_reason[0] ? header->stop_reason : NULL),
    };
    /* Its commands may have ended up to now; clg_cut_off takes the end back. */
    if (reader->cutoff_ns < CLG_MAX_TIME && !source->scan->had_ended && header->end_ns == 0)
        process.end_ns = CLG_MAX_TIME;
    source->process = CLG_MODEL_APPEND(model, processes, process);
    clg_source_thread(source, (uint32_t)header->pid, NULL);
    note_skipped_calls(source);
    note_unknown_python(source);

    uint32_t first_sample = model->n_cpu_samples;
    source->seen_end_ns = CLG_NEVER;
    clg_spool_scan_visit_samples(source->scan,
                                 CLG_KIND(THREAD) | CLG_KIND(CPU_SAMPLE) | CLG_KIND(LIFETIME),
                                 read_sample, source);
    ClgProcess *read = &model->processes[source->process];
    if (source->seen_end_ns != CLG_NEVER)
        read->end_ns = MAX(read->end_ns, source->seen_end_ns);
    read->ran_on =
        !source->scan->had_ended && header->end_ns == 0 && source->seen_end_ns == CLG_NEVER;
    tidy_samples(model, first_sample);
    if (reader->is_partial)
        count_only_recorded_time(reader, first_sample);
    read_ending(source);
}
