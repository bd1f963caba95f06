/* The ranges and marks of NVTX. */
#include "libtrace/ingest/reader-private.h"

#include <string.h>

typedef struct {
    ClgSource *source;
    ClgSpan life; /* of the record that comes next, on the host's clock */
} Reading;

/* A range that outlasts a pause has a part in each stretch. */
static void add_parts(ClgSource *source, ClgNamedRange range, ClgSpan life)
{
    const ClgReader *reader = source->reader;
    const ClgProcess *process = &reader->model->processes[source->process];
    for (guint i = clg_stretches_find(reader->stretches, life.begin_ns);
         i < reader->stretches->len && clg_stretch_at(reader->stretches, i).begin_ns <= life.end_ns;
         i++) {
        ClgSpan stretch = clg_stretch_at(reader->stretches, i);
        if (stretch.begin_ns - reader->origin_ns > process->end_ns)
            return;
        ClgSpan part = clg_span_shift(clg_span_intersect(life, stretch), -reader->origin_ns);
        range.begin_ns = CLAMP(part.begin_ns, process->begin_ns, process->end_ns);
        range.end_ns = CLAMP(part.end_ns, range.begin_ns, process->end_ns);
        CLG_MODEL_APPEND(reader->model, ranges, range);
    }
}

static void read_range(const ClgRecordHead *head, void *data)
{
    Reading *reading = data;
    if (clg_record_kind(head) == CLG_RECORD_LIFE) {
        const ClgLifeRecord *life = (const ClgLifeRecord *)head;
        reading->life = (ClgSpan){life->born_ns, life->died_ns};
        return;
    }
    ClgModel *model = reading->source->reader->model;
    const ClgRangeRecord *record = (const ClgRangeRecord *)head;
    const char *texts = (const char *)head + offsetof(ClgRangeRecord, texts);
    size_t size = clg_record_size(head) - offsetof(ClgRangeRecord, texts);
    size_t name_at = strnlen(texts, size) + 1;
    ClgSpan life = reading->life;
    if (name_at >= size || memchr(texts + name_at, 0, size - name_at) == NULL ||
        record->kind > CLG_RANGE_MARK || life.begin_ns <= 0 || life.end_ns < life.begin_ns)
        return;
    if (record->kind == CLG_RANGE_MARK)
        life.end_ns = life.begin_ns;
    ClgNamedRange range = {
        .thread = clg_source_thread(reading->source, head->id, NULL),
        .depth = MIN(record->depth, INT32_MAX),
        .kind = record->kind,
        .name = clg_model_intern(model, texts + name_at),
        .domain = clg_model_intern(model, texts[0] != '\0' ? texts : NULL),
    };
    add_parts(reading->source, range, life);
}

static int compare_ranges(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const ClgNamedRange *a = first;
    const ClgNamedRange *b = second;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

void clg_read_ranges(ClgReader *reader)
{
    ClgModel *model = reader->model;
    for (guint i = 0; i < reader->sources->len; i++) {
        Reading reading = {.source = reader->sources->pdata[i]};
        ClgSpoolScan *scan = reading.source->scan;
        clg_spool_scan_visit(scan, CLG_KIND(LIFE) | CLG_KIND(RANGE), read_range, &reading);
        if (scan->header.ranges_dropped_until_ns > reader->origin_ns)
            clg_source_note(reading.source, "ranges",
                            "Some NVTX ranges are missing from a long time in which the program "
                            "made no OpenCL call.");
    }
    /* The sort is stable, so a range stays ahead of those inside it. */
    g_qsort_with_data(model->ranges, (int)model->n_ranges, sizeof *model->ranges, compare_ranges,
                      NULL);
}
