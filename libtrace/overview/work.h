/* The calls of each thread and the commands of each queue, as tracks. */
#pragma once

#include "libtrace/overview/track.h"

typedef struct {
    const ClgLegend *legend;
    ClgLevels *of_thread; /* a thread without a call has no track */
    ClgLevels *of_queue;  /* a queue has at least one */
    uint32_t *untimed_of_queue;
} ClgWork;

/* Of the real run if `replay` is NULL. */
ClgWork *clg_work_new(const ClgLegend *legend, const ClgReplay *replay);
void clg_work_free(ClgWork *work);
