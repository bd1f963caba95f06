/* The things that calls refer to. Another thread's chunk may define a thing after its first use in
 * the file, so each kind is read in a pass after those that it needs. */
#include "libtrace/ingest/reader-private.h"

#include <string.h>

void clg_source_define(ClgSource *source, const ClgRecordHead *record, ClgIndex index)
{
    ClgIndex at = clg_id_map_find(&source->scan->definitions, record->id);
    if (record->id != 0 && at != CLG_NONE)
        source->definitions[at] = (ClgDefinition){index, (uint8_t)clg_record_kind(record)};
}

const char *clg_source_text(const ClgSource *source, ClgSpoolId id, const char *fallback)
{
    ClgIndex index = clg_source_find(source, id, CLG_RECORD_TEXT);
    if (index == CLG_NONE)
        return clg_model_intern(source->reader->model, fallback);
    return clg_model_intern(source->reader->model, source->reader->texts->pdata[index]);
}

/* Kept as bytes, since a path need not be UTF-8. */
static void read_text(ClgSource *source, const ClgTextRecord *record)
{
    GPtrArray *texts = source->reader->texts;
    clg_source_define(source, &record->head, texts->len);
    g_ptr_array_add(texts, g_strndup(record->text, CLG_RECORD_TAIL(record, char)));
}

static void read_module(ClgSource *source, const ClgModuleRecord *record)
{
    ClgReader *reader = source->reader;
    ClgIndex path = clg_source_find(source, record->path, CLG_RECORD_TEXT);
    if (path == CLG_NONE || record->build_id_size > sizeof record->build_id)
        return;
    clg_source_define(source, &record->head, reader->modules->len);
    g_ptr_array_add(reader->modules, clg_symbols_module(reader->symbols, reader->texts->pdata[path],
                                                        record->build_id, record->build_id_size));
}

static void read_device(ClgSource *source, const ClgDeviceRecord *record)
{
    ClgDevice device = {
        .process = source->process,
        .type = MIN(record->type, CLG_DEVICE_OTHER),
        .name = clg_source_text(source, record->name, ""),
        .platform = clg_source_text(source, record->platform, ""),
        .driver_version = clg_source_text(source, record->driver_version, ""),
        .compute_units = record->compute_units,
        .memory_bytes = MIN(record->memory_bytes, (uint64_t)CLG_MAX_TIME),
        .shares_host_memory = record->shares_host_memory != 0,
        .clock_error_ns = CLG_NO_TIME,
    };
    clg_source_define(source, &record->head,
                      CLG_MODEL_APPEND(source->reader->model, devices, device));
    g_array_append_vals(source->reader->timer_resolutions, &record->timer_resolution_ns, 1);
}

static void read_offered_device(ClgSource *source, const ClgDeviceRecord *record)
{
    ClgOfferedDevice device = {source->process, MIN(record->type, CLG_DEVICE_OTHER),
                               clg_source_text(source, record->name, ""),
                               clg_source_text(source, record->platform, ""),
                               record->compute_units};
    CLG_MODEL_APPEND(source->reader->model, offered_devices, device);
}

/* An object may outlive the program's hold on its context or its parent, which is then not read. */
static ClgIndex find_or_imply(ClgSource *source, ClgSpoolId id, ClgRecordKind kind, ClgIndex next)
{
    ClgIndex index = clg_source_find(source, id, kind);
    if (index != CLG_NONE || id == 0)
        return index;
    gpointer key = GUINT_TO_POINTER(id * 2 + (kind == CLG_RECORD_MEMORY));
    if (!g_hash_table_contains(source->implied, key))
        g_hash_table_insert(source->implied, key, GUINT_TO_POINTER(next));
    return GPOINTER_TO_UINT(g_hash_table_lookup(source->implied, key));
}

static ClgIndex find_context(ClgSource *source, ClgSpoolId id)
{
    ClgModel *model = source->reader->model;
    ClgIndex index = find_or_imply(source, id, CLG_RECORD_CONTEXT, model->n_contexts);
    if (index == model->n_contexts)
        CLG_MODEL_APPEND(model, contexts, (ClgContext){source->process});
    return index;
}

/* A queue that was ever out of order counts as that throughout, so that nothing relies on an order
 * that it did not keep. */
static void change_queue(ClgSource *source, ClgQueue *queue, const ClgQueueRecord *record)
{
    ClgModel *model = source->reader->model;
    queue->profiled_by_program |= record->profiled_by_program != 0;
    if (!queue->out_of_order && record->out_of_order != 0) {
        queue->out_of_order = true;
        ClgNote note = {
            source->process, clg_model_intern(model, "queue-order"),
            clg_model_intern(
                model,
                "The program changed a queue's order; it counts as out of order throughout.")};
        CLG_MODEL_APPEND(model, notes, note);
    }
}

static void read_queue(ClgSource *source, const ClgQueueRecord *record)
{
    ClgIndex known = clg_source_find(source, record->head.id, CLG_RECORD_QUEUE);
    if (known != CLG_NONE) {
        change_queue(source, &source->reader->model->queues[known], record);
        return;
    }
    ClgQueue queue = {
        .process = source->process,
        .device = clg_source_find(source, record->device, CLG_RECORD_DEVICE),
        .context = find_context(source, record->context),
        .out_of_order = record->out_of_order != 0,
        .profiled_by_program = record->profiled_by_program != 0,
    };
    if (queue.device != CLG_NONE && queue.context != CLG_NONE)
        clg_source_define(source, &record->head,
                          CLG_MODEL_APPEND(source->reader->model, queues, queue));
}

static void read_kernel(ClgSource *source, const ClgKernelRecord *record)
{
    ClgReader *reader = source->reader;
    ClgSourceKernel kernel = {source->process, record->build,
                              clg_source_text(source, record->name, "unknown")};
    ClgIndex index = clg_share(reader->model_kernels, &kernel, sizeof kernel, reader->kernels->len);
    if (index == reader->kernels->len)
        g_array_append_val(reader->kernels, kernel);
    clg_source_define(source, &record->head, index);
}

static void read_site(ClgSource *source, const ClgSiteRecord *record)
{
    ClgReader *reader = source->reader;
    ClgRawFrame frames[CLG_MAX_STACK_FRAMES];
    uint32_t count = (uint32_t)MIN(CLG_RECORD_TAIL(record, ClgSpoolFrame), CLG_MAX_STACK_FRAMES);
    for (uint32_t i = 0; i < count; i++) {
        const ClgSpoolFrame *frame = &record->frames[i];
        ClgIndex module = clg_source_find(source, frame->module, CLG_RECORD_MODULE);
        frames[i] = (ClgRawFrame){
            .module = module != CLG_NONE ? reader->modules->pdata[module] : NULL,
            .offset = frame->offset,
            .script_file = clg_source_text(source, frame->script_file, NULL),
            .script_function = clg_source_text(source, frame->script_function, NULL),
        };
    }
    ClgSourceSite site = {
        .function = clg_source_text(source, record->function, "unknown"),
        .kind = record->kind < CLG_N_CALL_KINDS ? record->kind : CLG_CALL_OTHER,
        .stack = clg_symbols_stack(reader->symbols, frames, count),
        .last_site = CLG_NONE,
        .key = record->key,
    };
    clg_source_define(source, &record->head, reader->sites->len);
    g_array_append_val(reader->sites, site);
}

static void read_build(ClgSource *source, const ClgBuildRecord *record)
{
    ClgIndex index = clg_source_find(source, record->site, CLG_RECORD_SITE);
    if (index == CLG_NONE)
        return;
    const ClgSourceSite *site = &g_array_index(source->reader->sites, ClgSourceSite, index);
    ClgBuild build = {source->process, site->stack, site->function,
                      clg_source_text(source, record->options, "")};
    clg_source_define(source, &record->head,
                      CLG_MODEL_APPEND(source->reader->model, builds, build));
}

static void read_kernel_code(ClgSource *source, const ClgKernelCodeRecord *record)
{
    ClgKernelCodeRecord code = *record;
    code.build = clg_source_find(source, record->build, CLG_RECORD_BUILD);
    clg_source_define(source, &record->head, source->reader->codes->len);
    g_array_append_val(source->reader->codes, code);
}

static void read_fetched_function(ClgSource *source, const ClgRecordHead *record)
{
    ClgModel *model = source->reader->model;
    const char *name = clg_source_text(source, record->id, "unknown");
    if (g_str_has_prefix(name, "clGet")) /* Queries change nothing, so none is missed. */
        return;
    bool enqueues = g_str_has_prefix(name, "clEnqueue");
    g_autofree char *text = g_strdup_printf("The program fetched %s, whose %s are not recorded.",
                                            name, enqueues ? "commands" : "calls");
    ClgNote note = {source->process,
                    clg_model_intern(model, enqueues ? "unrecorded-commands" : "unrecorded-calls"),
                    clg_model_intern(model, text)};
    CLG_MODEL_APPEND(model, notes, note);
}

static void read_definition(const ClgRecordHead *record, void *data)
{
    ClgSource *source = data;
    ClgModel *model = source->reader->model;
    switch (clg_record_kind(record)) {
    case CLG_RECORD_TEXT:
        read_text(source, (const ClgTextRecord *)record);
        break;
    case CLG_RECORD_CONTEXT:
        clg_source_define(source, record,
                          CLG_MODEL_APPEND(model, contexts, (ClgContext){source->process}));
        break;
    case CLG_RECORD_RUNTIME_THREAD: {
        ClgIndex thread = clg_source_thread(source, record->id, NULL);
        model->threads[thread].of_runtime = true;
        break;
    }
    case CLG_RECORD_FETCHED_FUNCTION:
        read_fetched_function(source, record);
        break;
    case CLG_RECORD_MODULE:
        read_module(source, (const ClgModuleRecord *)record);
        break;
    case CLG_RECORD_DEVICE:
        read_device(source, (const ClgDeviceRecord *)record);
        break;
    case CLG_RECORD_OFFERED_DEVICE:
        read_offered_device(source, (const ClgDeviceRecord *)record);
        break;
    case CLG_RECORD_BUILD:
        read_build(source, (const ClgBuildRecord *)record);
        break;
    case CLG_RECORD_KERNEL_CODE:
        read_kernel_code(source, (const ClgKernelCodeRecord *)record);
        break;
    case CLG_RECORD_QUEUE:
        read_queue(source, (const ClgQueueRecord *)record);
        break;
    case CLG_RECORD_KERNEL:
        read_kernel(source, (const ClgKernelRecord *)record);
        break;
    default:
        read_site(source, (const ClgSiteRecord *)record);
    }
}

typedef struct {
    ClgMemoryRecord record;
    ClgLifeRecord life;
} LivingMemory;

typedef struct {
    GArray *all;
    ClgLifeRecord life;
} Collection;

static void collect_memory(const ClgRecordHead *record, void *data)
{
    Collection *collection = data;
    if (clg_record_kind(record) == CLG_RECORD_LIFE) {
        collection->life = *(const ClgLifeRecord *)record;
        return;
    }
    LivingMemory memory = {*(const ClgMemoryRecord *)record, collection->life};
    g_array_append_val(collection->all, memory);
}

static int compare_births(const void *first, const void *second)
{
    const LivingMemory *a = first;
    const LivingMemory *b = second;
    if (a->life.born_ns != b->life.born_ns)
        return a->life.born_ns < b->life.born_ns ? -1 : 1;
    return (a->record.head.id > b->record.head.id) - (a->record.head.id < b->record.head.id);
}

static void read_memory(ClgSource *source, const LivingMemory *living)
{
    ClgReader *reader = source->reader;
    ClgModel *model = reader->model;
    const ClgMemoryRecord *record = &living->record;
    ClgMemory memory = {
        .context = find_context(source, record->context),
        .kind = MIN(record->kind, CLG_N_MEMORY_KINDS - 1),
        .flags = record->flags,
        .size = MIN(record->size, (uint64_t)CLG_MAX_TIME),
        .host_address = record->host_address,
        .origin = MIN(record->origin, (uint64_t)CLG_MAX_TIME),
        .held_from_ns = MAX(0, clg_reader_time(reader, living->life.born_ns)),
        .held_until_ns = clg_reader_time(reader, living->life.died_ns),
    };
    if (memory.context == CLG_NONE)
        return;
    memory.parent = find_or_imply(source, record->parent, CLG_RECORD_MEMORY, model->n_memories);
    if (memory.parent == model->n_memories)
        CLG_MODEL_APPEND(
            model, memories,
            (ClgMemory){memory.context, CLG_MEMORY_BUFFER, memory.flags, .parent = CLG_NONE});
    if (memory.parent != CLG_NONE &&
        clg_source_find(source, record->parent, CLG_RECORD_MEMORY) == CLG_NONE)
        model->memories[memory.parent].size =
            CLAMP(memory.origin + memory.size, model->memories[memory.parent].size,
                  (uint64_t)CLG_MAX_TIME);
    clg_source_define(source, &record->head, CLG_MODEL_APPEND(model, memories, memory));
}

/* In the order of their making, so that a parent comes before its children. */
static void read_memories(ClgSource *source)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(LivingMemory));
    clg_spool_scan_visit(source->scan, CLG_KIND(LIFE) | CLG_KIND(MEMORY), collect_memory,
                         &(Collection){.all = all});
    g_array_sort(all, compare_births);
    for (guint i = 0; i < all->len; i++)
        read_memory(source, &g_array_index(all, LivingMemory, i));
}

void clg_read_definitions(ClgSource *source)
{
    static const uint32_t passes[] = {
        CLG_KIND(TEXT) | CLG_KIND(CONTEXT) | CLG_KIND(RUNTIME_THREAD),
        CLG_KIND(MODULE) | CLG_KIND(DEVICE) | CLG_KIND(OFFERED_DEVICE) | CLG_KIND(FETCHED_FUNCTION),
        CLG_KIND(QUEUE) | CLG_KIND(SITE) | CLG_KIND(KERNEL),
        CLG_KIND(BUILD),
        CLG_KIND(KERNEL_CODE),
    };
    source->definitions = g_new0(ClgDefinition, (size_t)source->scan->definitions.size + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
        clg_spool_scan_visit(source->scan, passes[i], read_definition, source);
    read_memories(source);
}
