/* The limits of `clgantt check`, as people type them: "idle=5%", "wall = 1,5 s", "saving 2MS",
 * "kernel:blur=3ms". */
#pragma once

#include "libtrace/model/quantity.h"

typedef struct {
    const char *name;
    unsigned units;     /* ClgUnit bits */
    bool takes_subject; /* it may be written NAME:SUBJECT=VALUE */
} ClgLimitKind;

typedef struct {
    const char *name;    /* one of those offered */
    const char *subject; /* as by clg_quantity_fold, and interned; or NULL */
    ClgQuantity most;
} ClgLimit;

/* Returns an array of ClgLimit. One limit may be spread over several words. `kinds` ends with one
 * that has no name. */
GArray *clg_limits_parse(char **words, const ClgLimitKind *kinds, GError **error);
