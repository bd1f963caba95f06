/* A call that comes on a coroutine's stack, whose size cannot be known, or near the end of its
 * thread's, is handled on a stack of our own. All others stay where they are, as garbage
 * collectors and the like expect. Stacks are switched on x86-64 and arm64 only. */
#pragma once

#include "libtrace/record/base/unwind.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    void *stack; /* NULL if no spare stack is in use */
    void *function;
    /* A switch copies the most stack arguments that a handler has, whatever this one has. This
     * lies in the caller's frame, so that they are sure to be readable. */
    uintptr_t padding[10];
} ClgStackSwitch;

/* For a call whose `frame` seems to have no room. Returns what to call in place of `function`, with
 * the same arguments, of which the first must point to `to`. Returns NULL if there is no safe place
 * to run it. */
void *clg_spare_stack_choose(ClgStackSwitch *to, void *function, const void *frame);

void clg_spare_stack_release(void *stack);
