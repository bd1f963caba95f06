#include "libtrace/ingest/spool-reader.h"

#include "libtrace/ingest/reader-private.h"
#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/blame.h"
#include "libtrace/model/error.h"

#include <string.h>

/* Time for the processes to write down all that they have done by the moment that is read. */
enum { SETTLING_US = 50000 };

static void free_source(gpointer data)
{
    ClgSource *source = data;
    clg_spool_scan_free(source->scan);
    g_hash_table_unref(source->threads);
    g_hash_table_unref(source->implied);
    g_free(source->definitions);
    g_free(source);
}

static void init_reader(ClgReader *reader, const char *folder, const ClgProgress *progress)
{
    ClgModel *model = clg_model_new();
    *reader = (ClgReader){
        .model = model,
        .origin_ns = INT64_MAX,
        .progress.sink = progress,
        .sources = g_ptr_array_new_with_free_func(free_source),
        .symbols = clg_symbols_new(model, folder),
        .texts = g_ptr_array_new_with_free_func(g_free),
        .modules = g_ptr_array_new(),
        .sites = g_array_new(FALSE, FALSE, sizeof(ClgSourceSite)),
        .details = g_array_new(FALSE, FALSE, sizeof(ClgDetail)),
        .codes = g_array_new(FALSE, FALSE, sizeof(ClgKernelCodeRecord)),
        .kernels = g_array_new(FALSE, FALSE, sizeof(ClgSourceKernel)),
        .timer_resolutions = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .model_kernels = clg_sharing_new(),
        .model_sites = clg_sharing_new(),
    };
}

static void clear_reader(ClgReader *reader)
{
    g_ptr_array_unref(reader->sources);
    g_clear_pointer(&reader->stretches, g_array_unref);
    clg_symbols_free(reader->symbols);
    g_ptr_array_unref(reader->texts);
    g_ptr_array_unref(reader->modules);
    g_array_unref(reader->sites);
    g_array_unref(reader->details);
    g_array_unref(reader->kernels);
    g_array_unref(reader->codes);
    clg_sharing_free(reader->model_kernels);
    g_array_unref(reader->timer_resolutions);
    clg_sharing_free(reader->model_sites);
    g_free(reader->covered_ns);
    g_free(reader->not_sampled);
    clg_model_unref(reader->model);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgReader, clear_reader)

static void lower_origin(const ClgRecordHead *record, void *data)
{
    ClgReader *reader = data;
    int64_t begin_ns = ((const ClgLifetimeRecord *)record)->begin_ns;
    if (begin_ns > 0)
        reader->origin_ns = MIN(reader->origin_ns, begin_ns);
}

static int compare_sources(const void *first, const void *second)
{
    const ClgSpoolScan *a = (*(ClgSource *const *)first)->scan;
    const ClgSpoolScan *b = (*(ClgSource *const *)second)->scan;
    if (a->header.begin_ns != b->header.begin_ns)
        return a->header.begin_ns < b->header.begin_ns ? -1 : 1;
    return strcmp(a->path, b->path);
}

static bool find_sources(ClgReader *reader, const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (listing == NULL || !clg_spool_check_version(folder, error))
        return false;
    for (const char *name; (name = g_dir_read_name(listing)) != NULL;) {
        if (!g_str_has_suffix(name, CLG_SPOOL_SUFFIX))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GError *problem = NULL;
        ClgSpoolScan *scan = clg_spool_scan_new(path, &problem);
        if (problem != NULL) {
            g_propagate_error(error, problem);
            return false;
        }
        if (scan == NULL)
            continue;
        ClgSource *source = g_new(ClgSource, 1);
        *source = (ClgSource){reader, scan, .threads = g_hash_table_new(NULL, NULL),
                              .implied = g_hash_table_new(NULL, NULL), .thread = CLG_NONE};
        g_ptr_array_add(reader->sources, source);
    }
    g_ptr_array_sort(reader->sources, compare_sources);
    return true;
}

static ClgSpoolScan *scan_at(const ClgReader *reader, guint index)
{
    return ((ClgSource *)reader->sources->pdata[index])->scan;
}

/* A job on another host has another clock, or may have ended long ago. */
static bool can_read_until_now(const ClgReader *reader, const char *folder)
{
    g_autofree char *other_host = clg_spool_other_host(folder);
    g_autofree char *boot_id = NULL;
    return other_host == NULL && reader->sources->len > 0 &&
           g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL) &&
           g_str_has_prefix(boot_id, scan_at(reader, 0)->header.boot_id);
}

/* What is kept is counted back from the last call, so that a hang does not push out its cause. */
static void choose_stretches(ClgReader *reader, const char *folder, int64_t now_ns, ClgTime last_ns)
{
    int64_t kept_ns = 0;
    reader->stretches = clg_stretches_read(folder, &kept_ns);
    last_ns = last_ns == 0 || (kept_ns != 0 && kept_ns < last_ns) ? kept_ns : last_ns;
    clg_stretches_clip(reader->stretches,
                       (ClgSpan){0, can_read_until_now(reader, folder) ? now_ns : CLG_NEVER});
    if (reader->stretches->len == 0)
        return;
    ClgSpan span = clg_stretches_extent(reader->stretches);
    for (guint i = 0; last_ns != 0 && i < reader->sources->len; i++) {
        int64_t last_call_ns = clg_spool_scan_last_call(scan_at(reader, i), span.end_ns);
        span.begin_ns = MAX(span.begin_ns, last_call_ns - last_ns);
    }
    for (guint i = 0; i < reader->sources->len; i++) {
        ClgSpoolScan *scan = scan_at(reader, i);
        clg_spool_scan_keep(scan, span, kept_ns != 0 && !scan->had_ended);
        span.begin_ns = MAX(span.begin_ns, scan->header.dropped_until_ns);
    }
    clg_stretches_clip(reader->stretches, span);
}

static void count_bytes(uint32_t count, void *data)
{
    ClgReader *reader = data;
    reader->progress.done =
        MIN(reader->progress.until, reader->progress.done + count * reader->progress.per_byte);
    reader->progress.is_cancelled |=
        !clg_progress_update(reader->progress.sink, "Reading the spool", reader->progress.done);
}

void clg_reader_begin_step(ClgReader *reader, double until)
{
    reader->progress.done = reader->progress.until;
    reader->progress.until = until;
    reader->progress.per_byte =
        (until - reader->progress.done) / (double)MAX(1, reader->progress.n_bytes);
    count_bytes(0, reader);
}

/* A process that made no call in the stretches is left out, unless they hold all of its life or it
 * still runs. */
static void index_sources(ClgReader *reader)
{
    if (reader->stretches->len == 0)
        g_ptr_array_set_size(reader->sources, 0);
    for (guint i = 0; i < reader->sources->len; i++)
        reader->progress.n_bytes += scan_at(reader, i)->n_bytes;
    clg_reader_begin_step(reader, 0.12);
    uint32_t n_slots = 0;
    for (guint i = 0; i < reader->sources->len; i++) {
        ClgSpoolScan *scan = scan_at(reader, i);
        ClgSpan extent = clg_stretches_extent(reader->stretches);
        scan->on_bytes = count_bytes;
        scan->on_bytes_data = reader;
        clg_spool_scan_index(scan, reader->stretches, CLG_MAX_CALLS - n_slots);
        n_slots += scan->calls.size;
        bool is_cut = scan->header.begin_ns < extent.begin_ns || reader->stretches->len > 1;
        if (scan->header.begin_ns >= extent.end_ns ||
            (scan->calls.size == 0 && is_cut && (scan->had_ended || scan->header.end_ns != 0))) {
            g_ptr_array_remove_index(reader->sources, i--);
            continue;
        }
        reader->is_partial |= is_cut;
        reader->origin_ns = MIN(reader->origin_ns, scan->header.begin_ns);
        clg_spool_scan_visit_samples(scan, CLG_KIND(LIFETIME), lower_origin, reader);
        reader->origin_ns = MAX(reader->origin_ns, extent.begin_ns);
        reader->cutoff_ns = MIN(extent.end_ns - reader->origin_ns, CLG_MAX_TIME);
    }
}

static bool go_on(ClgReader *reader, double until, GError **error)
{
    clg_reader_begin_step(reader, until);
    if (reader->progress.is_cancelled)
        g_set_error(error, CLG_ERROR, CLG_ERROR_CANCELLED, "cancelled");
    return !reader->progress.is_cancelled;
}

static ClgModel *read_until(const char *folder, int64_t now_ns, ClgTime last_ns,
                            const ClgProgress *progress, GError **error)
{
    g_auto(ClgReader) reader;
    init_reader(&reader, folder, progress);
    if (!find_sources(&reader, folder, error))
        return NULL;
    choose_stretches(&reader, folder, now_ns, last_ns);
    index_sources(&reader);
    if (!go_on(&reader, 0.22, error))
        return NULL;
    for (guint i = 0; i < reader.sources->len; i++) {
        clg_read_process(reader.sources->pdata[i]);
        clg_read_definitions(reader.sources->pdata[i]);
        clg_read_details(reader.sources->pdata[i]);
    }
    if (!go_on(&reader, 0.25, error))
        return NULL;
    clg_read_calls(&reader);
    if (!go_on(&reader, 0.9, error))
        return NULL;
    clg_mark_edges(&reader);
    clg_settle_commands(&reader);
    clg_cut_off(&reader);
    if (!go_on(&reader, 1, error))
        return NULL;
    clg_read_stops(&reader);
    clg_read_ranges(&reader);
    clg_read_host_samples(&reader);
    clg_choose_blame(reader.model);
    return g_steal_pointer(&reader.model);
}

ClgModel *clg_spool_read(const char *folder, const ClgProgress *progress, GError **error)
{
    return read_until(folder, CLG_NEVER, 0, progress, error);
}

ClgModel *clg_spool_read_live(const char *folder, ClgTime last_ns, const ClgProgress *progress,
                              GError **error)
{
    int64_t now_ns = clg_now_ns();
    g_usleep(SETTLING_US);
    return read_until(folder, now_ns, last_ns, progress, error);
}
