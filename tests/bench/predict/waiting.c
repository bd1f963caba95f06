/* Waits and blocking transfers in loops. The fix is one wait after the loop. */
#include "tests/bench/predict/pairs.h"

#include <pthread.h>

static double finish_after_each(const Bench *bench, int lane, int count, double microseconds,
                                size_t groups)
{
    cl_command_queue queue = bench->lanes[lane].queue;
    cl_kernel kernel = lasting(bench, lane, microseconds);
    double begin = example_seconds();
    for (int i = 0; i < count; i++) {
        LAUNCH(queue, kernel, groups, NULL, NULL);
        if (!bench->fixed)
            CHECK(clFinish(queue));
    }
    CHECK(clFinish(queue));
    return example_seconds() - begin;
}

static double short_kernels(const Bench *bench)
{
    return finish_after_each(bench, 0, 4000, 15, 1);
}

static double wide_kernels(const Bench *bench)
{
    return finish_after_each(bench, 0, 1500, 60, bench->compute_units);
}

static double three_wait_sites(const Bench *bench)
{
    cl_command_queue queue = bench->lanes[0].queue;
    double begin = example_seconds();
    for (int i = 0; i < 1000; i++) {
        cl_event events[2];
        LAUNCH(queue, lasting(bench, 0, 10), 1, NULL, &events[0]);
        if (!bench->fixed)
            CHECK(clWaitForEvents(1, &events[0]));
        LAUNCH(queue, lasting(bench, 0, 50), 1, NULL, NULL);
        LAUNCH(queue, lasting(bench, 0, 5), 1, NULL, &events[1]);
        if (!bench->fixed)
            CHECK(clWaitForEvents(1, &events[1]));
        LAUNCH(queue, lasting(bench, 0, 25), 1, NULL, NULL);
        if (!bench->fixed)
            CHECK(clFinish(queue));
        CHECK(clReleaseEvent(events[0]));
        CHECK(clReleaseEvent(events[1]));
    }
    CHECK(clFinish(queue));
    return example_seconds() - begin;
}

__attribute__((noinline)) static void run_kernel(const Bench *bench, double microseconds)
{
    LAUNCH(bench->lanes[0].queue, lasting(bench, 0, microseconds), 1, NULL, NULL);
    if (!bench->fixed)
        CHECK(clFinish(bench->lanes[0].queue));
}

/* The host prepares each launch, so without the waits it also works beside the device. */
static double wait_in_helper(const Bench *bench)
{
    double begin = example_seconds();
    for (int i = 0; i < 800; i++) {
        work_on_host(30);
        run_kernel(bench, 80);
        work_on_host(15);
        run_kernel(bench, 40);
    }
    CHECK(clFinish(bench->lanes[0].queue));
    return example_seconds() - begin;
}

static void *drive_second_lane(void *bench)
{
    finish_after_each(bench, 1, 2500, 25, 1);
    return NULL;
}

static double two_threads(const Bench *bench)
{
    double begin = example_seconds();
    pthread_t thread;
    if (pthread_create(&thread, NULL, drive_second_lane, (void *)bench) != 0)
        example_fail("cannot start a thread");
    finish_after_each(bench, 0, 3000, 20, 1);
    pthread_join(thread, NULL);
    return example_seconds() - begin;
}

enum { TRANSFERS = 2500 };
static cl_ulong values[TRANSFERS];

static double blocking_writes(const Bench *bench)
{
    const Lane *lane = &bench->lanes[0];
    const size_t size = sizeof values[0];
    cl_kernel kernel = lasting(bench, 0, 25);
    cl_mem all = example_buffer(&bench->device, CL_MEM_READ_WRITE, sizeof values, NULL);
    double begin = example_seconds();
    if (bench->gathered)
        CHECK(clEnqueueWriteBuffer(lane->queue, all, CL_TRUE, 0, sizeof values, values, 0, NULL,
                                   NULL));
    for (size_t i = 0; i < TRANSFERS; i++) {
        if (bench->gathered)
            CHECK(clEnqueueCopyBuffer(lane->queue, all, lane->result, i * size, 0, size, 0, NULL,
                                      NULL));
        else
            CHECK(clEnqueueWriteBuffer(lane->queue, lane->result, !bench->fixed, 0, size,
                                       &values[i], 0, NULL, NULL));
        LAUNCH(lane->queue, kernel, 1, NULL, NULL);
    }
    CHECK(clFinish(lane->queue));
    double seconds = example_seconds() - begin;
    CHECK(clReleaseMemObject(all));
    return seconds;
}

static double blocking_reads(const Bench *bench)
{
    const Lane *lane = &bench->lanes[0];
    const size_t size = sizeof values[0];
    cl_kernel kernel = lasting(bench, 0, 30);
    cl_mem all = example_buffer(&bench->device, CL_MEM_READ_WRITE, sizeof values, NULL);
    double begin = example_seconds();
    for (size_t i = 0; i < TRANSFERS; i++) {
        LAUNCH(lane->queue, kernel, 1, NULL, NULL);
        if (bench->gathered)
            CHECK(clEnqueueCopyBuffer(lane->queue, lane->result, all, 0, i * size, size, 0, NULL,
                                      NULL));
        else
            CHECK(clEnqueueReadBuffer(lane->queue, lane->result, !bench->fixed, 0, size, &values[i],
                                      0, NULL, NULL));
    }
    if (bench->gathered)
        CHECK(clEnqueueReadBuffer(lane->queue, all, CL_TRUE, 0, sizeof values, values, 0, NULL,
                                  NULL));
    CHECK(clFinish(lane->queue));
    double seconds = example_seconds() - begin;
    CHECK(clReleaseMemObject(all));
    return seconds;
}

const Pair waiting_pairs[] = {
    {"short-kernels", "wait-in-loop", short_kernels},
    {"wide-kernels", "wait-in-loop", wide_kernels},
    {"three-wait-sites", "wait-in-loop", three_wait_sites},
    {"wait-in-helper", "wait-in-loop", wait_in_helper},
    {"two-threads", "wait-in-loop", two_threads},
    {"blocking-writes", "blocking-transfer-in-loop", blocking_writes},
    {"blocking-reads", "blocking-transfer-in-loop", blocking_reads},
    {0},
};
