#include "libtrace/record/base/unwind.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/spool/spool.h"

#include <stddef.h>
#include <sys/auxv.h>
#include <unwind.h>

CLG_THREAD_LOCAL ClgStackRange clg_roomy_stack;

/* As libgcc declares it. */
typedef struct {
    void *text;
    void *data;
    void *function;
} Bases;

const void *__real__Unwind_Find_FDE(void *address, Bases *bases);
const void *__wrap__Unwind_Find_FDE(void *address, Bases *bases);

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
    clg_linker_enter();
    const void *found = __real__Unwind_Find_FDE(address, bases);
    clg_linker_leave();
    if (found != NULL || clg_are_in_one_module(address, (void *)getauxval(AT_SYSINFO_EHDR)))
        return found;
    *bases = (Bases){0};
    return &empty.fde_length;
}

typedef struct {
    ClgUnwound *unwound;
    uintptr_t entry_frame;
    const uintptr_t *callee_sp;
    uintptr_t callee_fp; /* on arm64 */
} Walk;

/* Where the callee keeps its return address: just under its caller's stack pointer, or on arm64 in
 * its frame record, where it may be signed. A search could find a stale copy instead. */
CLG_UNCHECKED static const uintptr_t *find_slot(const Walk *walk, const uintptr_t *sp,
                                                uintptr_t address)
{
    const uintptr_t *bottom = walk->callee_sp;
    const uintptr_t *slot = walk->callee_fp != 0 ? (const uintptr_t *)walk->callee_fp + 1 : sp - 1;
    /* Another stack may be gone by the time that the slot is read again. */
    if (!clg_stack_has_room(bottom) && (uintptr_t)sp - (uintptr_t)bottom > CLG_STACK_MARGIN)
        return NULL;
    return slot >= bottom && slot < sp && clg_without_signature(*slot) == address ? slot : NULL;
}

static _Unwind_Reason_Code collect_return(struct _Unwind_Context *context, void *data)
{
    Walk *walk = data;
    ClgUnwound *unwound = walk->unwound;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    const uintptr_t *sp = (const uintptr_t *)_Unwind_GetCFA(context);
    unwound->in_signal_handler = interrupted;
    if (address == 0 || interrupted)
        return _URC_END_OF_STACK;
    bool is_above_entry = (uintptr_t)sp - walk->entry_frame - 1 < CLG_STACK_MARGIN;
    if (unwound->count > 0 || is_above_entry)
        unwound->returns[unwound->count++] = (ClgReturn){address, find_slot(walk, sp, address)};
    walk->callee_sp = sp;
#ifdef __aarch64__
    walk->callee_fp = _Unwind_GetGR(context, 29);
#endif
    bool is_last = unwound->count == CLG_MAX_RETURNS || _Unwind_GetRegionStart(context) == 0;
    return is_last ? _URC_END_OF_STACK : _URC_NO_REASON;
}

void clg_unwind(ClgUnwound *unwound, const void *frame)
{
    unwound->count = 0;
    unwound->in_signal_handler = false;
    _Unwind_Backtrace(collect_return, &(Walk){unwound, (uintptr_t)frame, frame, 0});
}

__attribute__((noinline)) bool clg_unwind_finds_signal(void)
{
    ClgUnwound unwound;
    clg_unwind(&unwound, __builtin_frame_address(0));
    return unwound.in_signal_handler;
}
