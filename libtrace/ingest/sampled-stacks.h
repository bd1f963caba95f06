/* The stacks that the sampler has defined for one process. A stack is resolved only if it is asked
 * for. */
#pragma once

#include "libtrace/ingest/reader-private.h"

#define CLG_SAMPLED_STACK_KINDS (CLG_KIND(TEXT) | CLG_KIND(MODULE) | CLG_KIND(SITE))

typedef struct {
    ClgReader *reader;
    GHashTable *definitions; /* by id */
} ClgSampledStacks;

ClgSampledStacks clg_sampled_stacks_new(ClgReader *reader);
void clg_sampled_stacks_clear(ClgSampledStacks *stacks);

/* For a record of those kinds. The sampler defines a thing before it uses it. */
void clg_sampled_stacks_define(ClgSampledStacks *stacks, const ClgRecordHead *record);

/* The model's stack, or CLG_NONE. */
ClgIndex clg_sampled_stacks_find(ClgSampledStacks *stacks, ClgSpoolId site_id);
