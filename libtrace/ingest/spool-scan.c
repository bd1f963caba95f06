#include "libtrace/ingest/spool-scan.h"

#include "libtrace/model/error.h"
#include "libtrace/model/model.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A thread that is killed between taking an id and writing its record leaves a hole. */
enum { MAX_ID_HOLES = 16384 };

typedef struct {
    off_t offset;
    uint32_t size;
    uint32_t kinds;
} Chunk;

static const uint32_t smallest_sizes[CLG_N_RECORD_KINDS] = {
    [CLG_RECORD_THREAD] = sizeof(ClgThreadRecord),
    [CLG_RECORD_MODULE] = sizeof(ClgModuleRecord),
    [CLG_RECORD_SITE] = sizeof(ClgSiteRecord),
    [CLG_RECORD_DEVICE] = offsetof(ClgDeviceRecord, memory_bytes),
    [CLG_RECORD_QUEUE] = sizeof(ClgQueueRecord),
    [CLG_RECORD_MEMORY] = sizeof(ClgMemoryRecord),
    [CLG_RECORD_KERNEL] = sizeof(ClgKernelRecord),
    [CLG_RECORD_SHORT_DETAIL] = offsetof(ClgDetailRecord, preferred_multiple),
    [CLG_RECORD_DETAIL] = sizeof(ClgDetailRecord),
    [CLG_RECORD_CALL] = sizeof(ClgCallRecord),
    [CLG_RECORD_TRANSFER] = sizeof(ClgTransferRecord),
    [CLG_RECORD_CONTENT] = sizeof(ClgContentRecord),
    [CLG_RECORD_TIMES] = sizeof(ClgTimesRecord),
    [CLG_RECORD_OUTCOME] = sizeof(ClgOutcomeRecord),
    [CLG_RECORD_CPU_SAMPLE] = offsetof(ClgCpuSampleRecord, runnable_ns),
    [CLG_RECORD_RANGE] = sizeof(ClgRangeRecord),
    [CLG_RECORD_HOST_SAMPLE] = sizeof(ClgHostSampleRecord),
    [CLG_RECORD_STOP] = sizeof(ClgStopRecord),
    [CLG_RECORD_LIFETIME] = sizeof(ClgLifetimeRecord),
};

int clg_open_regular(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return -1;
    errno = EINVAL;
    return S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
}

char *clg_samples_path(const char *spool_path)
{
    int stem = (int)(strlen(spool_path) - strlen(CLG_SPOOL_SUFFIX));
    return g_strdup_printf("%.*s" CLG_SAMPLES_SUFFIX, stem, spool_path);
}

/* Returns how many bytes held whole records. */
static size_t visit_run(const char *bytes, size_t size, uint32_t kinds, ClgRecordVisitor visit,
                        void *data)
{
    size_t at = 0;
    while (size - at >= sizeof(ClgRecordHead)) {
        const ClgRecordHead *record = (const ClgRecordHead *)(bytes + at);
        uint32_t length = clg_record_size(record);
        uint32_t kind = clg_record_kind(record);
        if (length == 0 || length % 8 != 0 || length > size - at)
            break;
        if (kind < CLG_N_RECORD_KINDS && (kinds >> kind & 1) && length >= smallest_sizes[kind])
            visit(record, data);
        at += length;
    }
    return at;
}

static void visit_chunk(int fd, const Chunk *chunk, char *buffer, uint32_t kinds,
                        ClgRecordVisitor visit, void *data)
{
    ssize_t size = pread(fd, buffer, chunk->size - sizeof(ClgChunkHeader),
                         chunk->offset + (off_t)sizeof(ClgChunkHeader));
    if (size > 0)
        visit_run(buffer, (size_t)size, kinds, visit, data);
}

void clg_spool_scan_visit(const ClgSpoolScan *scan, uint32_t kinds, ClgRecordVisitor visit,
                          void *data)
{
    int fd = clg_open_regular(scan->path);
    if (fd < 0)
        return;
    g_autofree char *buffer = g_malloc(CLG_MAX_CHUNK_SIZE);
    /* Every chunk names its thread, which alone is no reason to read it. */
    uint32_t wanted = kinds & ~CLG_KIND(THREAD);
    for (guint i = 0; i < scan->chunks->len; i++) {
        const Chunk *chunk = &g_array_index(scan->chunks, Chunk, i);
        if (chunk->kinds & wanted)
            visit_chunk(fd, chunk, buffer, kinds, visit, data);
    }
    close(fd);
}

void clg_spool_scan_visit_samples(const ClgSpoolScan *scan, uint32_t kinds, ClgRecordVisitor visit,
                                  void *data)
{
    g_autofree char *path = clg_samples_path(scan->path);
    int fd = clg_open_regular(path);
    if (fd < 0)
        return;
    g_autofree char *buffer = g_malloc(CLG_SPOOL_GRANULE);
    for (off_t offset = 0;;) {
        ssize_t size = pread(fd, buffer, CLG_SPOOL_GRANULE, offset);
        size_t used = size > 0 ? visit_run(buffer, (size_t)size, kinds, visit, data) : 0;
        if (used == 0)
            break;
        offset += (off_t)used;
    }
    close(fd);
}

static void index_record(const ClgRecordHead *record, void *data)
{
    static const uint32_t definitions = CLG_KIND(TEXT) | CLG_KIND(MODULE) | CLG_KIND(SITE) |
                                        CLG_KIND(DEVICE) | CLG_KIND(CONTEXT) | CLG_KIND(QUEUE) |
                                        CLG_KIND(MEMORY) | CLG_KIND(KERNEL) | CLG_KIND(DETAIL) |
                                        CLG_KIND(SHORT_DETAIL);
    ClgSpoolScan *scan = data;
    uint32_t kind = 1U << clg_record_kind(record);
    g_array_index(scan->chunks, Chunk, scan->chunks->len - 1).kinds |= kind;
    scan->n_records += scan->n_records < INT32_MAX;
    if (kind == CLG_KIND(CALL))
        scan->last_call = MAX(scan->last_call, record->id);
    else if (kind & definitions)
        scan->last_definition = MAX(scan->last_definition, record->id);
}

/* A chunk whose header was never written is all zeros, and is passed a granule at a time. */
static void index_chunks(ClgSpoolScan *scan, int fd)
{
    g_autofree char *buffer = g_malloc(CLG_MAX_CHUNK_SIZE);
    ClgChunkHeader header;
    for (off_t offset = CLG_SPOOL_GRANULE;
         pread(fd, &header, sizeof header, offset) == sizeof header;) {
        if (header.magic != CLG_CHUNK_MAGIC || header.size == 0 ||
            header.size % CLG_SPOOL_GRANULE != 0 || header.size > CLG_MAX_CHUNK_SIZE) {
            off_t data = lseek(fd, offset + CLG_SPOOL_GRANULE, SEEK_DATA);
            if (data < 0)
                break;
            offset = data - data % CLG_SPOOL_GRANULE;
            continue;
        }
        Chunk chunk = {offset, header.size, 0};
        g_array_append_val(scan->chunks, chunk);
        visit_chunk(fd, &chunk, buffer, ~CLG_KIND(UNFINISHED), index_record, scan);
        offset += header.size;
    }
    scan->last_call = MIN(scan->last_call, scan->n_records + MAX_ID_HOLES);
    scan->last_definition = MIN(scan->last_definition, scan->n_records + MAX_ID_HOLES);
}

static bool read_header(ClgSpoolScan *scan, int fd, GError **error)
{
    ClgSpoolHeader *header = &scan->header;
    if (pread(fd, header, sizeof *header, 0) != sizeof *header || header->magic == 0)
        return false;
    if (header->magic != CLG_SPOOL_MAGIC || header->begin_ns <= 0 ||
        header->begin_ns > CLG_MAX_UPTIME) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED, "%s is damaged", scan->path);
        return false;
    }
    if (header->version != CLG_SPOOL_VERSION) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_NEWER_FORMAT,
                    "%s was written by another version of clgantt", scan->path);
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
    scan->had_ended = flock(fd, LOCK_SH | LOCK_NB) == 0;
    scan->chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    if (read_header(scan, fd, error))
        index_chunks(scan, fd);
    else
        g_clear_pointer(&scan, clg_spool_scan_free);
    close(fd);
    return scan;
}

void clg_spool_scan_free(ClgSpoolScan *scan)
{
    g_array_unref(scan->chunks);
    g_free(scan->path);
    g_free(scan);
}
