/* Pairs the calls of NVTX into ranges. */
#include "libtrace/ingest/reader-private.h"

#include <string.h>

/* A program that pushes and never pops would make each pop a long search. */
enum { DEEPEST_SEARCH = 256 };

typedef struct {
    ClgNamedRange range; /* as far as one call tells: it ends with its stretch */
    ClgNvtxAction action;
    uint64_t key;
} Event;

typedef struct {
    ClgSource *source;
    GArray *events;
} Reading;

static void read_event(const ClgRecordHead *head, void *data)
{
    Reading *reading = data;
    ClgModel *model = reading->source->reader->model;
    const ClgRangeRecord *record = (const ClgRangeRecord *)head;
    const char *texts = (const char *)head + offsetof(ClgRangeRecord, texts);
    size_t size = clg_record_size(head) - offsetof(ClgRangeRecord, texts);
    size_t name_at = strnlen(texts, size) + 1;
    if (name_at >= size || memchr(texts + name_at, 0, size - name_at) == NULL)
        return;
    const ClgProcess *process = &model->processes[reading->source->process];
    const ClgReader *reader = reading->source->reader;
    if (!clg_stretches_meet(reader->stretches, (ClgSpan){record->at_ns, record->at_ns}))
        return;
    ClgTime at_ns = clg_reader_time(reader, record->at_ns);
    guint stretch = clg_stretches_find(reader->stretches, record->at_ns);
    ClgTime end_ns = clg_stretch_at(reader->stretches, stretch).end_ns - reader->origin_ns;
    Event event = {
        {.begin_ns = CLAMP(at_ns, process->begin_ns, process->end_ns),
         .end_ns = CLAMP(end_ns, process->begin_ns, process->end_ns),
         .name = clg_model_intern(model, texts + name_at),
         .domain = clg_model_intern(model, texts[0] != '\0' ? texts : NULL)},
        record->action,
        record->key,
    };
    event.range.thread = clg_source_thread(reading->source, head->id, NULL);
    g_array_append_val(reading->events, event);
}

static int compare_events(const void *first, const void *second)
{
    ClgTime a = ((const Event *)first)->range.begin_ns;
    ClgTime b = ((const Event *)second)->range.begin_ns;
    return (a > b) - (a < b);
}

static void pop(ClgModel *model, GArray *pushed, const Event *event)
{
    for (guint i = pushed->len; i-- > 0 && pushed->len - i <= DEEPEST_SEARCH;) {
        ClgNamedRange *range = &model->ranges[g_array_index(pushed, ClgIndex, i)];
        if (range->domain == event->range.domain) {
            range->end_ns = event->range.begin_ns;
            g_array_remove_index(pushed, i);
            return;
        }
    }
}

static ClgIndex add_range(ClgModel *model, const Event *event, ClgRangeKind kind, uint32_t depth)
{
    ClgNamedRange range = event->range;
    range.kind = kind;
    range.depth = depth;
    if (kind == CLG_RANGE_MARK)
        range.end_ns = range.begin_ns;
    return CLG_MODEL_APPEND(model, ranges, range);
}

static void pair_events(ClgModel *model, GArray *events)
{
    g_array_sort(events, compare_events);
    g_autoptr(GHashTable) started = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) stacks =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < events->len; i++) {
        Event *event = &g_array_index(events, Event, i);
        /* A pause closes all ranges. */
        if (i > 0 && event->range.end_ns != event[-1].range.end_ns) {
            g_hash_table_remove_all(started);
            g_hash_table_remove_all(stacks);
        }
        gpointer thread = GUINT_TO_POINTER(event->range.thread);
        GArray *pushed = g_hash_table_lookup(stacks, thread);
        if (pushed == NULL)
            g_hash_table_insert(stacks, thread, pushed = g_array_new(0, 0, sizeof(ClgIndex)));
        gpointer found;
        if (event->action == CLG_NVTX_PUSH) {
            ClgIndex range = add_range(model, event, CLG_RANGE_PUSHED, pushed->len);
            g_array_append_val(pushed, range);
        } else if (event->action == CLG_NVTX_POP) {
            pop(model, pushed, event);
        } else if (event->action == CLG_NVTX_START) {
            ClgIndex range = add_range(model, event, CLG_RANGE_STARTED, pushed->len);
            g_hash_table_insert(started, &event->key, GUINT_TO_POINTER(range));
        } else if (event->action == CLG_NVTX_MARK) {
            add_range(model, event, CLG_RANGE_MARK, pushed->len);
        } else if (g_hash_table_steal_extended(started, &event->key, NULL, &found)) {
            model->ranges[GPOINTER_TO_UINT(found)].end_ns = event->range.begin_ns;
        }
    }
}

static int compare_threads(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    ClgIndex a = ((const ClgNamedRange *)first)->thread;
    ClgIndex b = ((const ClgNamedRange *)second)->thread;
    return (a > b) - (a < b);
}

void clg_read_ranges(ClgReader *reader)
{
    ClgModel *model = reader->model;
    for (guint i = 0; i < reader->sources->len; i++) {
        g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
        Reading reading = {reader->sources->pdata[i], events};
        clg_spool_scan_visit(reading.source->scan, CLG_KIND(RANGE), read_event, &reading);
        pair_events(model, events);
    }
    /* It is stable. */
    g_qsort_with_data(model->ranges, (int)model->n_ranges, sizeof *model->ranges, compare_threads,
                      NULL);
}
