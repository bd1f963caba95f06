/* Walks the calling thread's stack, with no allocation. */
#pragma once

#include "libtrace/record/base/attributes.h"

#include <stdbool.h>
#include <stdint.h>

enum { CLG_MAX_RETURNS = 64 };

/* Frames further apart than this may be on different stacks. */
enum { CLG_STACK_MARGIN = 64 * 1024 };

/* The thread's own stack, less the margin at its end. Empty until it has been looked up. */
typedef struct {
    uintptr_t low;
    uintptr_t size;
} ClgStackRange;

extern CLG_THREAD_LOCAL ClgStackRange clg_roomy_stack;

static inline bool clg_stack_has_room(const void *frame)
{
    return (uintptr_t)frame - clg_roomy_stack.low < clg_roomy_stack.size;
}

typedef struct {
    uintptr_t address;
    const uintptr_t *slot; /* where it lies on the stack; NULL if that cannot be read again */
} ClgReturn;

typedef struct {
    uint32_t count;
    bool in_signal_handler;
    ClgReturn returns[CLG_MAX_RETURNS]; /* innermost first */
} ClgUnwound;

/* Starts at the caller of the function whose frame address is `frame`. Ends early at a signal, or
 * with a function that has no unwind information. */
void clg_unwind(ClgUnwound *unwound, const void *frame);

/* Whether the caller runs in a signal handler. */
bool clg_unwind_finds_signal(void);
