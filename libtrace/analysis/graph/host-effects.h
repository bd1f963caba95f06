/* What the host can see of each command, and so what a wait for it is good for. */
#pragma once

#include "libtrace/model/model.h"

typedef enum {
    CLG_EFFECT_BRINGS_DATA = 1 << 0,     /* a read or a map */
    CLG_EFFECT_WRITES_IN_PLACE = 1 << 1, /* memory that the host can use with no transfer */
    CLG_EFFECT_NEEDS_SOURCE = 1 << 2,    /* it reads such memory, or is a write */
    CLG_EFFECT_UNSEEN = 1 << 3,          /* it may touch anything */
    CLG_EFFECT_UNRECORDED = 1 << 4,      /* the trace is too old to say */
    CLG_EFFECT_RUNS_SINGLY = 1 << 5,     /* it cannot be enqueued again until it has ended */
    CLG_EFFECT_IS_FREED = 1 << 6, /* it uses device memory that is freed with no regard to it */
    CLG_EFFECT_USES_IN_PLACE = 1 << 7, /* it reads or writes a buffer that is host memory */
} ClgHostEffects;

/* ClgHostEffects for each command. */
uint8_t *clg_find_host_effects(const ClgModel *model);
