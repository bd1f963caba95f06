#include "libtrace/drivers/traits.h"

#include <stddef.h>
#include <string.h>

#define ON_HOST                                                                                    \
    .kernels_are_isolated = true, .runs_on_host = true, .timestamps_are_cheap = true,              \
    .units = CLG_UNITS_ARE_CORES, .unit_lanes = 1, .chosen_group_size = 8,                         \
    .cached_build_ns = 60000000
#define CPU ON_HOST, .compiles_at_launch = true, .overlaps_queues = true

/* An event costs 9 to 10 µs on an NVIDIA H200, and nothing measurable on PoCL. A cached build takes
 * 8 ms there, and 35 to 60 ms on PoCL. */
#define DISCRETE .chosen_group_size = 128, .event_cost_ns = 10000, .cached_build_ns = 10000000
#define GPU(resident, lanes)                                                                       \
    DISCRETE, .units = CLG_UNITS_HOLD_GROUPS, .unit_work_items = (resident),                       \
              .unit_lanes = (lanes), .kernels_are_isolated = true

/* On an H200, reading the clock takes 2.8 µs, and a kernel's enqueue takes 11.7 µs with timestamps
 * and 4.3 µs without. */
#define NVIDIA_STAMPS                                                                              \
    {                                                                                              \
        .clock_readings = 2.5, .device_ns = 3300, .late_end_ns = 900, .early_start_ns = 2000       \
    }

#define STANDARD_QUERIES .argument_queries_are_safe = true
#define INERT_QUERIES STANDARD_QUERIES, .end_query_is_inert = true
#define LIGHT_EVENTS .events_are_plentiful = true, .events_let_buffers_go = true
#define RUSTICL STANDARD_QUERIES, .events_are_plentiful = true, .times_need_no_profiling = true

enum { ANY_TYPE = -1 };

/* The first row that fits counts. PoCL, NVIDIA, Intel's CPU runtime, rusticl and Oclgrind were
 * measured, as `make check-driver` does; the other rows are from the drivers' source. */
static const struct {
    const char *platform; /* the start of its name */
    int type;
    ClgDriverTraits traits;
} rows[] = {
    {"Portable Computing Language",
     CLG_DEVICE_CPU,
     {CPU, INERT_QUERIES, .handoff_ns = 1000, .end_proves_success = true,
      .blocking_writes_wait = true}},
    /* Its other devices answer queries with the same code. What a unit is depends on the back end:
     * a multiprocessor under CUDA, and an execution unit under Level Zero. */
    {"Portable Computing Language",
     CLG_DEVICE_GPU,
     {DISCRETE, INERT_QUERIES, .end_proves_success = true, .kernels_are_isolated = true}},
    {"Portable Computing Language",
     ANY_TYPE,
     {DISCRETE, INERT_QUERIES, .end_proves_success = true}},
    /* A command behind a user event has an END, even if it has failed or is still held back. */
    {"NVIDIA",
     CLG_DEVICE_GPU,
     {GPU(2048, 128), INERT_QUERIES, .drops_empty_properties = true, .pageable_memory_blocks = true,
      .first_host_use_blocks = true, .stamps = NVIDIA_STAMPS, .handoff_ns = 1300,
      .tells_private_memory = true, .full_queue_blocks_all = true, .blocking_writes_wait = true,
      .overlaps_queues = true}},
    /* 40 wavefronts of 64. */
    {"AMD Accelerated Parallel Processing",
     CLG_DEVICE_GPU,
     {GPU(2560, 64), INERT_QUERIES, .tells_private_memory = true}},
    /* Its units are execution units, of 7 threads that are about 16 wide. On newer chips the END
     * query can wait and flush. */
    {"Intel",
     CLG_DEVICE_GPU,
     {GPU(112, 8), STANDARD_QUERIES, LIGHT_EVENTS, .tells_private_memory = true,
      .tells_spills = true}},
    {"Intel",
     CLG_DEVICE_CPU,
     {ON_HOST, STANDARD_QUERIES, LIGHT_EVENTS, .overlaps_queues = true, .early_write_bytes = 511,
      .handoff_ns = 3000}},
    /* In Mesa 25 the END query waits for a running command. In Mesa 22 an event keeps buffers. */
    {"rusticl", CLG_DEVICE_CPU, {ON_HOST, RUSTICL}},
    {"rusticl", CLG_DEVICE_GPU, {GPU(1024, 32), RUSTICL}},
    /* It reports one compute unit on any GPU. */
    {"clvk", ANY_TYPE, {DISCRETE, INERT_QUERIES, .kernels_are_isolated = true}},
    /* It claims every type of device, and interprets one command at a time. */
    {"Oclgrind", ANY_TYPE, {ON_HOST, INERT_QUERIES, .times_need_no_profiling = true}},
    /* XRT prints an error for each query of a pending event, or of an argument's qualifiers. */
    {"Xilinx", ANY_TYPE, {DISCRETE}},

    {"", CLG_DEVICE_CPU, {CPU, STANDARD_QUERIES}},
    {"", CLG_DEVICE_GPU, {GPU(1024, 32), STANDARD_QUERIES}},
    {"", ANY_TYPE, {DISCRETE}},
};

const ClgDriverTraits *clg_driver_traits(const char *platform, ClgDeviceType type)
{
    size_t i = 0;
    while ((rows[i].type != ANY_TYPE && rows[i].type != (int)type) ||
           strncmp(platform, rows[i].platform, strlen(rows[i].platform)) != 0)
        i++;
    return &rows[i].traits;
}
