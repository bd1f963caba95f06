#include "libtrace/ingest/symbols.h"

#include "libtrace/ingest/code-index.h"
#include "libtrace/ingest/sharing.h"
#include "libtrace/inspect/loaded-modules.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/own-code.h"
#include "libtrace/spool/kept-modules.h"

#include <dwarf.h>
#include <string.h>
#include <unistd.h>

#include DEMANGLE_HEADER

struct ClgModule {
    char *path;
    char *kept_path; /* of its copy in the spool, which need not exist; or NULL */
    GBytes *build_id;
    bool opened;
    enum { UNTESTED, DRIVER, NO_DRIVER } role;
    Dwfl *session;
    ClgCodeIndex *code;   /* NULL if the file is gone or changed */
    GHashTable *resolved; /* offset to a GArray of ClgFrame */
};

struct ClgSymbols {
    ClgModel *model;
    const char *folder;
    GPtrArray *modules;
    ClgSharing *stacks; /* by their raw frames */
};

static void free_module(gpointer data)
{
    ClgModule *module = data;
    g_clear_pointer(&module->code, clg_code_index_free);
    dwfl_end(module->session);
    g_hash_table_unref(module->resolved);
    g_bytes_unref(module->build_id);
    g_free(module->path);
    g_free(module->kept_path);
    g_free(module);
}

ClgSymbols *clg_symbols_new(ClgModel *model, const char *folder)
{
    /* With this set, libdw asks servers for debug information. */
    g_unsetenv("DEBUGINFOD_URLS");
    ClgSymbols *symbols = g_new(ClgSymbols, 1);
    *symbols =
        (ClgSymbols){model, folder, g_ptr_array_new_with_free_func(free_module), clg_sharing_new()};
    return symbols;
}

void clg_symbols_free(ClgSymbols *symbols)
{
    g_ptr_array_unref(symbols->modules);
    clg_sharing_free(symbols->stacks);
    g_free(symbols);
}

ClgModule *clg_symbols_module(ClgSymbols *symbols, const char *path, const uint8_t *build_id,
                              size_t build_id_size)
{
    g_autoptr(GBytes) id = g_bytes_new(build_id, build_id_size);
    for (guint i = 0; i < symbols->modules->len; i++) {
        ClgModule *module = symbols->modules->pdata[i];
        if (strcmp(module->path, path) == 0 && g_bytes_equal(module->build_id, id))
            return module;
    }
    ClgModule *module = g_new0(ClgModule, 1);
    module->path = g_strdup(path);
    module->build_id = g_steal_pointer(&id);
    if (symbols->folder != NULL) {
        module->kept_path = g_malloc(PATH_MAX);
        clg_kept_module_path(module->kept_path, symbols->folder,
                             (ClgModuleName){path, build_id, build_id_size});
    }
    module->resolved =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_array_unref);
    g_ptr_array_add(symbols->modules, module);
    return module;
}

static void open_module(ClgModule *module)
{
    static const Dwfl_Callbacks usual = {.find_debuginfo = dwfl_standard_find_debuginfo};
    /* Unpacking libc's debug file takes a tenth of a second, for frames that are never to blame. */
    static const Dwfl_Callbacks quick = {.find_debuginfo = clg_find_no_debug_file};
    module->opened = true;
    int fd = module->kept_path != NULL ? clg_open_regular(module->kept_path) : -1;
    if (fd < 0)
        fd = clg_open_regular(module->path);
    if (fd < 0)
        return;
    module->session = dwfl_begin(clg_module_is_runtime(module->path) ? &quick : &usual);
    Dwfl_Module *elf = dwfl_report_elf(module->session, "", module->path, fd, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    if (elf == NULL) {
        close(fd);
        return;
    }
    const unsigned char *bits = NULL;
    GElf_Addr address;
    int size = dwfl_module_build_id(elf, &bits, &address);
    g_autoptr(GBytes) id = g_bytes_new(bits, (gsize)MAX(size, 0));
    if (g_bytes_get_size(module->build_id) == 0 || g_bytes_equal(id, module->build_id))
        module->code = clg_code_index_new(elf);
}

const char *clg_symbols_function(ClgModule *module, uint64_t offset)
{
    if (!module->opened)
        open_module(module);
    return module->code != NULL ? clg_code_index_symbol(module->code, offset - 1) : NULL;
}

const char *clg_symbols_callee(ClgModule *module, uint64_t offset)
{
    if (!module->opened)
        open_module(module);
    return module->code != NULL ? clg_code_index_callee(module->code, offset) : NULL;
}

static bool calls_opencl(ClgModel *model, const ClgModule *module)
{
    const char *path = clg_model_intern(model, module->path);
    for (const ClgSite *site = model->sites; site < model->sites + model->n_sites; site++) {
        const ClgStack *stack = &model->stacks[site->stack];
        if (stack->count > 0 && model->frames[stack->first].module == path)
            return true;
    }
    return false;
}

/* Every driver exports the function by which a loader opens it. So does a program that has a loader
 * linked in, but that makes OpenCL calls. */
bool clg_symbols_is_driver(ClgSymbols *symbols, ClgModule *module)
{
    if (!module->opened)
        open_module(module);
    if (module->role == UNTESTED) {
        bool is_driver = module->code != NULL &&
                         clg_code_index_defines(module->code, "clGetExtensionFunctionAddress") &&
                         !calls_opencl(symbols->model, module);
        module->role = is_driver ? DRIVER : NO_DRIVER;
    }
    return module->role == DRIVER;
}

static const char *source_path(ClgModel *model, Dwarf_Die *unit, const char *name)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (name == NULL || !(g_path_is_absolute(name) || (folder && g_path_is_absolute(folder))))
        return clg_model_intern(model, name);
    g_autofree char *path = g_canonicalize_filename(name, g_path_is_absolute(name) ? "/" : folder);
    return clg_model_intern(model, path);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

/* A name of C++ or Rust gets its scope, but not its parameters. */
static const char *readable_name(ClgModel *model, const char *symbol)
{
    g_autofree char *demangled = symbol != NULL ? cplus_demangle(symbol, DMGL_AUTO) : NULL;
    return clg_model_intern(model, demangled != NULL ? demangled : symbol);
}

static void name_frame(ClgModel *model, ClgFrame *frame, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    const char *full_name = readable_name(model, symbol);
    frame->function = clg_model_intern(model, dwarf_diename(function));
    frame->full_name =
        g_strcmp0(full_name, symbol) != 0 && full_name != frame->function ? full_name : NULL;
}

/* Appends a frame for each function that was inlined at the address, and leaves in `frame` the
 * place in the function that holds them. */
static void resolve_lines(ClgModel *model, ClgCodePlace place, ClgFrame *frame, GArray *frames)
{
    Dwarf_Die *unit = place.unit;
    Dwarf_Line *line = dwarf_getsrc_die(unit, place.address);
    int number = 0;
    if (line != NULL && dwarf_lineno(line, &number) == 0 && number > 0) {
        frame->file = source_path(model, unit, dwarf_linesrc(line, NULL, NULL));
        frame->line = (uint32_t)number;
    }
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    for (ClgCodeScope *scope = place.scope; scope != NULL; scope = scope->outer) {
        Dwarf_Die *entry = &scope->entry;
        name_frame(model, frame, entry);
        if (scope->outer == NULL)
            break;
        g_array_append_val(frames, *frame);
        const char *file = dwarf_filesrc(files, number_of(entry, DW_AT_call_file), NULL, NULL);
        frame->line = (uint32_t)number_of(entry, DW_AT_call_line);
        frame->file = frame->line > 0 ? source_path(model, unit, file) : NULL;
    }
}

static const GArray *resolve(ClgModel *model, ClgModule *module, uint64_t offset)
{
    GArray *frames = g_hash_table_lookup(module->resolved, &offset);
    if (frames != NULL)
        return frames;
    frames = g_array_new(FALSE, FALSE, sizeof(ClgFrame));
    g_hash_table_insert(module->resolved, clg_duplicate(&offset, sizeof offset), frames);
    if (!module->opened)
        open_module(module);

    /* A return address lies after its call, maybe on the next line. */
    Dwarf_Addr address = offset - 1;
    ClgFrame frame = {.module = clg_model_intern(model, module->path), .offset = address};
    if (module->code != NULL) {
        ClgCodePlace place = clg_code_index_find(module->code, address);
        if (place.unit != NULL)
            resolve_lines(model, place, &frame, frames);
        if (frame.function == NULL)
            frame.function = readable_name(model, clg_code_index_symbol(module->code, address));
    }
    g_array_append_val(frames, frame);
    return frames;
}

static void append_frames(ClgModel *model, const ClgRawFrame *raw)
{
    if (raw->script_file != NULL) {
        ClgFrame frame = {raw->script_function, raw->script_file, .line = (uint32_t)raw->offset};
        CLG_MODEL_APPEND(model, frames, frame);
    } else if (raw->module != NULL && raw->script_function != NULL) {
        ClgFrame frame = {raw->script_function,
                          .module = clg_model_intern(model, raw->module->path)};
        CLG_MODEL_APPEND(model, frames, frame);
    } else if (raw->module != NULL) {
        const GArray *frames = resolve(model, raw->module, raw->offset);
        for (guint i = 0; i < frames->len; i++)
            CLG_MODEL_APPEND(model, frames, g_array_index(frames, ClgFrame, i));
    } else {
        CLG_MODEL_APPEND(model, frames, (ClgFrame){.offset = raw->offset});
    }
}

ClgIndex clg_symbols_stack(ClgSymbols *symbols, const ClgRawFrame *frames, uint32_t count)
{
    /* Below a script there is only its interpreter. */
    for (uint32_t i = 1; i < count; i++) {
        if (frames[i - 1].script_file != NULL && frames[i].script_file == NULL)
            count = i;
    }
    ClgModel *model = symbols->model;
    ClgIndex index = clg_share(symbols->stacks, frames, count * sizeof *frames, model->n_stacks);
    if (index < model->n_stacks)
        return index;
    ClgStack stack = {.first = model->n_frames, .own_frame = CLG_NONE};
    for (uint32_t i = 0; i < count; i++)
        append_frames(model, &frames[i]);
    stack.count = model->n_frames - stack.first;
    return CLG_MODEL_APPEND(model, stacks, stack);
}
