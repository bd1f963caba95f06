#include "libtrace/ingest/spool-scan.h"

#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/job/stretches.h"
#include "libtrace/model/error.h"
#include "libtrace/model/tasks.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    off_t offset;
    uint32_t size;
    ClgSpan needed;                    /* all of time while its stamp is being written */
    char *copy;                        /* or NULL */
    uint32_t ends[CLG_N_RECORD_KINDS]; /* of the last record of each kind, once it is indexed */
} Chunk;

typedef struct {
    const GArray *stretches; /* or NULL for all time */
    uint32_t kinds;
    ClgRecordVisitor visit;
    void *data;
} Visit;

static const uint32_t smallest_sizes[CLG_N_RECORD_KINDS] = {
    [CLG_RECORD_THREAD] = sizeof(ClgThreadRecord),
    [CLG_RECORD_MODULE] = sizeof(ClgModuleRecord),
    [CLG_RECORD_SITE] = sizeof(ClgSiteRecord),
    [CLG_RECORD_DEVICE] = sizeof(ClgDeviceRecord),
    [CLG_RECORD_OFFERED_DEVICE] = sizeof(ClgDeviceRecord),
    [CLG_RECORD_BUILD] = sizeof(ClgBuildRecord),
    [CLG_RECORD_KERNEL_CODE] = sizeof(ClgKernelCodeRecord),
    [CLG_RECORD_QUEUE] = sizeof(ClgQueueRecord),
    [CLG_RECORD_MEMORY] = sizeof(ClgMemoryRecord),
    [CLG_RECORD_KERNEL] = sizeof(ClgKernelRecord),
    [CLG_RECORD_DETAIL] = sizeof(ClgDetailRecord),
    [CLG_RECORD_CALL] = sizeof(ClgCallRecord),
    [CLG_RECORD_TRANSFER] = sizeof(ClgTransferRecord),
    [CLG_RECORD_CONTENT] = sizeof(ClgContentRecord),
    [CLG_RECORD_TIMES] = sizeof(ClgTimesRecord),
    [CLG_RECORD_OUTCOME] = sizeof(ClgOutcomeRecord),
    [CLG_RECORD_CPU_SAMPLE] = sizeof(ClgCpuSampleRecord),
    [CLG_RECORD_RANGE] = sizeof(ClgRangeRecord),
    [CLG_RECORD_HOST_SAMPLE] = sizeof(ClgHostSampleRecord),
    [CLG_RECORD_STOP] = sizeof(ClgStopRecord),
    [CLG_RECORD_STAMP] = sizeof(ClgStampRecord),
    [CLG_RECORD_LIFE] = sizeof(ClgLifeRecord),
    [CLG_RECORD_LIFETIME] = sizeof(ClgLifetimeRecord),
};

/* A call that began outside the stretches is kept only if it outlasts them, as in a hang. Some are
 * recorded just after a pause has begun, and what they use may not be kept. */
static inline bool is_kept(const GArray *stretches, const ClgRecordHead *record)
{
    if (stretches != NULL && clg_record_kind(record) == CLG_RECORD_LIFE) {
        const ClgLifeRecord *life = (const ClgLifeRecord *)record;
        return clg_stretches_meet(stretches, (ClgSpan){life->born_ns, life->died_ns});
    }
    if (stretches == NULL || clg_record_kind(record) != CLG_RECORD_CALL)
        return true;
    const ClgCallRecord *call = (const ClgCallRecord *)record;
    ClgSpan extent = clg_stretches_extent(stretches);
    if (call->begin_ns <= 0 || call->begin_ns >= extent.end_ns)
        return false;
    return call->end_ns == 0 || call->end_ns > extent.end_ns ||
           (stretches->len == 1
                ? call->begin_ns >= extent.begin_ns
                : clg_stretches_meet(stretches, (ClgSpan){call->begin_ns, call->begin_ns}));
}

/* Returns how many bytes held whole records. */
__attribute__((always_inline)) static inline size_t visit_run(const char *bytes, size_t size,
                                                              const Visit *visit)
{
    size_t at = 0;
    bool skips = false; /* the definition after a LIFE goes with it */
    while (size - at >= sizeof(ClgRecordHead)) {
        const ClgRecordHead *record = (const ClgRecordHead *)(bytes + at);
        uint32_t length = clg_record_size(record);
        uint32_t kind = clg_record_kind(record);
        if (length == 0 || length % 8 != 0 || length > size - at)
            break;
        bool is_sound = kind < CLG_N_RECORD_KINDS && length >= smallest_sizes[kind];
        if (skips)
            skips = false;
        else if (is_sound && kind == CLG_RECORD_LIFE && !is_kept(visit->stretches, record))
            skips = true;
        else if (is_sound && (visit->kinds >> kind & 1) && is_kept(visit->stretches, record))
            visit->visit(record, visit->data);
        at += length;
    }
    return at;
}

/* Visits the records in the first `wanted` bytes. */
__attribute__((always_inline)) static inline void
visit_chunk(int fd, const Chunk *chunk, uint32_t wanted, char *buffer, const Visit *visit)
{
    ssize_t size = chunk->copy != NULL ? wanted : pread(fd, buffer, wanted, chunk->offset);
    if (size > (ssize_t)sizeof(ClgChunkHeader))
        visit_run((chunk->copy != NULL ? chunk->copy : buffer) + sizeof(ClgChunkHeader),
                  (size_t)size - sizeof(ClgChunkHeader), visit);
}

static Chunk *chunk_at(const ClgSpoolScan *scan, guint index)
{
    return &g_array_index(scan->chunks, Chunk, index);
}

static void count_bytes(const ClgSpoolScan *scan, const Chunk *chunk)
{
    if (scan->on_bytes != NULL)
        scan->on_bytes(chunk->size, scan->on_bytes_data);
}

void clg_spool_scan_visit_some(const ClgSpoolScan *scan, guint first, guint past, uint32_t kinds,
                               ClgRecordVisitor visit, void *data)
{
    int fd = clg_open_regular(scan->path);
    g_autofree char *buffer = g_malloc(CLG_MAX_CHUNK_SIZE);
    /* Every chunk of calls names its thread, which alone is no reason to read it. */
    uint32_t wanted = kinds & ~CLG_KIND(THREAD);
    for (guint i = first; i < past; i++) {
        uint32_t end = 0;
        for (uint32_t left = wanted; left != 0; left &= left - 1)
            end = MAX(end, chunk_at(scan, i)->ends[__builtin_ctz(left)]);
        if (end == 0)
            continue;
        visit_chunk(fd, chunk_at(scan, i), end, buffer,
                    &(Visit){scan->stretches, kinds, visit, data});
        count_bytes(scan, chunk_at(scan, i));
    }
    close(fd);
}

void clg_spool_scan_visit(const ClgSpoolScan *scan, uint32_t kinds, ClgRecordVisitor visit,
                          void *data)
{
    clg_spool_scan_visit_some(scan, 0, scan->chunks->len, kinds, visit, data);
}

static int open_samples(const ClgSpoolScan *scan, const GArray *numbers, guint index)
{
    g_autofree char *path = clg_samples_path(scan->path, g_array_index(numbers, uint32_t, index));
    return clg_open_regular(path);
}

/* The last file of samples that had begun before the stretches, or the first. */
static guint find_first_samples(const ClgSpoolScan *scan, const GArray *numbers)
{
    guint index = MAX(numbers->len, 1) - 1;
    for (; index > 0; index--) {
        ClgStampRecord stamp;
        int fd = open_samples(scan, numbers, index);
        bool is_early = read(fd, &stamp, sizeof stamp) == sizeof stamp &&
                        stamp.begin_ns <= clg_stretches_extent(scan->stretches).begin_ns;
        close(fd);
        if (is_early)
            break;
    }
    return index;
}

static void visit_file_and_close(int fd, const Visit *visit)
{
    g_autofree char *buffer = g_malloc(CLG_SPOOL_GRANULE);
    for (size_t offset = 0, used = 1; used > 0; offset += used) {
        ssize_t size = pread(fd, buffer, CLG_SPOOL_GRANULE, (off_t)offset);
        used = size > 0 ? visit_run(buffer, (size_t)size, visit) : 0;
    }
    close(fd);
}

void clg_spool_scan_visit_samples(ClgSpoolScan *scan, uint32_t kinds, ClgRecordVisitor visit,
                                  void *data)
{
    if (scan->sample_files == NULL)
        scan->sample_files = clg_samples_list(scan->path);
    const GArray *numbers = scan->sample_files;
    const Visit visiting = {NULL, kinds, visit, data};
    for (guint i = find_first_samples(scan, numbers); i < numbers->len; i++)
        visit_file_and_close(open_samples(scan, numbers, i), &visiting);
    g_autofree char *ending = clg_ending_path(scan->path);
    visit_file_and_close(clg_open_regular(ending), &visiting);
}

static void note_call(const ClgRecordHead *record, void *data)
{
    ClgSpan *search = data;
    int64_t begin_ns = ((const ClgCallRecord *)record)->begin_ns;
    if (begin_ns < search->end_ns)
        search->begin_ns = MAX(search->begin_ns, begin_ns);
}

/* It lies in a chunk that was open at that time, or in one of the last to be closed. */
int64_t clg_spool_scan_last_call(ClgSpoolScan *scan, int64_t before_ns)
{
    int fd = clg_open_regular(scan->path);
    g_autofree char *buffer = g_malloc(CLG_MAX_CHUNK_SIZE);
    ClgSpan search = {0, before_ns};
    for (guint i = scan->chunks->len; i-- > 0;) {
        const Chunk *chunk = chunk_at(scan, i);
        if (chunk->needed.begin_ns < before_ns && chunk->needed.end_ns > search.begin_ns)
            visit_chunk(fd, chunk, chunk->size, buffer,
                        &(Visit){NULL, CLG_KIND(CALL), note_call, &search});
    }
    close(fd);
    return search.begin_ns;
}

static bool copy_chunk(int fd, Chunk *chunk)
{
    ClgChunk now;
    chunk->copy = g_malloc(chunk->size);
    return pread(fd, chunk->copy, chunk->size, chunk->offset) == chunk->size &&
           pread(fd, &now, sizeof now, chunk->offset) == sizeof now &&
           now.stamp.begin_ns == chunk->needed.begin_ns;
}

void clg_spool_scan_keep(ClgSpoolScan *scan, ClgSpan span, bool copies)
{
    int fd = clg_open_regular(scan->path);
    guint kept = 0;
    for (guint i = 0; i < scan->chunks->len; i++) {
        Chunk chunk = *chunk_at(scan, i);
        if (chunk.needed.end_ns >= span.begin_ns && (!copies || copy_chunk(fd, &chunk))) {
            *chunk_at(scan, kept++) = chunk;
            scan->n_bytes += chunk.size;
        } else {
            g_free(chunk.copy);
        }
    }
    g_array_set_size(scan->chunks, kept);
    int64_t dropped_ns = 0;
    if (pread(fd, &dropped_ns, sizeof dropped_ns, offsetof(ClgSpoolHeader, dropped_until_ns)) > 0)
        scan->header.dropped_until_ns = dropped_ns;
    close(fd);
}

/* Records in a row whose ids lie on one page of a map. */
typedef struct {
    ClgSpoolId id;
    uint32_t count;
} IdRun;

typedef struct {
    IdRun *runs;
    uint32_t n_runs;
} Ids;

/* What one core finds in its share of the chunks. */
typedef struct {
    Ids calls;
    Ids definitions;
    uint32_t n_times;
    Chunk *chunk;
    const char *bytes; /* of the chunk */
} Survey;

typedef struct {
    const ClgSpoolScan *scan;
    Survey of_share[CLG_MOST_SHARES];
} Indexing;

static inline void note_id(Ids *ids, ClgSpoolId id)
{
    if (ids->n_runs > 0 &&
        ids->runs[ids->n_runs - 1].id / CLG_ID_PAGE_SIZE == id / CLG_ID_PAGE_SIZE)
        ids->runs[ids->n_runs - 1].count++;
    else
        CLG_MODEL_APPEND(ids, runs, (IdRun){id, 1});
}

static void survey_record(const ClgRecordHead *record, void *data)
{
    static const uint32_t definitions = CLG_KIND(TEXT) | CLG_KIND(MODULE) | CLG_KIND(SITE) |
                                        CLG_KIND(DEVICE) | CLG_KIND(CONTEXT) | CLG_KIND(QUEUE) |
                                        CLG_KIND(MEMORY) | CLG_KIND(KERNEL) | CLG_KIND(DETAIL) |
                                        CLG_KIND(BUILD) | CLG_KIND(KERNEL_CODE);
    Survey *survey = data;
    uint32_t kind = 1U << clg_record_kind(record);
    survey->chunk->ends[clg_record_kind(record)] =
        (uint32_t)((const char *)record - survey->bytes) + clg_record_size(record);
    survey->n_times += kind == CLG_KIND(TIMES);
    if (kind & definitions)
        note_id(&survey->definitions, record->id);
    else if (kind == CLG_KIND(CALL))
        note_id(&survey->calls, record->id);
}

static void survey_chunks(ClgShare share)
{
    Indexing *indexing = share.data;
    const ClgSpoolScan *scan = indexing->scan;
    int fd = clg_open_regular(scan->path);
    g_autofree char *buffer = g_malloc(CLG_MAX_CHUNK_SIZE);
    Survey survey = {0};
    for (guint i = share.first; i < share.past; i++) {
        survey.chunk = chunk_at(scan, i);
        survey.bytes = survey.chunk->copy != NULL ? survey.chunk->copy : buffer;
        visit_chunk(fd, survey.chunk, survey.chunk->size, buffer,
                    &(Visit){scan->stretches, ~CLG_KIND(UNFINISHED), survey_record, &survey});
    }
    close(fd);
    indexing->of_share[share.number] = survey;
}

/* Frees the ids, and returns how many records found no room. */
static uint64_t add_ids(ClgIdMap *map, Ids ids, uint32_t limit)
{
    uint64_t n_left_out = 0;
    for (uint32_t i = 0; i < ids.n_runs; i++)
        n_left_out += clg_id_map_add(map, ids.runs[i].id, limit) ? 0 : ids.runs[i].count;
    g_free(ids.runs);
    return n_left_out;
}

void clg_spool_scan_index(ClgSpoolScan *scan, const GArray *stretches, uint32_t most_calls)
{
    scan->stretches = stretches;
    Indexing indexing = {.scan = scan};
    clg_work_in_shares_of(scan->chunks->len, CLG_FEWEST_CHUNKS_IN_SHARE, survey_chunks, &indexing);
    for (const Survey *survey = indexing.of_share; survey < indexing.of_share + CLG_MOST_SHARES;
         survey++) {
        scan->n_times += survey->n_times;
        add_ids(&scan->definitions, survey->definitions, INT32_MAX);
        uint64_t n_lost = add_ids(&scan->calls, survey->calls, most_calls);
        if (n_lost > 0 && scan->header.lost_calls == 0)
            g_strlcpy(scan->header.stop_reason, CLG_TOO_MANY_CALLS,
                      sizeof scan->header.stop_reason);
        scan->header.lost_calls += n_lost;
    }
    for (guint i = 0; i < scan->chunks->len; i++)
        count_bytes(scan, chunk_at(scan, i));
}

static int compare_chunks(const void *first, const void *second)
{
    int64_t a = ((const Chunk *)first)->needed.begin_ns;
    int64_t b = ((const Chunk *)second)->needed.begin_ns;
    return (a > b) - (a < b);
}

/* A chunk whose header was never written is all zeros, and is passed a granule at a time. */
static void list_chunks(ClgSpoolScan *scan, int fd)
{
    ClgChunk start;
    for (off_t offset = CLG_SPOOL_GRANULE;
         pread(fd, &start, sizeof start, offset) == sizeof start;) {
        uint32_t size = start.header.size;
        if (start.header.magic != CLG_CHUNK_MAGIC || size == 0 || size % CLG_SPOOL_GRANULE != 0 ||
            size > CLG_MAX_CHUNK_SIZE) {
            off_t data = lseek(fd, offset + CLG_SPOOL_GRANULE, SEEK_DATA);
            if (data < 0)
                break;
            offset = data - data % CLG_SPOOL_GRANULE;
            continue;
        }
        Chunk chunk = {offset, size, .needed = {0, CLG_NEVER}};
        if (clg_record_kind(&start.stamp.head) == CLG_RECORD_STAMP)
            chunk.needed = (ClgSpan){start.stamp.begin_ns, start.stamp.needed_until_ns};
        g_array_append_val(scan->chunks, chunk);
        offset += size;
    }
    g_array_sort(scan->chunks, compare_chunks);
}

static bool read_header(ClgSpoolScan *scan, int fd, GError **error)
{
    ClgSpoolHeader *header = &scan->header;
    if (pread(fd, header, sizeof *header, 0) != sizeof *header || header->magic == 0)
        return false;
    if (header->magic != CLG_SPOOL_MAGIC || header->version != CLG_SPOOL_VERSION ||
        header->begin_ns <= 0 || header->begin_ns > CLG_MAX_UPTIME) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED, "%s is damaged", scan->path);
        return false;
    }
    header->host[sizeof header->host - 1] = '\0';
    header->boot_id[sizeof header->boot_id - 1] = '\0';
    header->stop_reason[sizeof header->stop_reason - 1] = '\0';
    header->command_line_size = MIN(header->command_line_size, sizeof header->command_line - 1);
    header->command_line[header->command_line_size] = '\0';
    return true;
}

ClgSpoolScan *clg_spool_scan_new(const char *path, GError **error)
{
    int fd = clg_open_regular(path);
    if (fd < 0) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    ClgSpoolScan *scan = g_new0(ClgSpoolScan, 1);
    scan->path = g_strdup(path);
    scan->had_ended = clg_process_liveness(path) == CLG_ENDED;
    scan->chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    scan->calls.pages = g_hash_table_new(NULL, NULL);
    scan->definitions.pages = g_hash_table_new(NULL, NULL);
    if (read_header(scan, fd, error))
        list_chunks(scan, fd);
    else
        g_clear_pointer(&scan, clg_spool_scan_free);
    close(fd);
    return scan;
}

void clg_spool_scan_free(ClgSpoolScan *scan)
{
    for (guint i = 0; i < scan->chunks->len; i++)
        g_free(chunk_at(scan, i)->copy);
    g_array_unref(scan->chunks);
    g_clear_pointer(&scan->sample_files, g_array_unref);
    g_hash_table_unref(scan->calls.pages);
    g_hash_table_unref(scan->definitions.pages);
    g_free(scan->path);
    g_free(scan);
}
