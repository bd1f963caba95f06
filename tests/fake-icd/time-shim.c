/* Preloaded, it lets a simulated hour pass in a moment. Or it lets only simulated time pass,
 * or only the time in which a program of one thread has a core. */
#include "tests/fake-icd/skipped-time.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>

static _Atomic int64_t *skipped_ns;
static bool is_still;
static bool has_started;
static int64_t cpu_origin_ns; /* the clock less the thread's CPU time, if it follows that */

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    syscall(SYS_clock_gettime, clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The recorder's constructor may read the clock before this one has run. */
__attribute__((constructor)) static void start(void)
{
    if (has_started)
        return;
    has_started = true;
    skipped_ns = skipped_time_map();
    is_still = getenv("FAKE_ICD_STILL_TIME") != NULL;
    if (getenv("FAKE_ICD_CPU_TIME") != NULL)
        cpu_origin_ns = read_clock(CLOCK_MONOTONIC_RAW) - read_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    start();
    if (clock != CLOCK_MONOTONIC_RAW)
        return (int)syscall(SYS_clock_gettime, clock, time);
    int64_t ns = skipped_ns != NULL ? *skipped_ns : 0;
    if (cpu_origin_ns != 0)
        ns += cpu_origin_ns + read_clock(CLOCK_THREAD_CPUTIME_ID);
    else if (!is_still)
        ns += read_clock(clock);
    *time = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}

/* The capture library sleeps until a launch has ended, which it never would in still time. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int nanosleep(const struct timespec *length, struct timespec *left)
{
    if (skipped_ns == NULL || getenv("CLGANTT_CAPTURE") == NULL)
        return (int)syscall(SYS_nanosleep, length, left);
    *skipped_ns += (int64_t)length->tv_sec * 1000000000 + length->tv_nsec;
    return 0;
}

/* A thread's work takes no simulated time, so joining it can be made to. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int pthread_join(pthread_t thread, void **result)
{
    const char *length = getenv("FAKE_ICD_JOIN_NS");
    if (length != NULL && skipped_ns != NULL)
        *skipped_ns += strtoll(length, NULL, 10);
    __typeof__(pthread_join) *next = dlsym(RTLD_NEXT, "pthread_join");
    return next(thread, result);
}
