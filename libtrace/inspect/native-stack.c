#include "libtrace/inspect/native-stack.h"

#include "libtrace/inspect/frame-pointer.h"

#include <string.h>

/* Listing a process's files takes a millisecond, and generated code is in none of them. */
enum { SHORTEST_LISTING_PERIOD_US = 20000, LONGEST_LISTING_PERIOD_US = 2000000 };

struct ClgUnwinder {
    ClgRemoteMemory *memory;
    Dwfl *session;
    bool is_attached;
    GPtrArray *modules;
    int64_t listed_us;
    int64_t listing_period_us;

    /* The walk that is under way. */
    ClgStackCopy start;
    uintptr_t copied_from;
    Dwfl_Module *stop_module;
    ClgRemoteFrame *frames;
    uint32_t n_frames;
    uint32_t capacity;
    uint64_t last_pc;
    uint64_t last_sp;
    bool last_has_frame_pointer;
    bool met_unknown_code;
};

static pid_t list_no_thread(G_GNUC_UNUSED Dwfl *session, G_GNUC_UNUSED void *data,
                            G_GNUC_UNUSED void **thread_data)
{
    return 0;
}

static bool get_thread(G_GNUC_UNUSED Dwfl *session, G_GNUC_UNUSED pid_t tid, void *data,
                       void **thread_data)
{
    *thread_data = data;
    return true;
}

/* Frames beyond the copy are far from where the thread works, and seldom have changed since. */
static bool read_word(G_GNUC_UNUSED Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
    const ClgUnwinder *unwinder = data;
    uint64_t offset = address - unwinder->copied_from;
    if (offset < unwinder->start.stack_size &&
        offset + sizeof *word <= unwinder->start.stack_size) {
        memcpy(word, unwinder->start.stack + offset, sizeof *word);
        return true;
    }
    return clg_remote_read(unwinder->memory, address, word, sizeof *word);
}

static bool set_registers(Dwfl_Thread *thread, void *data)
{
    const ClgStackCopy *start = &((const ClgUnwinder *)data)->start;
    for (int number = 0; number < CLG_N_REGISTERS; number++) {
        if (start->known & 1U << number)
            dwfl_thread_state_registers(thread, number, 1, &start->registers[number]);
    }
    dwfl_thread_state_register_pc(thread, start->registers[CLG_REGISTER_PC]);
    return true;
}

int clg_find_no_debug_file(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                           G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                           G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                           G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found)
{
    return -1;
}

static void list_modules(ClgUnwinder *unwinder)
{
    static const Dwfl_Thread_Callbacks callbacks = {list_no_thread, get_thread, read_word,
                                                    .set_initial_registers = set_registers};
    dwfl_report_begin(unwinder->session);
    dwfl_linux_proc_report(unwinder->session, unwinder->memory->pid);
    dwfl_report_end(unwinder->session, NULL, NULL);
    if (!unwinder->is_attached)
        unwinder->is_attached =
            dwfl_attach_state(unwinder->session, NULL, unwinder->memory->pid, &callbacks, unwinder);
    unwinder->listed_us = g_get_monotonic_time();
}

static void free_module(gpointer data)
{
    ClgRemoteModule *module = data;
    g_free(module->path);
    g_bytes_unref(module->build_id);
    g_free(module);
}

/* libdw would map the file, and so get SIGBUS once somebody writes a new build over it. */
static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    char **path, Elf **elf)
{
    int descriptor = dwfl_linux_proc_find_elf(module, data, name, base, path, elf);
    if (descriptor >= 0 && *elf == NULL)
        *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    return descriptor;
}

ClgUnwinder *clg_unwinder_new(ClgRemoteMemory *memory)
{
    static const Dwfl_Callbacks callbacks = {find_elf, .find_debuginfo = clg_find_no_debug_file};
    ClgUnwinder *unwinder = g_new(ClgUnwinder, 1);
    *unwinder = (ClgUnwinder){memory, dwfl_begin(&callbacks),
                              .modules = g_ptr_array_new_with_free_func(free_module)};
    list_modules(unwinder);
    return unwinder;
}

void clg_unwinder_free(ClgUnwinder *unwinder)
{
    dwfl_end(unwinder->session);
    g_ptr_array_unref(unwinder->modules);
    g_free(unwinder);
}

static const ClgRemoteModule *describe_module(ClgUnwinder *unwinder, Dwfl_Module *elf)
{
    void **known;
    const char *path = dwfl_module_info(elf, &known, NULL, NULL, NULL, NULL, NULL, NULL);
    if (*known == NULL) {
        Dwarf_Addr bias = 0;
        const unsigned char *id = NULL;
        GElf_Addr id_address;
        dwfl_module_getelf(elf, &bias);
        int size = dwfl_module_build_id(elf, &id, &id_address);
        ClgRemoteModule module = {g_strdup(path[0] == '[' ? "linux-vdso.so.1" : path),
                                  g_bytes_new(id, (gsize)MAX(size, 0)), bias};
        *known = g_memdup2(&module, sizeof module);
        g_ptr_array_add(unwinder->modules, *known);
    }
    return *known;
}

/* For an address past a module's end, libdw may give that module. */
static Dwfl_Module *module_at(const ClgUnwinder *unwinder, Dwarf_Addr address)
{
    Dwfl_Module *elf = dwfl_addrmodule(unwinder->session, address);
    Dwarf_Addr end = 0;
    dwfl_module_info(elf, NULL, NULL, &end, NULL, NULL, NULL, NULL);
    return address < end ? elf : NULL;
}

static int add_frame(Dwfl_Frame *frame, void *data)
{
    ClgUnwinder *unwinder = data;
    Dwarf_Addr pc;
    Dwarf_Word unused;
    unwinder->last_has_frame_pointer = true;
    if (!dwfl_frame_pc(frame, &pc, NULL))
        return DWARF_CB_ABORT;
    Dwfl_Module *elf = module_at(unwinder, pc);
    unwinder->met_unknown_code |= elf == NULL;
    if (elf != NULL && elf == unwinder->stop_module)
        return DWARF_CB_ABORT;
    const ClgRemoteModule *module = elf != NULL ? describe_module(unwinder, elf) : NULL;
    bool was_interrupted = unwinder->n_frames == 0 && unwinder->start.stack != NULL;
    unwinder->frames[unwinder->n_frames++] =
        (ClgRemoteFrame){module, module != NULL ? pc - module->bias + was_interrupted : 0};
    if (unwinder->n_frames == unwinder->capacity)
        return DWARF_CB_ABORT;
    unwinder->last_pc = pc;
    dwfl_frame_reg(frame, CLG_REGISTER_SP, &unwinder->last_sp);
    unwinder->last_has_frame_pointer = dwfl_frame_reg(frame, CLG_REGISTER_FP, &unused) == 0;
    return DWARF_CB_OK;
}

static void walk(ClgUnwinder *unwinder, const ClgStackCopy *copy, uintptr_t stop_address)
{
    unwinder->start = *copy;
    unwinder->copied_from = copy->registers[CLG_REGISTER_SP];
    unwinder->stop_module = stop_address != 0 ? module_at(unwinder, stop_address) : NULL;
    unwinder->n_frames = 0;
    unwinder->met_unknown_code = false;
    unwinder->last_has_frame_pointer = true;
    dwfl_getthread_frames(unwinder->session, unwinder->memory->pid, add_frame, unwinder);
    uintptr_t frame_pointer = unwinder->last_has_frame_pointer
                                  ? 0
                                  : clg_find_frame_pointer(unwinder->session, unwinder->memory,
                                                           unwinder->last_pc, unwinder->last_sp);
    if (frame_pointer == 0)
        return;
    clg_stack_copy_set(&unwinder->start, CLG_REGISTER_FP, frame_pointer);
    clg_stack_copy_set(&unwinder->start, CLG_REGISTER_SP, unwinder->last_sp);
    clg_stack_copy_set(&unwinder->start, CLG_REGISTER_PC, unwinder->last_pc);
    unwinder->n_frames--;
    dwfl_getthread_frames(unwinder->session, unwinder->memory->pid, add_frame, unwinder);
}

uint32_t clg_unwinder_unwind(ClgUnwinder *unwinder, const ClgStackCopy *copy,
                             uintptr_t stop_address, ClgRemoteFrame *frames, uint32_t capacity)
{
#ifndef __x86_64__
    return 0;
#endif
    unwinder->frames = frames;
    unwinder->capacity = capacity;
    walk(unwinder, copy, stop_address);
    if (unwinder->met_unknown_code &&
        g_get_monotonic_time() - unwinder->listed_us >= unwinder->listing_period_us) {
        list_modules(unwinder);
        walk(unwinder, copy, stop_address);
        int64_t period_us = unwinder->met_unknown_code ? 2 * unwinder->listing_period_us : 0;
        unwinder->listing_period_us =
            CLAMP(period_us, SHORTEST_LISTING_PERIOD_US, LONGEST_LISTING_PERIOD_US);
    }
    return unwinder->n_frames;
}
