/* Unwinding takes microseconds, so a thread does it once for each stack. The cache keeps where on
 * the stack each return address lay. A later call from the same stack pointer, with the same
 * addresses in the same places, has the same stack, and checking that takes one load a frame. */
#pragma once

#include "libtrace/record/sites/sites.h"

typedef struct ClgStackCache ClgStackCache;

/* What is remembered of a stack. */
typedef struct {
    uint64_t hash;     /* of the function called, and the stack's modules and offsets */
    ClgKnownSite site; /* zeros under an interpreter, where it depends on the script's stack */
} ClgKnownStack;

/* A call of `function`, that came in at `frame`. */
typedef struct {
    const void *frame;
    ClgFunction function;
    uint64_t key; /* where clg_stack_cache_find left off */
} ClgStackQuery;

/* The call's stack, or NULL. A NULL cache is an empty one. */
const ClgKnownStack *clg_stack_cache_find(const ClgStackCache *cache, ClgStackQuery *query);

/* Remembers the stack that `query` did not find; if its modules `may_change`, only until any
 * module is unloaded. */
void clg_stack_cache_add(ClgStackCache **cache, const ClgStackQuery *query,
                         const ClgUnwound *unwound, bool may_change, ClgKnownStack known);
