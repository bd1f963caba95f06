/* Preloaded, it lets a simulated hour pass in a moment. */
#include "tests/fake-icd/skipped-time.h"

#include <sys/syscall.h>
#include <time.h>

static _Atomic int64_t *skipped_ns;

__attribute__((constructor)) static void start(void)
{
    skipped_ns = skipped_time_map();
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (result == 0 && clock == CLOCK_MONOTONIC_RAW && skipped_ns != NULL) {
        int64_t ns = time->tv_nsec + *skipped_ns;
        time->tv_sec += ns / 1000000000;
        time->tv_nsec = ns % 1000000000;
    }
    return result;
}
