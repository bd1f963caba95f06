#include "libtrace/record/base/unwind.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <sys/auxv.h>
#include <unwind.h>

enum { SLOT_SEARCH_WORDS = 512 };

CLG_THREAD_LOCAL ClgStackRange clg_roomy_stack;

/* As libgcc declares it. */
typedef struct {
    void *text;
    void *data;
    void *function;
} Bases;

const void *__real__Unwind_Find_FDE(void *address, Bases *bases);
const void *__wrap__Unwind_Find_FDE(void *address, Bases *bases);

static bool is_kernel_code(void *address)
{
    struct dl_find_object module;
    return _dl_find_object(address, &module) == 0 &&
           (uintptr_t)module.dlfo_map_start == getauxval(AT_SYSINFO_EHDR);
}

/* Where libgcc finds no unwind information it reads the code, to see if that returns from a signal.
 * But the code may be execute-only, or the address the garbage under a coroutine's first frame. So
 * the linker sends the look-up of our copy of libgcc here, and such a frame gets an empty
 * description of a function at address 0, at which the walk ends. */
const void *__wrap__Unwind_Find_FDE(void *address, Bases *bases)
{
    static const struct {
        uint32_t cie_length, cie_id;
        uint8_t version, augmentation, code_alignment, data_alignment, return_column, nops[3];
        uint32_t fde_length, cie_distance;
        uintptr_t begin, size;
    } empty = {.cie_length = 12,
               .version = 1,
               .fde_length = 4 + 2 * sizeof(uintptr_t),
               .cie_distance = 20};
    const void *found = __real__Unwind_Find_FDE(address, bases);
    if (found != NULL || is_kernel_code(address))
        return found;
    *bases = (Bases){0};
    return &empty.fde_length;
}

typedef struct {
    ClgUnwound *unwound;
    const void *first_frame;
    const uintptr_t *callee_frame;
} Walk;

/* On x86 it is the first word tried. */
CLG_UNCHECKED static const uintptr_t *find_slot(const uintptr_t *top, const uintptr_t *bottom,
                                                uintptr_t address)
{
    /* Another stack may be gone by the time that the slot is read again. */
    if (!clg_stack_has_room(bottom) && (uintptr_t)top - (uintptr_t)bottom > CLG_STACK_MARGIN)
        return NULL;
    for (int word = 1; word <= SLOT_SEARCH_WORDS && top - word >= bottom; word++) {
        if (top[-word] == address)
            return top - word;
    }
    return NULL;
}

static _Unwind_Reason_Code collect_return(struct _Unwind_Context *context, void *data)
{
    Walk *walk = data;
    ClgUnwound *unwound = walk->unwound;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    const uintptr_t *frame = (const uintptr_t *)_Unwind_GetCFA(context);
    unwound->in_signal_handler = interrupted;
    if (address == 0 || interrupted)
        return _URC_END_OF_STACK;
    if (unwound->count > 0 || frame == walk->first_frame)
        unwound->returns[unwound->count++] =
            (ClgReturn){address, find_slot(frame, walk->callee_frame, address)};
    walk->callee_frame = frame;
    bool is_last = unwound->count == CLG_MAX_RETURNS || _Unwind_GetRegionStart(context) == 0;
    return is_last ? _URC_END_OF_STACK : _URC_NO_REASON;
}

void clg_unwind(ClgUnwound *unwound, const void *frame)
{
    unwound->count = 0;
    unwound->in_signal_handler = false;
    _Unwind_Backtrace(collect_return, &(Walk){unwound, frame, frame});
}

__attribute__((noinline)) bool clg_unwind_finds_signal(void)
{
    ClgUnwound unwound;
    clg_unwind(&unwound, __builtin_dwarf_cfa());
    return unwound.in_signal_handler;
}
