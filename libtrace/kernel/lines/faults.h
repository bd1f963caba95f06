/* The faults that the counts of a kernel's lines show. */
#pragma once

#include "libtrace/kernel/lines/tally.h"

typedef struct {
    const ClgKernelTally *tally;
    ClgDeviceType target;
    int64_t private_bytes;     /* as the target's driver tells them, or -1 */
    bool has_single_constants; /* it is built with that option, which Oclgrind ignores */
    uint32_t dimensions;       /* of the launch */
} ClgLineScene;

/* Its strings are phrases. */
typedef struct {
    const char *rule;
    const ClgLineTally *line; /* where it wastes most */
    double share;             /* of the kernel's work, over all lines */
    const char *message;
    const char *advice;
} ClgLineFault;

/* At most one for each rule, the largest first. */
GArray *clg_find_line_faults(const ClgLineScene *scene);
