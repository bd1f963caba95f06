#include "libtrace/analysis/graph/capacity.h"

#include "libtrace/analysis/base/support.h"

#include <math.h>

enum { ENGINE_COMPUTE, ENGINE_UPLOAD, ENGINE_DOWNLOAD, ENGINES_PER_DEVICE };
enum { LARGEST_GROUP_TRIED = 1024 };

static uint64_t largest_divisor(uint64_t number, uint64_t most)
{
    uint64_t divisor = MAX(1, MIN(number, most));
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

/* A driver must choose sizes that divide the global ones. */
double clg_capacity_group_size(const ClgCapacity *capacity, const ClgShape *shape)
{
    const ClgDriverTraits *traits = capacity->traits[capacity->model->queues[shape->queue].device];
    uint64_t most = CLAMP(shape->largest_group, traits->chosen_group_size, LARGEST_GROUP_TRIED);
    double size = 1;
    for (uint32_t i = 0; i < shape->dimensions; i++)
        size *= (double)(shape->local[0] != 0
                             ? MAX(1, shape->local[i])
                             : largest_divisor(shape->global[i], most / (uint64_t)size));
    return shape->local[0] != 0 ? size : MIN(size, traits->chosen_group_size);
}

double clg_capacity_work_groups(const ClgCapacity *capacity, const ClgShape *shape)
{
    if (shape->local[0] == 0)
        return ceil(clg_shape_work_items(shape) / clg_capacity_group_size(capacity, shape));
    double groups = 1;
    for (uint32_t i = 0; i < shape->dimensions; i++)
        groups *= ceil((double)shape->global[i] / (double)MAX(1, shape->local[i]));
    return MAX(1, groups);
}

/* A GPU's compute unit is fully used long before it holds as many work-items as it can. One group
 * never takes more than one unit, unless it is larger than what a unit holds. */
double clg_capacity_occupancy(const ClgCapacity *capacity, const ClgShape *shape)
{
    ClgIndex device = capacity->model->queues[shape->queue].device;
    const ClgDriverTraits *traits = capacity->traits[device];
    double units_per_group = 1;
    if (traits->units == CLG_UNITS_HOLD_GROUPS) {
        double size = MAX(clg_capacity_group_size(capacity, shape), shape->preferred_multiple);
        double held = size / traits->unit_work_items;
        units_per_group = MIN(held * CLG_FILLING_PART, MAX(1, held));
    }
    double units = MAX(1, capacity->model->devices[device].compute_units);
    return MIN(1, clg_capacity_work_groups(capacity, shape) * units_per_group / units);
}

/* FPGAs report one compute unit however many kernels they hold, so one unit sets no limit on
 * kernels of one work-group. A CPU device with one unit has one worker thread. */
static ClgEngine describe_compute_engine(const ClgDevice *device, const ClgDriverTraits *traits)
{
    bool is_cpu = traits->units == CLG_UNITS_ARE_CORES;
    if (device->compute_units <= 1)
        return (ClgEngine){.lanes = CLG_MOST_LANES, .takes_turns = is_cpu};
    return (ClgEngine){.lanes = MIN(device->compute_units, CLG_MOST_LANES),
                       .host_cores = is_cpu ? device->compute_units : 0};
}

static uint32_t lanes_for_kernel(const ClgCapacity *capacity, const ClgShape *shape, uint32_t lanes)
{
    const ClgModel *model = capacity->model;
    uint32_t units = model->devices[model->queues[shape->queue].device].compute_units;
    if (units <= 1)
        return clg_capacity_work_groups(capacity, shape) > 1 ? lanes : 1;
    return (uint32_t)ceil(clg_capacity_occupancy(capacity, shape) * lanes);
}

static ClgDemand find_demand(const ClgCapacity *capacity, const ClgShape *shape, ClgIndex compute)
{
    const ClgModel *model = capacity->model;
    ClgIndex device = model->queues[shape->queue].device;
    uint32_t lanes = capacity->engines[compute].lanes;
    if (shape->kind == CLG_COMMAND_MARKER || shape->kind == CLG_COMMAND_BARRIER)
        return (ClgDemand){compute, 0};
    if (shape->kind == CLG_COMMAND_KERNEL)
        return (ClgDemand){compute, lanes_for_kernel(capacity, shape, lanes)};
    if (capacity->traits[device]->runs_on_host)
        return (ClgDemand){compute, model->devices[device].compute_units > 1 ? 1 : lanes};
    if (shape->kind == CLG_COMMAND_READ || shape->kind == CLG_COMMAND_MAP)
        return (ClgDemand){device * ENGINES_PER_DEVICE + ENGINE_DOWNLOAD, 1};
    if (shape->kind == CLG_COMMAND_WRITE || shape->kind == CLG_COMMAND_UNMAP)
        return (ClgDemand){device * ENGINES_PER_DEVICE + ENGINE_UPLOAD, 1};
    return (ClgDemand){compute, lanes};
}

ClgCapacity *clg_capacity_new(const ClgModel *model)
{
    ClgCapacity *capacity = g_new0(ClgCapacity, 1);
    capacity->model = model;
    capacity->traits = g_new(const ClgDriverTraits *, model->n_devices);
    for (ClgIndex i = 0; i < model->n_devices; i++)
        capacity->traits[i] = clg_traits_of_device(&model->devices[i]);
    capacity->n_engines = model->n_devices * ENGINES_PER_DEVICE;
    capacity->engines = g_new0(ClgEngine, capacity->n_engines);
    for (ClgIndex i = 0; i < capacity->n_engines; i++)
        capacity->engines[i].lanes = 1;

    /* All CPU devices of a process run on the same cores. */
    g_autofree ClgIndex *cpu_engine = clg_indexes_new(model->n_processes);
    g_autofree ClgIndex *compute = clg_indexes_new(model->n_devices);
    for (ClgIndex device = 0; device < model->n_devices; device++) {
        compute[device] = device * ENGINES_PER_DEVICE + ENGINE_COMPUTE;
        capacity->engines[compute[device]] =
            describe_compute_engine(&model->devices[device], capacity->traits[device]);
        ClgIndex *shared = &cpu_engine[model->devices[device].process];
        if (capacity->engines[compute[device]].host_cores > 0)
            compute[device] = *shared = MIN(*shared, compute[device]);
    }
    for (ClgIndex i = 0; i < model->n_queues; i++) {
        const ClgQueue *queue = &model->queues[i];
        uint32_t streams = queue->out_of_order ? 2 : 1;
        capacity->engines[compute[queue->device]].n_streams += streams;
        capacity->engines[queue->device * ENGINES_PER_DEVICE + ENGINE_UPLOAD].n_streams += streams;
        capacity->engines[queue->device * ENGINES_PER_DEVICE + ENGINE_DOWNLOAD].n_streams +=
            streams;
    }
    capacity->demands = g_new(ClgDemand, model->n_shapes);
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        const ClgShape *shape = &model->shapes[i];
        capacity->demands[i] =
            find_demand(capacity, shape, compute[model->queues[shape->queue].device]);
    }
    return capacity;
}

void clg_capacity_free(ClgCapacity *capacity)
{
    if (capacity == NULL)
        return;
    g_free(capacity->engines);
    g_free(capacity->demands);
    g_free(capacity->traits);
    g_free(capacity);
}
