/* What we know of OpenCL drivers. No other code tests a platform's name or a device's type. The
 * recorder uses this too, so it needs only libc. */
#pragma once

#include "libtrace/model/kinds.h"

#include <stdbool.h>
#include <stdint.h>

/* What CL_DEVICE_MAX_COMPUTE_UNITS counts. */
typedef enum {
    CLG_UNITS_SAY_NOTHING, /* a constant, or an FPGA's loaded kernels */
    CLG_UNITS_ARE_CORES,   /* host cores; each runs one work-group at a time */
    CLG_UNITS_HOLD_GROUPS, /* each runs several work-groups at once */
} ClgUnitMeaning;

/* False and 0 are the cautious values, which an unknown driver gets. */
typedef struct {
    /* What the recorder may ask. */
    bool end_query_is_inert;        /* END of a pending command: no flush, wait or message */
    bool end_proves_success;        /* a failed command has no END */
    bool argument_queries_are_safe; /* those about a kernel are silent, and their values standard */
    bool events_are_plentiful;      /* tens of thousands can be held, at the cost of memory alone */
    bool events_let_buffers_go;     /* that of a finished command keeps none of them alive */
    bool timestamps_are_cheap;      /* they come from memory, so are best read while it is busy */

    /* How commands run. */
    bool runs_on_host;           /* on the program's cores and in its memory */
    bool compiles_at_launch;     /* a kernel, again for each local size */
    bool pageable_memory_blocks; /* in a transfer's call, even one asked not to block */
    bool kernels_are_isolated;   /* no channels join them, as on an FPGA */
    bool first_host_use_blocks;  /* of a buffer with host data: its enqueue waits for all kernels */
    bool blocking_writes_wait;   /* for their own end, which the specification does not ask */
    bool overlaps_queues;        /* known to run kernels of different queues at once */

    /* A blocking write of up to this size is known to return without waiting for anything. */
    int64_t early_write_bytes;

    /* What a compute unit holds. */
    ClgUnitMeaning units;
    uint32_t unit_work_items; /* resident at once, under CLG_UNITS_HOLD_GROUPS */
    uint32_t unit_lanes;      /* work-items that it executes at once */
    uint32_t
        chosen_group_size; /* the least that the driver tends to choose for a NULL local size */

    /* What timing a command adds to it. An unknown device is taken to be as slow as the slowest. */
    int64_t event_cost_ns;

    /* Where that was measured: how much of it shows in the command's own length. Else 0. */
    int64_t event_lengthening_ns;

    /* What profiling adds to a write that has no event, merely by being on for the queue. */
    int64_t profiled_write_ns;

    /* What building a small program takes when the driver has it in its cache. */
    int64_t cached_build_ns;
} ClgDriverTraits;

/* `platform` is CL_PLATFORM_NAME. */
const ClgDriverTraits *clg_driver_traits(const char *platform, ClgDeviceType type);
