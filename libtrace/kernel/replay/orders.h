/* What a worker is asked, and its answer. The two processes share one of these in memory, and each
 * sends a byte when it is the other's turn. */
#pragma once

#include "libtrace/kernel/file/capture.h"
#include "libtrace/kernel/lines/tally.h"
#include "libtrace/kernel/replay/peaks.h"

typedef enum {
    CLG_ORDER_LIST,  /* gives `devices` */
    CLG_ORDER_CHECK, /* fills every storage, launches once, and gives `limits` and `outputs` */
    CLG_ORDER_TIME,  /* gives the median of `repeats` launches, filling what is written before each
                      */
    CLG_ORDER_PEAKS,
    CLG_ORDER_COUNT, /* gives `tally`, and is all that a worker with the simulator does */
} ClgOrderKind;

/* A way to make the launch. */
typedef struct {
    uint32_t edition;
    uint64_t local[3];  /* all 0 lets the driver choose */
    uint64_t global[3]; /* all 0 keeps the captured one */
} ClgVariant;

static inline uint64_t clg_variant_global_size(const ClgVariant *variant,
                                               const ClgSavedLaunch *launch, int dimension)
{
    return variant->global[0] != 0 ? variant->global[dimension]
                                   : (uint64_t)launch->global[dimension];
}

typedef struct {
    ClgOrderKind kind;
    ClgVariant variant;
    uint32_t repeats;
    bool in_doubles;       /* for the peaks */
    uint32_t optimization; /* for a count: 0 for the most, and less with each step up */
} ClgOrder;

enum { CLG_N_OPTIMIZATIONS = 2 };

typedef struct {
    uint64_t largest_group;
    uint64_t largest_sizes[3];
    bool has_required_size;
    bool uses_local_memory;
    int64_t private_bytes; /* -1 where the driver does not tell */
} ClgKernelLimits;

typedef struct {
    ClgOrder order;
    bool is_zeroed[CLG_MOST_SAVED_OBJECTS];  /* for each storage, in a check */
    bool is_written[CLG_MOST_SAVED_OBJECTS]; /* by the launch */

    _Atomic int64_t launched_ns; /* when the worker last began a launch; 0 while it builds */
    _Atomic bool is_built;
    char failure[8192];     /* empty if there was none */
    bool has_kernel_failed; /* which is how a GPU shows a crash */
    ClgTime ns;
    uint32_t n_devices;
    ClgReplayDevice devices[CLG_MOST_DEVICES];
    ClgKernelLimits limits;
    ClgPeaks peaks;
    ClgKernelTally tally;
    uint8_t outputs[]; /* each storage after the other */
} ClgBulletin;

/* All that workers need to know. */
typedef struct {
    const ClgCapture *capture;
    GPtrArray *editions; /* ClgKernelCode; a worker knows those that were there at its start */
    char *folder;        /* a private one */
    ClgBulletin *bulletin;
} ClgWorkshop;

enum { CLG_SIMULATOR = -1 };

/* The life of a worker, for the device with that index or CLG_SIMULATOR. In serve.c. */
_Noreturn void clg_serve_orders(const ClgWorkshop *shop, int device, int channel);
