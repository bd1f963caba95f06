#pragma once

#include "viewer/timeline/lanes.h"

/* Fills in the losses of processes and queues. */
void clg_lanes_find_losses(ClgLanes *lanes);
void clg_loss_free(void *loss);

/* What adds the rows, a process at a time. */
typedef struct {
    ClgLanes *lanes;
    const ClgModel *model;
    ClgTrack **of_thread;
    ClgTrack **of_queue;
    uint32_t *untimed_of_queue;
    ClgIndex process;
    double mean_busy_ns;
} ClgRowBuilder;

/* Takes the row's texts. */
ClgIndex clg_add_row(ClgRowBuilder *builder, ClgRow row);

/* Adds as many rows as the track needs, and returns their tracks. */
GPtrArray *clg_add_lane(ClgRowBuilder *builder, ClgRow row, ClgTrack *track);

/* In host-lanes.c. The first returns the threads that it left for the second. */
GArray *clg_add_thread_rows(ClgRowBuilder *builder, ClgIndex parent);
void clg_add_other_threads(ClgRowBuilder *builder, ClgIndex parent, const GArray *threads);
void clg_add_step_row(ClgRowBuilder *builder, ClgIndex parent);

/* In memory-lane.c. */
void clg_lanes_find_memory(ClgLanes *lanes);
void clg_add_memory_row(ClgRowBuilder *builder, ClgIndex parent);
