/* The stretches in which a process stood still. The sampler brackets each one, and the calls of
 * the process, which it could make only while it ran, narrow the brackets. */
#include "libtrace/ingest/reader-private.h"

#include <stdlib.h>

typedef struct {
    ClgSpan possible;
    ClgSpan certain; /* within the other */
    bool refuted;
} Sighting;

typedef struct {
    ClgSource *source;
    GArray *sightings; /* in order; their certain parts do not meet */
} Watch;

static void read_sighting(const ClgRecordHead *head, void *data)
{
    Watch *watch = data;
    const ClgReader *reader = watch->source->reader;
    const ClgProcess *process = &reader->model->processes[watch->source->process];
    const ClgStopRecord *record = (const ClgStopRecord *)head;
    ClgSpan life = {process->begin_ns, process->end_ns};
    ClgSpan possible =
        clg_span_intersect(life, (ClgSpan){clg_reader_time(reader, record->ran_ns),
                                           clg_reader_time(reader, record->over_ns)});
    ClgSpan certain =
        clg_span_intersect(possible, (ClgSpan){clg_reader_time(reader, record->first_seen_ns),
                                               clg_reader_time(reader, record->last_seen_ns)});
    guint stretch = clg_reader_stretch(reader, certain.begin_ns);
    if (clg_span_length(certain) <= 0 || stretch == reader->stretches->len)
        return;
    ClgSpan recorded =
        clg_span_shift(clg_stretch_at(reader->stretches, stretch), -reader->origin_ns);
    Sighting sighting = {clg_span_intersect(possible, recorded),
                         clg_span_intersect(certain, recorded), false};
    if (clg_span_length(sighting.certain) > 0)
        g_array_append_val(watch->sightings, sighting);
}

static int compare_sightings(const void *first, const void *second)
{
    ClgTime a = ((const Sighting *)first)->certain.begin_ns;
    ClgTime b = ((const Sighting *)second)->certain.begin_ns;
    return (a > b) - (a < b);
}

/* A stop that took the sampler with it can be seen both before and after. */
static void join_sightings(GArray *array)
{
    g_array_sort(array, compare_sightings);
    Sighting *sightings = (Sighting *)(void *)array->data;
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        Sighting *last = kept > 0 ? &sightings[kept - 1] : NULL;
        if (last != NULL && sightings[i].certain.begin_ns <= last->certain.end_ns) {
            last->possible = clg_span_join(last->possible, sightings[i].possible);
            last->certain = clg_span_join(last->certain, sightings[i].certain);
        } else {
            sightings[kept++] = sightings[i];
        }
    }
    g_array_set_size(array, kept);
}

static void note_running(GArray *array, ClgTime at_ns)
{
    Sighting *sightings = (Sighting *)(void *)array->data;
    guint next = 0;
    for (guint past = array->len; next < past;) {
        guint middle = next + (past - next) / 2;
        if (sightings[middle].certain.begin_ns < at_ns)
            next = middle + 1;
        else
            past = middle;
    }
    if (next < array->len)
        sightings[next].possible.begin_ns = MAX(sightings[next].possible.begin_ns, at_ns);
    if (next > 0) {
        Sighting *last = &sightings[next - 1];
        last->refuted |= at_ns < last->certain.end_ns;
        last->possible.end_ns = MIN(last->possible.end_ns, at_ns);
    }
}

/* Sightings with no sign of running between them are one stop. */
static void append_stops(ClgModel *model, const Watch *watch)
{
    uint32_t first = model->n_stops;
    for (guint i = 0; i < watch->sightings->len; i++) {
        const Sighting *sighting = &g_array_index(watch->sightings, Sighting, i);
        ClgSpan span = sighting->possible;
        ClgStop *last = model->n_stops > first ? &model->stops[model->n_stops - 1] : NULL;
        if (sighting->refuted)
            continue;
        if (last != NULL && span.begin_ns < last->end_ns)
            last->end_ns = MAX(last->end_ns, span.end_ns);
        else
            CLG_MODEL_APPEND(model, stops,
                             (ClgStop){watch->source->process, span.begin_ns, span.end_ns, false});
    }
}

static int compare_stops(const void *first, const void *second)
{
    ClgTime a = ((const ClgStop *)first)->begin_ns;
    ClgTime b = ((const ClgStop *)second)->begin_ns;
    return (a > b) - (a < b);
}

/* They go among the process's stops from `first` on. */
static void add_pauses(const ClgReader *reader, ClgIndex process, uint32_t first)
{
    ClgModel *model = reader->model;
    ClgSpan life = {model->processes[process].begin_ns, model->processes[process].end_ns};
    for (guint i = 1; i < reader->stretches->len; i++) {
        ClgSpan span = clg_span_intersect(life, clg_reader_pause(reader, i));
        if (clg_span_length(span) > 0)
            CLG_MODEL_APPEND(model, stops, (ClgStop){process, span.begin_ns, span.end_ns, true});
    }
    if (model->n_stops > first)
        qsort(model->stops + first, model->n_stops - first, sizeof *model->stops, compare_stops);
}

void clg_read_stops(ClgReader *reader)
{
    ClgModel *model = reader->model;
    g_autofree Watch *watches = g_new0(Watch, model->n_processes);
    bool any = false;
    for (ClgIndex process = 0; process < model->n_processes; process++) {
        Watch *watch = &watches[process];
        *watch = (Watch){reader->sources->pdata[process], g_array_new(0, 0, sizeof(Sighting))};
        clg_spool_scan_visit_samples(watch->source->scan, CLG_KIND(STOP), read_sighting, watch);
        join_sightings(watch->sightings);
        any |= watch->sightings->len > 0;
    }
    for (ClgIndex call = 0; any && call < model->n_calls; call++) {
        ClgIndex process = model->threads[clg_call_site(model, call)->thread].process;
        note_running(watches[process].sightings, model->calls[call].begin_ns);
        note_running(watches[process].sightings, model->calls[call].end_ns);
    }
    for (ClgIndex process = 0; process < model->n_processes; process++) {
        uint32_t first = model->n_stops;
        append_stops(model, &watches[process]);
        add_pauses(reader, process, first);
        g_array_unref(watches[process].sightings);
    }
}
