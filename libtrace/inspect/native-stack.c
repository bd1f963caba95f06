#include "libtrace/inspect/native-stack.h"

#include "libtrace/inspect/frame-pointer.h"
#include "libtrace/spool/spool.h"

#include <string.h>

/* Generated code is in no file, so listing the files again in vain is done ever more seldom. */
enum { SHORTEST_LISTING_PERIOD_US = 2000, LONGEST_LISTING_PERIOD_US = 2000000 };

struct ClgUnwinder {
    ClgRemoteMemory *memory;
    ClgLoadedModules modules;
    Elf64_Ehdr machine_header;
    Elf *machine;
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
    uint64_t last_sp; /* on x86-64 */
    uint64_t read_at; /* libdw reads a frame's return address last, just under the caller's sp */
    bool is_cut_short;
    bool met_unknown_code;
    const ClgRemoteModule *stale; /* the walk ended at it; or NULL */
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
    ClgUnwinder *unwinder = data;
    uint64_t offset = address - unwinder->copied_from;
    unwinder->read_at = address;
    if (offset < unwinder->start.stack_size && offset + sizeof *word <= unwinder->start.stack_size)
        memcpy(word, unwinder->start.stack + offset, sizeof *word);
    else if (!clg_remote_read(unwinder->memory, address, word, sizeof *word))
        return false;
    *word = clg_without_signature(*word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *data)
{
    const ClgStackCopy *start = &((const ClgUnwinder *)data)->start;
    for (int number = 0; number < CLG_N_REGISTERS; number++) {
        Dwarf_Word value = clg_without_signature(start->registers[number]);
        if (start->known >> number & 1)
            dwfl_thread_state_registers(thread, number, 1, &value);
    }
    dwfl_thread_state_register_pc(thread, start->registers[CLG_REGISTER_PC]);
    return true;
}

/* Without a file of its own to say which machine this is, the session would borrow that from a
 * module, and use it after the module has left the list. */
ClgUnwinder *clg_unwinder_new(ClgRemoteMemory *memory)
{
    static const Dwfl_Thread_Callbacks callbacks = {list_no_thread, get_thread, read_word,
                                                    .set_initial_registers = set_registers};
    ClgUnwinder *unwinder = g_new0(ClgUnwinder, 1);
    unwinder->memory = memory;
    clg_loaded_modules_init(&unwinder->modules, memory);
    unwinder->machine_header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_machine = CLG_MACHINE,
        .e_version = EV_CURRENT,
    };
    unwinder->machine = elf_memory((char *)&unwinder->machine_header, sizeof(Elf64_Ehdr));
    dwfl_attach_state(unwinder->modules.session, unwinder->machine, memory->process.listed,
                      &callbacks, unwinder);
    return unwinder;
}

void clg_unwinder_free(ClgUnwinder *unwinder)
{
    clg_loaded_modules_clear(&unwinder->modules);
    elf_end(unwinder->machine);
    g_free(unwinder);
}

static int add_frame(Dwfl_Frame *frame, void *data)
{
    ClgUnwinder *unwinder = data;
    Dwarf_Addr pc;
    unwinder->is_cut_short = true;
    if (!dwfl_frame_pc(frame, &pc, NULL))
        return DWARF_CB_ABORT;
    Dwfl_Module *elf = clg_loaded_module_at(&unwinder->modules, pc);
    if (elf != NULL && elf == unwinder->stop_module)
        return DWARF_CB_ABORT;
    const ClgRemoteModule *module =
        elf != NULL ? clg_loaded_module_describe(&unwinder->modules, elf) : NULL;
    unwinder->met_unknown_code |= module == NULL || !module->is_elf;
    if (module != NULL && clg_loaded_module_is_stale(&unwinder->modules, module)) {
        unwinder->stale = module;
        return DWARF_CB_ABORT;
    }
    bool was_interrupted = unwinder->n_frames == 0 && unwinder->start.stack != NULL;
    unwinder->frames[unwinder->n_frames++] =
        (ClgRemoteFrame){module, module != NULL ? pc - module->bias + was_interrupted : 0};
    if (unwinder->n_frames == unwinder->capacity)
        return DWARF_CB_ABORT;
    unwinder->last_pc = pc;
    unwinder->last_sp = unwinder->read_at + sizeof(Dwarf_Word);
    unwinder->is_cut_short = false;
    return DWARF_CB_OK;
}

static void walk(ClgUnwinder *unwinder, const ClgStackCopy *copy, uintptr_t stop_address)
{
    unwinder->start = *copy;
    unwinder->copied_from = copy->registers[CLG_REGISTER_SP];
    unwinder->stop_module =
        stop_address != 0 ? clg_loaded_module_at(&unwinder->modules, stop_address) : NULL;
    unwinder->n_frames = 0;
    unwinder->met_unknown_code = false;
    unwinder->stale = NULL;
    unwinder->is_cut_short = true;
    unwinder->read_at = unwinder->copied_from - sizeof(Dwarf_Word);
    dwfl_getthread_frames(unwinder->modules.session, unwinder->memory->process.listed, add_frame,
                          unwinder);
    uintptr_t frame_pointer =
        unwinder->is_cut_short || copy->stack != NULL
            ? 0
            : clg_find_frame_pointer(unwinder->modules.session, unwinder->memory, unwinder->last_pc,
                                     unwinder->last_sp);
    if (frame_pointer == 0)
        return;
    clg_stack_copy_set(&unwinder->start, CLG_REGISTER_FP, frame_pointer);
    clg_stack_copy_set(&unwinder->start, CLG_REGISTER_SP, unwinder->last_sp);
    clg_stack_copy_set(&unwinder->start, CLG_REGISTER_PC, unwinder->last_pc);
    unwinder->n_frames--;
    dwfl_getthread_frames(unwinder->modules.session, unwinder->memory->process.listed, add_frame,
                          unwinder);
}

uint32_t clg_unwinder_unwind(ClgUnwinder *unwinder, const ClgStackCopy *copy,
                             uintptr_t stop_address, ClgRemoteFrame *frames, uint32_t capacity)
{
    if (CLG_MACHINE == EM_NONE)
        return 0;
    unwinder->frames = frames;
    unwinder->capacity = capacity;
    walk(unwinder, copy, stop_address);
    bool has_changed = unwinder->stale != NULL;
    if (has_changed) {
        clg_loaded_modules_forget(&unwinder->modules, unwinder->stale);
        unwinder->listing_period_us = 0;
    }
    if ((has_changed || unwinder->met_unknown_code) &&
        g_get_monotonic_time() - unwinder->listed_us >= unwinder->listing_period_us) {
        clg_loaded_modules_refresh(&unwinder->modules);
        unwinder->listed_us = g_get_monotonic_time();
        walk(unwinder, copy, stop_address);
        int64_t longer_us = CLAMP(2 * unwinder->listing_period_us, SHORTEST_LISTING_PERIOD_US,
                                  LONGEST_LISTING_PERIOD_US);
        unwinder->listing_period_us = unwinder->met_unknown_code ? longer_us : 0;
    }
    if (unwinder->modules.crowds_descriptors) {
        clg_loaded_modules_close_files(&unwinder->modules);
        unwinder->listing_period_us = 0;
    }
    /* A copy may be from before the change or after it. */
    bool is_in_doubt = unwinder->stale != NULL || (has_changed && copy->stack != NULL);
    return is_in_doubt ? 0 : unwinder->n_frames;
}
