/* The data that reaches the host in a checking run: what is read, and what is mapped. Each piece is
 * hashed before the program can learn that it has arrived, and then listed or compared. */
#pragma once

#include "libtrace/trial/calls/command.h"

void clg_arrivals_before_enqueue(ClgEnqueue *enqueue);
void clg_arrivals_after_enqueue(const ClgEnqueue *enqueue);

/* Call it after a map has been enqueued, with the command's event. A map for writing alone brings
 * nothing that counts, so what the host leaves in it is compared at the unmap instead. */
void clg_arrivals_expect_map(ClgInvocation *call, cl_event event, ClgHostRegion mapped,
                             cl_map_flags flags);
void clg_arrivals_before_unmap(ClgInvocation *call, const void *mapped);

/* Takes all that has arrived. Call it wherever the program may learn that a command has ended. */
void clg_arrivals_collect(ClgInvocation *call);

/* Equal for equal bytes, whatever lies between the rows. The memory may be unreadable. */
uint64_t clg_hash_region(const ClgHostRegion *region);

/* Lists whether the call fits a change that the trace could not suggest. */
void clg_arrivals_note_hint(const ClgInvocation *call, bool fits);

static inline bool clg_arrivals_are_taken(void)
{
    return clg_plan->purpose != CLG_PURPOSE_TIME && clg_plan->purpose != CLG_PURPOSE_WATCH;
}
