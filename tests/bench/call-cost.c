/* Two runs of a loop differ by more than the recorder costs. So one process takes turns between
 * the driver's dispatch table, which no tracer sees, and other ways to make the same calls. */
#include "tests/bench/call-cost.h"

#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 500, MOST_ROUNDS = 1000, RECORD_SIZE = 32, LOCKS = 3, READINGS = 100000 };

typedef enum { FLUSH, BATCH, EACH, EVENT, N_LOOPS } LoopKind;

/* The last three add to the direct call one thing that the recorder does. */
typedef enum { DIRECT, LINKED, WITH_CLOCK, WITH_LOCKS, WITH_STORE, N_WAYS } Way;

typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    char *cursor; /* in a shared mapping of a new file */
} Subject;

static void read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
}

static void read_counter(void)
{
#ifdef __x86_64__
    __asm__ volatile("rdtsc" : : : "rax", "rdx");
#endif
}

static void before_call(Subject *subject, Way way)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (way == WITH_CLOCK)
        read_clock();
    for (int i = 0; way == WITH_LOCKS && i < LOCKS; i++) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    if (way == WITH_STORE)
        subject->cursor = (char *)memset(subject->cursor, 1, RECORD_SIZE) + RECORD_SIZE;
}

#define CALL(subject, way, function, ...)                                                          \
    do {                                                                                           \
        const cl_icd_dispatch *driver = *(cl_icd_dispatch **)(subject)->queue;                     \
        before_call(subject, way);                                                                 \
        CHECK((way) == LINKED ? function(__VA_ARGS__) : driver->function(__VA_ARGS__));            \
        if ((way) == WITH_CLOCK)                                                                   \
            read_clock();                                                                          \
    } while (0)

static double time_step(Subject *subject, LoopKind loop, Way way)
{
    const size_t one = 1;
    double start = example_seconds();
    for (int i = 1; i <= STEPS; i++) {
        cl_event event = NULL;
        if (loop == FLUSH)
            CALL(subject, way, clFlush, subject->queue);
        else
            CALL(subject, way, clEnqueueNDRangeKernel, subject->queue, subject->kernel, 1, NULL,
                 &one, &one, 0, NULL, loop == EVENT ? &event : NULL);
        if (loop == EVENT) {
            CALL(subject, way, clWaitForEvents, 1, &event);
            CALL(subject, way, clReleaseEvent, event);
        } else if (loop == EACH || i == STEPS) {
            CALL(subject, way, clFinish, subject->queue);
        }
    }
    return (example_seconds() - start) * 1e9 / STEPS;
}

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The mean of the middle half. It leaves out rare costs, such as that of a new chunk of spool. */
static double typical(double *values, long count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    long outer = count / 4;
    double sum = 0;
    for (long i = outer; i < count - outer; i++)
        sum += values[i];
    return sum / (double)(count - 2 * outer);
}

static void print_loop(Subject *subject, LoopKind loop, long rounds)
{
    static const char *const names[N_LOOPS] = {"flush", "batch", "each", "event"};
    static double ns[N_WAYS][MOST_ROUNDS];
    for (long round = 0; round < rounds; round++) {
        for (long turn = 0; turn < N_WAYS; turn++) {
            /* As N_WAYS is a prime, each way follows each other one equally often. */
            Way way = (Way)((round + turn * (round % (N_WAYS - 1) + 1)) % N_WAYS);
            ns[way][round] = time_step(subject, loop, way);
        }
        for (Way way = LINKED; way < N_WAYS; way++)
            ns[way][round] -= ns[DIRECT][round];
    }
    printf("%s", names[loop]);
    for (Way way = DIRECT; way < N_WAYS; way++)
        printf(" %.1f", typical(ns[way], rounds));
    printf("\n");
}

static double time_reading(void (*reading)(void))
{
    double start = example_seconds();
    for (int i = 0; i < READINGS; i++)
        reading();
    return (example_seconds() - start) * 1e9 / READINGS;
}

static char *map_new_file(size_t size)
{
    char name[] = "call-cost-XXXXXX";
    int file = mkstemp(name);
    if (file < 0 || unlink(name) != 0 || ftruncate(file, (off_t)size) != 0)
        example_fail("cannot make a file in this folder");
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED)
        example_fail("cannot map a file in this folder");
    close(file);
    return mapping;
}

void call_cost_print(cl_command_queue queue, cl_kernel kernel, long rounds)
{
    if (rounds < 1 || rounds > MOST_ROUNDS)
        example_fail("the count of rounds must be 1 to %d", MOST_ROUNDS);
    Subject subject = {queue, kernel,
                       map_new_file((size_t)rounds * N_LOOPS * 3 * STEPS * RECORD_SIZE)};
    for (LoopKind loop = FLUSH; loop < N_LOOPS; loop++)
        print_loop(&subject, loop, rounds);
    printf("readings %.1f %.1f\n", time_reading(read_clock), time_reading(read_counter));
}
