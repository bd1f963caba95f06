/* The calls of each thread and the commands of each queue, as tracks. */
#pragma once

#include "libtrace/overview/track.h"

typedef struct {
    const ClgLegend *legend;
    ClgLevels *of_thread; /* a thread without a call has no track */
    ClgLevels *of_queue;  /* a queue has at least one */
    uint32_t *untimed_of_queue;
} ClgWorkload;

/* Of the real run if `replay` is NULL. */
ClgWorkload *clg_workload_new(const ClgLegend *legend, const ClgReplay *replay);
void clg_workload_free(ClgWorkload *work);
