/* The sampler's file defines a thing before it uses it, so one pass reads it. A stack is resolved
 * only if a sample that is kept has it. */
#include "libtrace/ingest/reader-private.h"

#include <string.h>

/* Shorter waits for a core are the usual price of waking, and are not carried far. */
enum { SHORTEST_WAIT_NS = 1000000 };

typedef struct {
    ClgIndex stack; /* of a site, once it is resolved */
    _Alignas(8) ClgRecordHead record[];
} Definition;

typedef struct {
    GArray *samples;
    bool is_open;      /* the last sample lasts until the next */
    ClgTime waited_ns; /* for a core, and not yet shown in the samples */
} Track;

typedef struct {
    ClgSource *source;
    GHashTable *definitions; /* by id */
    GPtrArray *tracks;       /* by thread */
} Reading;

static Definition *find(const Reading *reading, ClgSpoolId id, ClgRecordKind kind)
{
    Definition *found = g_hash_table_lookup(reading->definitions, GUINT_TO_POINTER(id));
    return found != NULL && clg_record_kind(found->record) == kind ? found : NULL;
}

static const char *find_text(const Reading *reading, ClgSpoolId id)
{
    const Definition *found = find(reading, id, CLG_RECORD_TEXT);
    return found != NULL ? (const char *)(found->record + 1) : NULL;
}

/* Frames inside an OpenCL call are dropped, but for the recorder's outermost, which names it. */
static ClgIndex resolve(const Reading *reading, const ClgSiteRecord *site)
{
    ClgReader *reader = reading->source->reader;
    ClgRawFrame frames[CLG_MAX_STACK_FRAMES];
    uint32_t count = (uint32_t)MIN(CLG_RECORD_TAIL(site, ClgSpoolFrame), CLG_MAX_STACK_FRAMES);
    uint32_t first = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ClgSpoolFrame *frame = &site->frames[i];
        const Definition *found = find(reading, frame->module, CLG_RECORD_MODULE);
        const ClgModuleRecord *module = found != NULL ? (const void *)found->record : NULL;
        const char *path = module != NULL ? find_text(reading, module->path) : NULL;
        frames[i] = (ClgRawFrame){
            NULL, frame->offset,
            clg_model_intern(reader->model, find_text(reading, frame->script_file)),
            clg_model_intern(reader->model, find_text(reading, frame->script_function))};
        if (path == NULL || module->build_id_size > sizeof module->build_id)
            continue;
        frames[i].module =
            clg_symbols_module(reader->symbols, path, module->build_id, module->build_id_size);
        first = strstr(path, "/libclgantt.so") != NULL ? i : first;
    }
    return clg_symbols_stack(reader->symbols, frames + first, count - first);
}

static ClgIndex find_stack(const Reading *reading, ClgSpoolId id)
{
    Definition *site = find(reading, id, CLG_RECORD_SITE);
    if (site != NULL && site->stack == CLG_NONE)
        site->stack = resolve(reading, (const ClgSiteRecord *)(const void *)site->record);
    return site != NULL ? site->stack : CLG_NONE;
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
    while (reading->tracks->len <= thread) {
        Track track = {.samples = g_array_new(FALSE, FALSE, sizeof(ClgHostSample))};
        g_ptr_array_add(reading->tracks, g_memdup2(&track, sizeof track));
    }
    Track *track = reading->tracks->pdata[thread];
    at_ns = CLAMP(at_ns, process->begin_ns, process->end_ns);
    if (track->samples->len > 0) {
        ClgHostSample *last =
            &g_array_index(track->samples, ClgHostSample, track->samples->len - 1);
        at_ns = MAX(at_ns, track->is_open ? last->at_ns : last->end_ns);
        last->end_ns = track->is_open ? at_ns : last->end_ns;
    }
    track->waited_ns += (ClgTime)record->waited_us * 1000;
    show_wait(track);
    track->is_open = record->state < CLG_N_THREAD_STATES && at_ns < process->end_ns;
    if (track->is_open) {
        ClgHostSample sample = {at_ns,         process->end_ns,
                                thread,        find_stack(reading, record->site),
                                record->state, record->on_timer};
        g_array_append_val(track->samples, sample);
    }
}

static void note_obstacle(const ClgSource *source, ClgObstacle obstacle)
{
    if (obstacle == CLG_OBSTACLE_PERF_EVENTS)
        clg_source_note(source, "host-samples",
                        "Perf events are not allowed, so the stacks of running machine code were "
                        "not read; `sudo sysctl kernel.perf_event_paranoid=2` allows them.");
    else if (obstacle == CLG_OBSTACLE_PTRACE)
        clg_source_note(source, "host-samples",
                        "The program's memory could not be read, so sleeping threads and Python "
                        "have no stacks; use `clgantt record`, or `sudo sysctl "
                        "kernel.yama.ptrace_scope=0`.");
}

static void read_record(const ClgRecordHead *record, void *data)
{
    Reading *reading = data;
    if (clg_record_kind(record) == CLG_RECORD_HOST_SAMPLE) {
        read_sample(reading, (const ClgHostSampleRecord *)record);
    } else if (clg_record_kind(record) == CLG_RECORD_OBSTACLE) {
        note_obstacle(reading->source, record->id);
    } else {
        Definition *definition = g_malloc0(sizeof *definition + clg_record_size(record) + 1);
        definition->stack = CLG_NONE;
        memcpy(definition->record, record, clg_record_size(record));
        g_hash_table_insert(reading->definitions, GUINT_TO_POINTER(record->id), definition);
    }
}

static void free_track(gpointer track)
{
    g_array_unref(((Track *)track)->samples);
    g_free(track);
}

/* A sample is cut where the process stood still or was not recorded. `stop` is the first that may
 * still matter. */
static void append_sample(ClgModel *model, ClgHostSample sample, ClgIndex *stop)
{
    ClgIndex process = model->threads[sample.thread].process;
    while (sample.at_ns < sample.end_ns) {
        while (*stop < model->n_stops && (model->stops[*stop].process < process ||
                                          (model->stops[*stop].process == process &&
                                           model->stops[*stop].end_ns <= sample.at_ns)))
            ++*stop;
        ClgHostSample piece = sample;
        bool is_seen = true;
        if (*stop < model->n_stops && model->stops[*stop].process == process) {
            const ClgStop *next = &model->stops[*stop];
            bool is_stopped = next->begin_ns <= sample.at_ns;
            piece.end_ns = MIN(sample.end_ns, is_stopped ? next->end_ns : next->begin_ns);
            piece.state = is_stopped ? CLG_THREAD_STOPPED : sample.state;
            is_seen = !is_stopped || !next->is_pause;
            piece.on_timer &= !is_stopped;
        }
        if (is_seen)
            CLG_MODEL_APPEND(model, host_samples, piece);
        sample.at_ns = piece.end_ns;
    }
}

void clg_read_host_samples(ClgReader *reader)
{
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(free_track);
    for (guint i = 0; i < reader->sources->len; i++) {
        g_autoptr(GHashTable) definitions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        Reading reading = {reader->sources->pdata[i], definitions, tracks};
        clg_spool_scan_visit_samples(reading.source->scan,
                                     CLG_KIND(TEXT) | CLG_KIND(MODULE) | CLG_KIND(SITE) |
                                         CLG_KIND(HOST_SAMPLE) | CLG_KIND(OBSTACLE),
                                     read_record, &reading);
    }
    for (guint thread = 0; thread < tracks->len; thread++) {
        const GArray *samples = ((const Track *)tracks->pdata[thread])->samples;
        ClgIndex stop = 0;
        for (guint i = 0; i < samples->len; i++)
            append_sample(reader->model, g_array_index(samples, ClgHostSample, i), &stop);
    }
}
