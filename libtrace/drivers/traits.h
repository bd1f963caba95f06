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

/* What it costs a driver to take a command's timestamps; all 0 if nothing, or if not measured. */
typedef struct {
    /* What they add to the enqueue call, in units of the time from QUEUED to SUBMIT. That time is
     * one reading of the device's clock, so each trace shows how long one takes on its machine. */
    double clock_readings;
    int64_t device_ns;      /* added to the command's length */
    int64_t late_end_ns;    /* how much of that still shows if the device was idle before */
    int64_t early_start_ns; /* the part of its launch that an idle device counts as running */
} ClgStampCost;

/* False and 0 are the cautious values, which an unknown driver gets. */
typedef struct {
    /* What the recorder may ask. */
    bool end_query_is_inert;        /* END of a pending command: no flush, wait or message */
    bool end_proves_success;        /* a failed command has no END */
    bool argument_queries_are_safe; /* those about a kernel are silent, and their values standard */
    bool events_are_plentiful;      /* tens of thousands can be held, at the cost of memory alone */
    bool events_let_buffers_go;     /* that of a finished command keeps none of them alive */
    bool timestamps_are_cheap;      /* they come from memory, so are best read while it is busy */
    bool tells_private_memory;      /* a kernel's figure is what did not fit into registers */
    bool times_need_no_profiling;   /* their query succeeds on any queue, so must not be refused */
    bool drops_empty_properties;    /* a queue made with the list {0} says that it had none */
    bool tells_spills;              /* through Intel's query */

    /* How commands run. */
    bool runs_on_host;           /* on the program's cores and in its memory */
    bool compiles_at_launch;     /* a kernel, again for each local size */
    bool pageable_memory_blocks; /* in a transfer's call, even one asked not to block */
    bool kernels_are_isolated;   /* no channels join them, as on an FPGA */
    bool first_host_use_blocks;  /* of a buffer with host data: its enqueue waits for all kernels */
    bool blocking_writes_wait;   /* for their own end, which the specification does not ask */
    bool full_queue_blocks_all;  /* an enqueue that waits for room holds up other threads' too */
    bool overlaps_queues;        /* known to run kernels of different queues at once */

    /* A blocking write of up to this size is known to return without waiting for anything. */
    int64_t early_write_bytes;

    /* What a compute unit holds. */
    ClgUnitMeaning units;
    uint32_t unit_work_items; /* resident at once, under CLG_UNITS_HOLD_GROUPS */
    uint32_t unit_lanes;      /* work-items that it executes at once */
    uint32_t
        chosen_group_size; /* the least that the driver tends to choose for a NULL local size */

    /* The most that timing a command may add to it, by which --sampled tells long commands. */
    int64_t event_cost_ns;

    ClgStampCost stamps;

    /* What a queued command costs an untraced program beyond its work; 0 if not measured. */
    int64_t handoff_ns;

    /* What building a small program takes when the driver has it in its cache. */
    int64_t cached_build_ns;
} ClgDriverTraits;

/* `platform` is CL_PLATFORM_NAME. */
const ClgDriverTraits *clg_driver_traits(const char *platform, ClgDeviceType type);
