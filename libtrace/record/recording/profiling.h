/* Queues as the recorder sees them: it turns profiling on for each, and hides that where the
 * program did not ask for it. */
#pragma once

#include "libtrace/record/objects/objects.h"
#include "libtrace/record/recording/backlog.h"

/* The tag of a ClgKnownQueue. */
typedef struct {
    ClgBacklog *_Atomic backlog; /* NULL if its commands are not timed */
    atomic_bool hides_profiling; /* we turned it on, and the program must not notice */
    bool gives_times_anyway;     /* the driver would, without profiling too */
    bool was_changed;            /* the driver did not get the properties that the program gave */
    size_t list_size;
    cl_queue_properties list[]; /* what the program gave, in that case */
} ClgQueueTiming;

const ClgQueueTiming *clg_queue_timing_adopt(const ClgInvocation *call, ClgKnownQueue *queue);

/* Records the queue if it is new. Never NULL, though `queue` may be. */
static inline const ClgQueueTiming *clg_queue_timing(const ClgInvocation *call,
                                                     ClgKnownQueue *queue)
{
    const ClgQueueTiming *timing = queue != NULL ? queue->tag : NULL;
    return timing != NULL ? timing : clg_queue_timing_adopt(call, queue);
}

static inline bool clg_timing_hides_times(const ClgQueueTiming *timing)
{
    return timing->hides_profiling && !timing->gives_times_anyway;
}

bool clg_queue_hides_times(cl_command_queue queue);
bool clg_any_queue_hides_profiling(void);
