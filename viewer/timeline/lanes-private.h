#pragma once

#include "viewer/timeline/lanes.h"

/* What adds the rows, a process at a time. */
typedef struct {
    ClgLanes *lanes;
    const ClgModel *model;
    ClgIndex process;
    double mean_busy_ns;
} ClgRowBuilder;

/* Takes the row's texts. */
ClgIndex clg_add_row(ClgRowBuilder *builder, ClgRow row);

/* Adds a row for each level. */
void clg_add_lane(ClgRowBuilder *builder, ClgRow row, const ClgLevels *levels);

/* In host-lanes.c. The first returns the threads that it left for the second. */
GArray *clg_add_thread_rows(ClgRowBuilder *builder, ClgIndex parent);
void clg_add_other_threads(ClgRowBuilder *builder, ClgIndex parent, const GArray *threads);
void clg_add_step_row(ClgRowBuilder *builder, ClgIndex parent);

/* In memory-lane.c. */
void clg_add_memory_row(ClgRowBuilder *builder, ClgIndex parent);
