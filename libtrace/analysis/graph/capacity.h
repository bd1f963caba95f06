/* How much a device can run at once.
 *
 * A device has an engine that computes, and unless it is a CPU, one for each direction of
 * transfer. An engine has lanes, and a running command takes some of them. */
#pragma once

#include "libtrace/drivers/traits.h"
#include "libtrace/model/model.h"

enum { CLG_MOST_LANES = 32 };

typedef struct {
    uint32_t lanes;
    uint32_t host_cores; /* the cores that it shares with the program's threads, or 0 */
    uint32_t n_streams;  /* in-order queues count one, others two */
    bool saw_overlap;    /* a kernel started beside another command */
    bool takes_turns;    /* the runtime runs one kernel at a time, room or not */
} ClgEngine;

typedef struct {
    ClgIndex engine;
    uint32_t lanes;
} ClgDemand;

typedef struct {
    const ClgModel *model;
    ClgEngine *engines;
    uint32_t n_engines;
    const ClgDriverTraits **traits; /* for each device */
    ClgDemand *demands;             /* for each shape */
} ClgCapacity;

ClgCapacity *clg_capacity_new(const ClgModel *model);
void clg_capacity_free(ClgCapacity *capacity);

static inline double clg_shape_work_items(const ClgShape *shape)
{
    double items = 1;
    for (uint32_t i = 0; i < shape->dimensions; i++)
        items *= (double)MAX(1, shape->global[i]);
    return items;
}

/* The size and number of a launch's work-groups; guesses where the driver chose the size. */
double clg_capacity_group_size(const ClgCapacity *capacity, const ClgShape *shape);
double clg_capacity_work_groups(const ClgCapacity *capacity, const ClgShape *shape);

/* The share of its device that a launch can keep busy: above 0, and at most 1. */
double clg_capacity_occupancy(const ClgCapacity *capacity, const ClgShape *shape);

static inline ClgDemand clg_capacity_demand(const ClgCapacity *capacity, ClgIndex command)
{
    return capacity->demands[capacity->model->commands[command].shape];
}

static inline const ClgEngine *clg_capacity_engine(const ClgCapacity *capacity, ClgIndex command)
{
    return &capacity->engines[clg_capacity_demand(capacity, command).engine];
}

/* Whether the hardware has room for two commands at once. */
static inline bool clg_capacity_fits_both(const ClgCapacity *capacity, ClgIndex a, ClgIndex b)
{
    ClgDemand first = clg_capacity_demand(capacity, a);
    ClgDemand second = clg_capacity_demand(capacity, b);
    return first.engine != second.engine ||
           first.lanes + second.lanes <= capacity->engines[first.engine].lanes;
}
