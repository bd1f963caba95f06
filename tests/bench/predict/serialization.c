/* Independent kernels that take turns. */
#include "tests/bench/predict/pairs.h"

static void finish_lanes(const Bench *bench)
{
    for (int i = 0; i < N_LANES; i++)
        CHECK(clFlush(bench->lanes[i].queue));
    for (int i = 0; i < N_LANES; i++)
        CHECK(clFinish(bench->lanes[i].queue));
}

/* The fix enqueues on both queues before it waits for either. */
static double wait_between_queues(const Bench *bench, int count, double microseconds)
{
    double begin = example_seconds();
    for (int i = 0; i < count; i++) {
        LAUNCH(bench->lanes[0].queue, lasting(bench, 0, microseconds), 1, NULL, NULL);
        if (!bench->fixed)
            CHECK(clFinish(bench->lanes[0].queue));
        LAUNCH(bench->lanes[1].queue, lasting(bench, 1, microseconds * 1.5), 1, NULL, NULL);
        finish_lanes(bench);
    }
    return example_seconds() - begin;
}

static double turns_once(const Bench *bench)
{
    return wait_between_queues(bench, 1, 60000);
}

static double turns_in_loop(const Bench *bench)
{
    return wait_between_queues(bench, 12, 5000);
}

/* Each kernel names the one before it, on the other queue. The fix drops the wait lists. */
static double needless_wait_lists(const Bench *bench)
{
    enum { COUNT = 16 };
    cl_event events[COUNT];
    double begin = example_seconds();
    for (int i = 0; i < COUNT; i++) {
        int lane = i % N_LANES;
        const cl_event *after = i > 0 && !bench->fixed ? &events[i - 1] : NULL;
        LAUNCH(bench->lanes[lane].queue, lasting(bench, lane, 10000), 1, after, &events[i]);
        CHECK(clFlush(bench->lanes[lane].queue));
    }
    finish_lanes(bench);
    double seconds = example_seconds() - begin;
    for (int i = 0; i < COUNT; i++)
        CHECK(clReleaseEvent(events[i]));
    return seconds;
}

/* Two chains, each on a buffer of its own, share a queue. The fix gives each chain a queue. */
static double one_queue(const Bench *bench)
{
    cl_command_queue second_queue = bench->lanes[bench->fixed ? 1 : 0].queue;
    double begin = example_seconds();
    for (int i = 0; i < 10; i++) {
        LAUNCH(bench->lanes[0].queue, lasting(bench, 0, 9000), 1, NULL, NULL);
        LAUNCH(second_queue, lasting(bench, 1, 6000), 1, NULL, NULL);
    }
    finish_lanes(bench);
    return example_seconds() - begin;
}

/* Some drivers block an enqueue that first uses a host buffer until the device is idle. The fix
 * uses each buffer once beforehand, and the time for that counts. */
static double fresh_host_buffers(const Bench *bench)
{
    static cl_ulong results[N_LANES];
    cl_mem buffers[N_LANES];
    cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
    for (int i = 0; i < N_LANES; i++) {
        buffers[i] = example_buffer(&bench->device, flags, sizeof results[i], &results[i]);
        SET_ARG(bench->lanes[i].kernel, 0, cl_mem, buffers[i]);
    }
    double begin = example_seconds();
    for (int i = 0; bench->fixed && i < N_LANES; i++) {
        LAUNCH(bench->lanes[i].queue, lasting(bench, i, 0), 1, NULL, NULL);
        CHECK(clFinish(bench->lanes[i].queue));
    }
    for (int i = 0; i < N_LANES; i++) {
        LAUNCH(bench->lanes[i].queue, lasting(bench, i, 70000), 1, NULL, NULL);
        CHECK(clFlush(bench->lanes[i].queue));
    }
    finish_lanes(bench);
    double seconds = example_seconds() - begin;
    for (int i = 0; i < N_LANES; i++)
        CHECK(clReleaseMemObject(buffers[i]));
    return seconds;
}

/* Only a driver that holds commands back until a flush has this fault. */
static double missing_flush(const Bench *bench)
{
    double begin = example_seconds();
    LAUNCH(bench->lanes[0].queue, lasting(bench, 0, 60000), 1, NULL, NULL);
    if (bench->fixed)
        CHECK(clFlush(bench->lanes[0].queue));
    work_on_host(50000);
    CHECK(clFinish(bench->lanes[0].queue));
    return example_seconds() - begin;
}

const Pair serialization_pairs[] = {
    {"turns-once", "serialized-by-host", turns_once},
    {"turns-in-loop", "serialized-by-host", turns_in_loop},
    {"needless-wait-lists", "serialized-by-dependency", needless_wait_lists},
    {"one-queue", "serialized-by-queue", one_queue},
    {"fresh-host-buffers", "serialized-by-runtime,hidden-blocking", fresh_host_buffers},
    {"missing-flush", "late-flush", missing_flush},
    {0},
};
