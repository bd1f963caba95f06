/* The loops that bench-record times. Prints the loop's seconds, then the peak memory in KiB. */
#include "kernels/example.h"
#include "tests/bench/call-cost.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { BATCH = 1000, MAX_THREADS = 8 };

static const char usage[] =
    "usage: bench-workload batch|each|long|threads|flush|calls|calibrate COUNT "
    "[DEVICE [STEPS [floor]]]";

static const char source[] = "kernel void empty(global uint *out, uint steps) {}\n"
                             "kernel void spin(global uint *out, uint steps) {\n"
                             "    uint x = steps;\n"
                             "    for (uint i = 0; i < steps; i++)\n"
                             "        x = (x ^ (x >> 7)) * 2654435761u + i;\n"
                             "    *out = x;\n"
                             "}\n";

typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    long count;
    long batch;
    bool by_hand; /* the floor: an event for each command and its four times, stored nowhere */
} Loop;

static cl_ulong read_time(cl_event event, cl_profiling_info name)
{
    cl_ulong time;
    CHECK(clGetEventProfilingInfo(event, name, sizeof time, &time, NULL));
    return time;
}

static void launch(const Loop *loop, cl_event *event)
{
    const size_t one = 1;
    CHECK(clEnqueueNDRangeKernel(loop->queue, loop->kernel, 1, NULL, &one, &one, 0, NULL, event));
}

static void *run_loop(void *data)
{
    const Loop *loop = data;
    cl_event events[BATCH];
    for (long done = 0; done < loop->count; done += loop->batch) {
        long length = loop->count - done < loop->batch ? loop->count - done : loop->batch;
        for (long i = 0; i < length; i++)
            launch(loop, loop->by_hand ? &events[i] : NULL);
        CHECK(clFinish(loop->queue));
        for (long i = 0; loop->by_hand && i < length; i++) {
            for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED;
                 name <= CL_PROFILING_COMMAND_END; name++)
                read_time(events[i], name);
            CHECK(clReleaseEvent(events[i]));
        }
    }
    return NULL;
}

/* The cheapest call that is recorded, so that the recorder's own cost stands out. */
static void *run_flushes(void *data)
{
    const Loop *loop = data;
    for (long i = 0; i < loop->count; i++)
        CHECK(clFlush(loop->queue));
    return NULL;
}

/* The steps that make the kernel take `microseconds`. */
static long calibrate(const Loop *loop, cl_uint steps, long microseconds)
{
    cl_ulong fastest_ns = CL_ULONG_MAX;
    for (int i = 0; i < 50; i++) {
        cl_event event;
        launch(loop, &event);
        CHECK(clWaitForEvents(1, &event));
        cl_ulong ns = read_time(event, CL_PROFILING_COMMAND_END) -
                      read_time(event, CL_PROFILING_COMMAND_START);
        fastest_ns = ns < fastest_ns ? ns : fastest_ns;
        CHECK(clReleaseEvent(event));
    }
    return (long)((double)steps * (double)microseconds * 1000 / (double)fastest_ns);
}

static double time_loops(Loop *loops, int n_threads, void *(*body)(void *))
{
    pthread_t threads[MAX_THREADS];
    double start = example_seconds();
    for (int i = 1; i < n_threads; i++) {
        if (pthread_create(&threads[i], NULL, body, &loops[i]) != 0)
            example_fail("cannot start a thread");
    }
    body(&loops[0]);
    for (int i = 1; i < n_threads; i++)
        pthread_join(threads[i], NULL);
    return example_seconds() - start;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        example_fail("%s", usage);
    const char *mode = argv[1];
    long count = strtol(argv[2], NULL, 10);
    cl_uint steps = argc > 4 ? (cl_uint)strtoul(argv[4], NULL, 10) : 50000;
    bool calibrating = strcmp(mode, "calibrate") == 0;
    bool by_hand = calibrating || argc > 5;
    bool spins = calibrating || strcmp(mode, "long") == 0;
    int n_threads = strcmp(mode, "threads") == 0 ? MAX_THREADS : 1;

    ExampleDevice device = example_open(argc > 3 ? argv[3] : NULL, source);
    Loop loops[MAX_THREADS];
    for (int i = 0; i < n_threads; i++) {
        loops[i] = (Loop){example_queue(&device, by_hand ? CL_QUEUE_PROFILING_ENABLE : 0),
                          example_kernel(&device, spins ? "spin" : "empty"), count / n_threads,
                          strcmp(mode, "each") == 0 ? 1 : BATCH, by_hand};
        SET_ARG(loops[i].kernel, 0, cl_mem,
                example_buffer(&device, CL_MEM_READ_WRITE, sizeof(cl_uint), NULL));
        SET_ARG(loops[i].kernel, 1, cl_uint, steps);
        launch(&loops[i], NULL); /* some drivers compile at the first launch */
        CHECK(clFinish(loops[i].queue));
    }
    if (strcmp(mode, "calls") == 0) {
        call_cost_print(loops[0].queue, loops[0].kernel, count);
        return 0;
    }
    if (calibrating)
        printf("%ld\n", calibrate(&loops[0], steps, count));
    else
        printf("%.9f\n",
               time_loops(loops, n_threads, strcmp(mode, "flush") == 0 ? run_flushes : run_loop));
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    printf("%ld\n", used.ru_maxrss);
    return 0;
}
