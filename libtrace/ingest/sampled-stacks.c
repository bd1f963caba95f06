#include "libtrace/ingest/sampled-stacks.h"

#include "libtrace/model/own-code.h"

#include <string.h>

typedef struct {
    ClgIndex stack; /* of a site, once it is resolved */
    _Alignas(8) ClgRecordHead record[];
} Definition;

ClgSampledStacks clg_sampled_stacks_new(ClgReader *reader)
{
    return (ClgSampledStacks){reader, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void clg_sampled_stacks_clear(ClgSampledStacks *stacks)
{
    g_hash_table_unref(stacks->definitions);
}

void clg_sampled_stacks_define(ClgSampledStacks *stacks, const ClgRecordHead *record)
{
    Definition *definition = g_malloc0(sizeof *definition + clg_record_size(record) + 1);
    definition->stack = CLG_NONE;
    memcpy(definition->record, record, clg_record_size(record));
    g_hash_table_insert(stacks->definitions, GUINT_TO_POINTER(record->id), definition);
}

static Definition *find(const ClgSampledStacks *stacks, ClgSpoolId id, ClgRecordKind kind)
{
    Definition *found = g_hash_table_lookup(stacks->definitions, GUINT_TO_POINTER(id));
    return found != NULL && clg_record_kind(found->record) == kind ? found : NULL;
}

static const char *find_text(const ClgSampledStacks *stacks, ClgSpoolId id)
{
    const Definition *found = find(stacks, id, CLG_RECORD_TEXT);
    return found != NULL ? (const char *)(found->record + 1) : NULL;
}

/* `path` gets that of the frame's module, or "". */
static ClgRawFrame read_frame(const ClgSampledStacks *stacks, const ClgSpoolFrame *frame,
                              const char **path)
{
    ClgReader *reader = stacks->reader;
    const Definition *found = find(stacks, frame->module, CLG_RECORD_MODULE);
    const ClgModuleRecord *module = found != NULL ? (const void *)found->record : NULL;
    ClgRawFrame raw = {NULL, frame->offset,
                       clg_model_intern(reader->model, find_text(stacks, frame->script_file)),
                       clg_model_intern(reader->model, find_text(stacks, frame->script_function))};
    *path = module != NULL ? find_text(stacks, module->path) : NULL;
    if (*path != NULL && module->build_id_size <= sizeof module->build_id)
        raw.module =
            clg_symbols_module(reader->symbols, *path, module->build_id, module->build_id_size);
    else
        *path = "";
    return raw;
}

static bool is_loader(const char *path)
{
    return strstr(path, "/libOpenCL") != NULL;
}

/* The recorder's entries are called clFinish, layer_clFinish and so on. */
static const char *opencl_name_in(const char *symbol)
{
    for (const char *at = symbol; at != NULL && (at = strstr(at, "cl")) != NULL; at++) {
        if (g_ascii_isupper(at[2]) && (at == symbol || at[-1] == '_'))
            return at;
    }
    return NULL;
}

/* A function that the recorder does not wrap, such as clGetDeviceInfo, leaves no frame: the loader
 * jumps to the driver. Returns the driver's outermost frame inside any script, or CLG_NONE. */
static ClgIndex find_driver(ClgSymbols *symbols, const ClgRawFrame *frames, uint32_t count)
{
    ClgIndex outermost = CLG_NONE;
    for (uint32_t i = 0; i < count && frames[i].script_file == NULL; i++) {
        if (frames[i].module != NULL && clg_symbols_is_driver(symbols, frames[i].module))
            outermost = i;
    }
    return outermost;
}

/* All frames inside an OpenCL call become one, which has the function's name. It is the loader's if
 * the thread was in the driver, and the recorder's only if it was in the recorder itself. */
static ClgIndex resolve(const ClgSampledStacks *stacks, const ClgSiteRecord *site)
{
    ClgReader *reader = stacks->reader;
    ClgRawFrame frames[CLG_MAX_STACK_FRAMES];
    uint32_t count = (uint32_t)MIN(CLG_RECORD_TAIL(site, ClgSpoolFrame), CLG_MAX_STACK_FRAMES);
    ClgIndex entry = CLG_NONE;
    bool has_left_runtime = false;
    bool is_in_driver = false;
    for (uint32_t i = 0; i < count; i++) {
        const char *path;
        frames[i] = read_frame(stacks, &site->frames[i], &path);
        if (is_loader(path) || strstr(path, "/libclgantt.so") != NULL) {
            is_in_driver |= has_left_runtime || is_loader(path);
            entry = i;
        }
        has_left_runtime |= !clg_module_is_runtime(path);
    }
    const char *symbol = NULL;
    if (entry != CLG_NONE) {
        symbol = clg_symbols_function(frames[entry].module, frames[entry].offset);
    } else {
        entry = find_driver(reader->symbols, frames, count);
        if (entry == CLG_NONE)
            return clg_symbols_stack(reader->symbols, frames, count);
        is_in_driver = true;
        if (entry + 1 < count && frames[entry + 1].module != NULL)
            symbol = clg_symbols_callee(frames[entry + 1].module, frames[entry + 1].offset);
    }
    const char *function = opencl_name_in(symbol);
    if (is_in_driver) {
        frames[entry].module = clg_symbols_module(reader->symbols, "libOpenCL.so", NULL, 0);
        function = function != NULL ? function : "OpenCL";
    }
    if (function != NULL)
        frames[entry] = (ClgRawFrame){frames[entry].module,
                                      .script_function = clg_model_intern(reader->model, function)};
    return clg_symbols_stack(reader->symbols, frames + entry, count - entry);
}

ClgIndex clg_sampled_stacks_find(ClgSampledStacks *stacks, ClgSpoolId site_id)
{
    Definition *site = find(stacks, site_id, CLG_RECORD_SITE);
    if (site != NULL && site->stack == CLG_NONE)
        site->stack = resolve(stacks, (const ClgSiteRecord *)(const void *)site->record);
    return site != NULL ? site->stack : CLG_NONE;
}
