#include "tests/trial/simulated-time.h"

#include "tests/fake-icd/skipped-time.h"

#include <sys/syscall.h>
#include <time.h>

enum { NS_PER_S = 1000000000 };

void pass_time(int64_t ns)
{
    static _Atomic int64_t *skipped_ns;
    if (skipped_ns == NULL)
        skipped_ns = skipped_time_map();
    if (skipped_ns != NULL)
        *skipped_ns += ns;
}

int64_t read_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int nanosleep(const struct timespec *length, struct timespec *left)
{
    if (getenv("FAKE_ICD_STILL_TIME") == NULL)
        return (int)syscall(SYS_nanosleep, length, left);
    pass_time((int64_t)length->tv_sec * NS_PER_S + length->tv_nsec);
    return 0;
}
