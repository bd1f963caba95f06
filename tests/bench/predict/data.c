/* Data that is moved needlessly, in pieces that are too small, or with nothing beside it. */
#include "tests/bench/predict/pairs.h"

#include <stdlib.h>
#include <string.h>

enum { LARGE = 16 << 20 };

/* Ordinary memory whose pages exist. */
static char *touched_array(size_t size)
{
    return memset(example_allocate(size, 1), 1, size);
}

/* A buffer that the driver has allocated already. */
static cl_mem used_buffer(const Bench *bench, cl_mem_flags flags, size_t size)
{
    const cl_uint zero = 0;
    cl_command_queue queue = bench->lanes[0].queue;
    cl_mem buffer = example_buffer(&bench->device, flags, size, NULL);
    CHECK(clEnqueueFillBuffer(queue, buffer, &zero, sizeof zero, 0, size, 0, NULL, NULL));
    CHECK(clFinish(queue));
    return buffer;
}

/* The fix writes the table once. */
static double same_table(const Bench *bench)
{
    cl_command_queue queue = bench->lanes[0].queue;
    cl_mem table = used_buffer(bench, CL_MEM_READ_ONLY, LARGE);
    char *contents = touched_array(LARGE);
    double begin = example_seconds();
    for (int i = 0; i < 60; i++) {
        if (i == 0 || !bench->fixed)
            CHECK(clEnqueueWriteBuffer(queue, table, CL_TRUE, 0, LARGE, contents, 0, NULL, NULL));
        LAUNCH(queue, lasting(bench, 0, 1000), 1, NULL, NULL);
    }
    CHECK(clFinish(queue));
    double seconds = example_seconds() - begin;
    CHECK(clReleaseMemObject(table));
    free(contents);
    return seconds;
}

/* The fix drops the read and the write. */
static double there_and_back(const Bench *bench)
{
    cl_command_queue queue = bench->lanes[0].queue;
    cl_mem state = used_buffer(bench, CL_MEM_READ_WRITE, LARGE);
    char *copy = touched_array(LARGE);
    SET_ARG(bench->lanes[0].kernel, 0, cl_mem, state);
    double begin = example_seconds();
    for (cl_uint i = 0; i < 30; i++) {
        SET_ARG(bench->lanes[0].kernel, 1, cl_uint, i);
        LAUNCH(queue, lasting(bench, 0, 1000), 1, NULL, NULL);
        if (bench->fixed)
            continue;
        CHECK(clEnqueueReadBuffer(queue, state, CL_TRUE, 0, LARGE, copy, 0, NULL, NULL));
        CHECK(clEnqueueWriteBuffer(queue, state, CL_TRUE, 0, LARGE, copy, 0, NULL, NULL));
    }
    CHECK(clFinish(queue));
    double seconds = example_seconds() - begin;
    CHECK(clReleaseMemObject(state));
    free(copy);
    return seconds;
}

/* The fix writes all rows with one command. */
static double row_by_row(const Bench *bench)
{
    const size_t size = 2000000;
    const size_t step = bench->fixed ? size : 200;
    cl_command_queue queue = bench->lanes[0].queue;
    cl_mem picture = used_buffer(bench, CL_MEM_READ_ONLY, size);
    char *rows = touched_array(size);
    double begin = example_seconds();
    for (size_t at = 0; at < size; at += step)
        CHECK(clEnqueueWriteBuffer(queue, picture, CL_FALSE, at, step, rows + at, 0, NULL, NULL));
    CHECK(clFinish(queue));
    double seconds = example_seconds() - begin;
    CHECK(clReleaseMemObject(picture));
    free(rows);
    return seconds;
}

/* The fix takes two queues in turn. Both variants use pinned memory, and have set up both lanes. */
static double batches(const Bench *bench)
{
    enum { BATCHES = 36, N_INPUTS = 3 };
    const size_t size = (N_INPUTS + N_LANES) * (size_t)LARGE;
    cl_command_queue first = bench->lanes[0].queue;
    cl_mem staging = example_buffer(&bench->device, CL_MEM_ALLOC_HOST_PTR, size, NULL);
    cl_int status = 0;
    char *pinned = clEnqueueMapBuffer(first, staging, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size,
                                      0, NULL, NULL, &status);
    CHECK(status);
    for (size_t i = 0; i < size / LARGE; i++)
        memset(pinned + i * LARGE, (int)i, LARGE);
    cl_mem buffers[N_LANES];
    for (int lane = 0; lane < N_LANES; lane++) {
        buffers[lane] = used_buffer(bench, CL_MEM_READ_WRITE, LARGE);
        SET_ARG(bench->lanes[lane].kernel, 0, cl_mem, buffers[lane]);
    }

    double begin = example_seconds();
    for (size_t i = 0; i < BATCHES; i++) {
        int lane = bench->fixed ? (int)(i % N_LANES) : 0;
        cl_command_queue queue = bench->lanes[lane].queue;
        char *input = pinned + i % N_INPUTS * LARGE;
        char *output = pinned + (size_t)(N_INPUTS + lane) * LARGE;
        CHECK(clEnqueueWriteBuffer(queue, buffers[lane], CL_FALSE, 0, LARGE, input, 0, NULL, NULL));
        LAUNCH(queue, lasting(bench, lane, 2000), 1, NULL, NULL);
        CHECK(clEnqueueReadBuffer(queue, buffers[lane], CL_FALSE, 0, LARGE, output, 0, NULL, NULL));
        CHECK(clFlush(queue));
    }
    for (int lane = 0; lane < N_LANES; lane++)
        CHECK(clFinish(bench->lanes[lane].queue));
    double seconds = example_seconds() - begin;
    CHECK(clEnqueueUnmapMemObject(first, staging, pinned, 0, NULL, NULL));
    CHECK(clFinish(first));
    CHECK(clReleaseMemObject(staging));
    for (int lane = 0; lane < N_LANES; lane++)
        CHECK(clReleaseMemObject(buffers[lane]));
    return seconds;
}

const Pair data_pairs[] = {
    {"same-table", "repeated-transfer", same_table},
    {"there-and-back", "round-trip", there_and_back},
    {"row-by-row", "small-commands", row_by_row},
    {"batches", "serialized-by-queue", batches},
    {0},
};
