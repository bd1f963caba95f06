/* The limits of `clgantt check`, as people type them: "idle=5%", "wall = 1,5 s", "saving 2MS". */
#pragma once

#include "libtrace/model/model.h"

typedef struct {
    const char *name; /* one of those offered, interned */
    bool is_share;
    double value; /* nanoseconds, or a share where 1 is the whole */
} ClgLimit;

/* Returns an array of ClgLimit. One limit may be spread over several words. */
GArray *clg_limits_parse(char **words, const char *const *names, GError **error);
