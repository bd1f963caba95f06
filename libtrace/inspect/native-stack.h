/* Unwinds a stack of another process with libdw, by the call frame information of its files. */
#pragma once

#include "libtrace/inspect/loaded-modules.h"

/* The processors on which stacks are unwound from outside, and DWARF's numbers there. */
#if defined __x86_64__
enum { CLG_MACHINE = EM_X86_64 };
enum { CLG_REGISTER_FP = 6, CLG_REGISTER_SP = 7, CLG_REGISTER_PC = 16, CLG_N_REGISTERS };
#elif defined __aarch64__
enum { CLG_MACHINE = EM_AARCH64 };
enum { CLG_REGISTER_FP = 29, CLG_REGISTER_SP = 31, CLG_REGISTER_PC = 32, CLG_N_REGISTERS };
#else
enum { CLG_MACHINE = EM_NONE };
enum { CLG_REGISTER_FP, CLG_REGISTER_SP, CLG_REGISTER_PC, CLG_N_REGISTERS };
#endif

/* A thread at one moment. */
typedef struct {
    uint64_t registers[CLG_N_REGISTERS];
    uint64_t known;    /* a bit for each register */
    const char *stack; /* from sp on; NULL if the thread is blocked, so that its own holds still */
    size_t stack_size;
} ClgStackCopy;

static inline void clg_stack_copy_set(ClgStackCopy *copy, unsigned number, uint64_t value)
{
    copy->registers[number] = value;
    copy->known |= (uint64_t)1 << number;
}

typedef struct {
    const ClgRemoteModule *module; /* NULL for code that is in no file */
    uint64_t offset;               /* just past an address in the instruction, as a return is */
} ClgRemoteFrame;

typedef struct ClgUnwinder ClgUnwinder;

ClgUnwinder *clg_unwinder_new(ClgRemoteMemory *memory);
void clg_unwinder_free(ClgUnwinder *unwinder);

/* Fills in frames, innermost first, and returns how many. It stops before the first frame in the
 * module that holds `stop_address`, unless that is 0. */
uint32_t clg_unwinder_unwind(ClgUnwinder *unwinder, const ClgStackCopy *copy,
                             uintptr_t stop_address, ClgRemoteFrame *frames, uint32_t capacity);
