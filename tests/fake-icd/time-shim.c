/* Preloaded, it lets a simulated hour pass in a moment. Or it lets only simulated time pass. */
#include "tests/fake-icd/skipped-time.h"

#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>

static _Atomic int64_t *skipped_ns;
static bool is_still;
static bool has_started;

/* The recorder's constructor may read the clock before this one has run. */
__attribute__((constructor)) static void start(void)
{
    if (has_started)
        return;
    has_started = true;
    skipped_ns = skipped_time_map();
    is_still = getenv("FAKE_ICD_STILL_TIME") != NULL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    start();
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (result == 0 && clock == CLOCK_MONOTONIC_RAW && skipped_ns != NULL) {
        if (is_still)
            *time = (struct timespec){0};
        int64_t ns = time->tv_nsec + *skipped_ns;
        time->tv_sec += ns / 1000000000;
        time->tv_nsec = ns % 1000000000;
    }
    return result;
}
