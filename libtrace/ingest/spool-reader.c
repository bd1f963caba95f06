#include "libtrace/ingest/spool-reader.h"

#include "libtrace/ingest/clocks.h"
#include "libtrace/ingest/reader-private.h"
#include "libtrace/ingest/wrappers.h"
#include "libtrace/model/error.h"

#include <string.h>

static void free_source(gpointer data)
{
    ClgSource *source = data;
    clg_spool_scan_free(source->scan);
    g_hash_table_unref(source->threads);
    g_free(source->definitions);
    g_free(source);
}

static GHashTable *new_sharing_table(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

static void init_reader(ClgReader *reader)
{
    ClgModel *model = clg_model_new();
    *reader = (ClgReader){
        .model = model,
        .origin_ns = INT64_MAX,
        .sources = g_ptr_array_new_with_free_func(free_source),
        .symbols = clg_symbols_new(model),
        .texts = g_ptr_array_new_with_free_func(g_free),
        .modules = g_ptr_array_new(),
        .sites = g_array_new(FALSE, FALSE, sizeof(ClgSourceSite)),
        .details = g_array_new(FALSE, FALSE, sizeof(ClgDetail)),
        .kernels = g_array_new(FALSE, FALSE, sizeof(ClgSourceKernel)),
        .timer_resolutions = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .shapes = new_sharing_table(),
        .use_sets = new_sharing_table(),
        .model_kernels = new_sharing_table(),
        .variants = new_sharing_table(),
        .n_variants = new_sharing_table(),
        .model_sites = new_sharing_table(),
    };
}

static void clear_reader(ClgReader *reader)
{
    g_ptr_array_unref(reader->sources);
    clg_symbols_free(reader->symbols);
    g_ptr_array_unref(reader->texts);
    g_ptr_array_unref(reader->modules);
    g_array_unref(reader->sites);
    g_array_unref(reader->details);
    g_array_unref(reader->kernels);
    g_hash_table_unref(reader->model_kernels);
    g_array_unref(reader->timer_resolutions);
    g_hash_table_unref(reader->variants);
    g_hash_table_unref(reader->n_variants);
    g_hash_table_unref(reader->shapes);
    g_hash_table_unref(reader->use_sets);
    g_hash_table_unref(reader->model_sites);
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
    if (listing == NULL)
        return false;
    uint32_t n_calls = 0;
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
        *source =
            (ClgSource){reader, scan, .threads = g_hash_table_new(NULL, NULL), .thread = CLG_NONE};
        g_ptr_array_add(reader->sources, source);
        reader->origin_ns = MIN(reader->origin_ns, scan->header.begin_ns);
        clg_spool_scan_visit_samples(scan, CLG_KIND(LIFETIME), lower_origin, reader);
        ClgSpoolId kept = MIN(scan->last_call, CLG_MAX_CALLS - n_calls);
        if (kept < scan->last_call) {
            scan->header.lost_calls += scan->last_call - kept;
            g_strlcpy(scan->header.stop_reason, CLG_TOO_MANY_CALLS,
                      sizeof scan->header.stop_reason);
        }
        scan->last_call = kept;
        n_calls += kept;
    }
    g_ptr_array_sort(reader->sources, compare_sources);
    return true;
}

/* A command that a wait covered has finished, even if its times never came. So has one that was not
 * sampled, if its queue ran it before one that has times. */
static void settle_covered_commands(ClgReader *reader)
{
    ClgModel *model = reader->model;
    clg_find_covering_waits(model, (ClgCovers){.over_ns = reader->covered_ns});
    g_autofree ClgTime *last_timed_ns = g_new0(ClgTime, model->n_queues); /* its enqueue's begin */
    for (ClgIndex i = model->n_commands; i-- > 0;) {
        ClgCommand *command = &model->commands[i];
        const ClgCall *call = &model->calls[command->call];
        ClgIndex queue = clg_command_shape(model, i)->queue;
        if (command->state == CLG_STATE_COMPLETE && !model->queues[queue].out_of_order)
            last_timed_ns[queue] = MAX(last_timed_ns[queue], call->begin_ns);
        bool is_overtaken = reader->not_sampled[i] && call->end_ns != CLG_NO_TIME &&
                            call->end_ns <= last_timed_ns[queue];
        if (command->state == CLG_STATE_UNFINISHED &&
            (reader->covered_ns[i] != CLG_NOT_COVERED || is_overtaken))
            command->state = reader->not_sampled[i] ? CLG_STATE_NOT_SAMPLED : CLG_STATE_UNTIMED;
    }
}

static void settle_ends(ClgModel *model)
{
    for (ClgIndex index = 0; index < model->n_commands; index++) {
        const ClgQueue *queue = &model->queues[clg_command_shape(model, index)->queue];
        ClgProcess *process = &model->processes[queue->process];
        process->end_ns = MAX(process->end_ns, model->commands[index].end_ns);
    }
    for (ClgIndex process = 0; process < model->n_processes; process++)
        model->end_ns = MAX(model->end_ns, model->processes[process].end_ns);
}

static bool go_on(const ClgProgress *progress, double fraction, GError **error)
{
    if (clg_progress_update(progress, "Reading the spool", fraction))
        return true;
    g_set_error(error, CLG_ERROR, CLG_ERROR_CANCELLED, "cancelled");
    return false;
}

ClgModel *clg_spool_read(const char *folder, const ClgProgress *progress, GError **error)
{
    g_auto(ClgReader) reader;
    init_reader(&reader);
    if (!go_on(progress, 0, error) || !find_sources(&reader, folder, error))
        return NULL;
    for (guint i = 0; i < reader.sources->len; i++) {
        if (!go_on(progress, 0.15 + 0.1 * i / reader.sources->len, error))
            return NULL;
        clg_read_process(reader.sources->pdata[i]);
        clg_read_definitions(reader.sources->pdata[i]);
    }
    clg_read_calls(&reader);
    if (!go_on(progress, 0.75, error))
        return NULL;
    settle_covered_commands(&reader);
    clg_align_clocks(reader.model, reader.covered_ns,
                     (const uint32_t *)(void *)reader.timer_resolutions->data);
    settle_ends(reader.model);
    clg_read_stops(&reader);
    clg_pass_over_wrappers(reader.model);
    clg_read_ranges(&reader);
    clg_read_host_samples(&reader);
    return g_steal_pointer(&reader.model);
}
