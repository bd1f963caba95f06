/* The clock that tests/fake-icd/time-shim.c gives all processes of a test. */
#pragma once

#include "tests/fake-icd/skipped-time.h"

#include <time.h>

static inline void pass_time(int64_t ns)
{
    static _Atomic int64_t *skipped_ns;
    if (skipped_ns == NULL)
        skipped_ns = skipped_time_map();
    if (skipped_ns != NULL)
        *skipped_ns += ns;
}

static inline int64_t read_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
