/* Time that the host loses, or takes from the device. */
#include "tests/bench/predict/pairs.h"

#include <stdlib.h>
#include <string.h>

/* The fix does the host's work before the wait instead of after it. */
static double work_after_wait(const Bench *bench, int count, double kernel_us, double host_us)
{
    cl_command_queue queue = bench->lanes[0].queue;
    double begin = example_seconds();
    for (int i = 0; i < count; i++) {
        LAUNCH(queue, lasting(bench, 0, kernel_us), 1, NULL, NULL);
        CHECK(clFlush(queue));
        if (bench->fixed)
            work_on_host(host_us);
        CHECK(clFinish(queue));
        if (!bench->fixed)
            work_on_host(host_us);
    }
    return example_seconds() - begin;
}

static double host_after_device(const Bench *bench)
{
    return work_after_wait(bench, 16, 6000, 4000);
}

static double long_host_work(const Bench *bench)
{
    return work_after_wait(bench, 4, 15000, 25000);
}

/* Polling takes a core from a CPU device. The fix is clWaitForEvents. */
static double polling(const Bench *bench)
{
    cl_command_queue queue = bench->lanes[0].queue;
    double begin = example_seconds();
    for (int i = 0; i < 4; i++) {
        cl_event event = NULL;
        LAUNCH(queue, lasting(bench, 0, 30000), bench->compute_units, NULL, &event);
        CHECK(clFlush(queue));
        if (bench->fixed)
            CHECK(clWaitForEvents(1, &event));
        for (cl_int status = CL_QUEUED; !bench->fixed && status > CL_COMPLETE;)
            CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                 NULL));
        CHECK(clReleaseEvent(event));
    }
    return example_seconds() - begin;
}

/* Some drivers block a non-blocking read into ordinary memory. The fix reads into mapped
 * ALLOC_HOST_PTR memory. Both variants have set up both kinds when the timer starts. */
static double read_that_blocks(const Bench *bench)
{
    const size_t size = 32 << 20;
    cl_command_queue queue = bench->lanes[0].queue;
    cl_mem source = example_buffer(&bench->device, CL_MEM_READ_WRITE, size, NULL);
    cl_mem staging = example_buffer(&bench->device, CL_MEM_ALLOC_HOST_PTR, size, NULL);
    cl_int status = 0;
    void *pinned = clEnqueueMapBuffer(queue, staging, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size,
                                      0, NULL, NULL, &status);
    CHECK(status);
    void *ordinary = example_allocate(size, 1);
    CHECK(clEnqueueWriteBuffer(queue, source, CL_TRUE, 0, size, ordinary, 0, NULL, NULL));
    void *target = memset(bench->fixed ? pinned : ordinary, 1, size);

    double begin = example_seconds();
    for (int i = 0; i < 12; i++) {
        CHECK(clEnqueueReadBuffer(queue, source, CL_FALSE, 0, size, target, 0, NULL, NULL));
        CHECK(clFlush(queue));
        work_on_host(8000);
        CHECK(clFinish(queue));
    }
    double seconds = example_seconds() - begin;
    CHECK(clEnqueueUnmapMemObject(queue, staging, pinned, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(staging));
    CHECK(clReleaseMemObject(source));
    free(ordinary);
    return seconds;
}

/* The fix keeps the program that was built first. */
static double rebuilding(const Bench *bench)
{
    const Lane *lane = &bench->lanes[0];
    cl_ulong steps = (cl_ulong)(10000 * bench->steps_per_us);
    double begin = example_seconds();
    for (int i = 0; i < 6; i++) {
        ExampleDevice device = bench->device;
        if (!bench->fixed)
            device.program = example_build(&device, stream_cl);
        cl_kernel kernel = stream_kernel(&device, "advance_stream", lane->result, 0, steps);
        LAUNCH(lane->queue, kernel, 1, NULL, NULL);
        CHECK(clFinish(lane->queue));
        CHECK(clReleaseKernel(kernel));
        if (!bench->fixed)
            CHECK(clReleaseProgram(device.program));
    }
    return example_seconds() - begin;
}

/* A scratch buffer for each round costs most at its first use. The fix makes it once. */
static double scratch_buffers(const Bench *bench)
{
    enum { ROUNDS = 12 };
    const size_t size = 40 << 20;
    const cl_float4 zero = {0};
    const Lane *lane = &bench->lanes[0];
    cl_mem scratch = NULL;
    double begin = example_seconds();
    for (int i = 0; i < ROUNDS; i++) {
        if (i == 0 || !bench->fixed)
            scratch = example_buffer(&bench->device, CL_MEM_READ_WRITE, size, NULL);
        CHECK(
            clEnqueueFillBuffer(lane->queue, scratch, &zero, sizeof zero, 0, size, 0, NULL, NULL));
        SET_ARG(lane->kernel, 0, cl_mem, scratch);
        LAUNCH(lane->queue, lasting(bench, 0, 3000), 1, NULL, NULL);
        CHECK(clFinish(lane->queue));
        if (i == ROUNDS - 1 || !bench->fixed)
            CHECK(clReleaseMemObject(scratch));
    }
    return example_seconds() - begin;
}

/* The fix keeps the first context, with its program, queue and kernel. */
static double new_contexts(const Bench *bench)
{
    enum { ROUNDS = 5 };
    ExampleDevice device = bench->device;
    StreamJob job = {0};
    double begin = example_seconds();
    for (int i = 0; i < ROUNDS; i++) {
        if (i == 0 || !bench->fixed) {
            cl_int status = 0;
            device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &status);
            CHECK(status);
            device.program = example_build(&device, stream_cl);
            job = stream_job_new(&device, 0, (cl_ulong)(10000 * bench->steps_per_us),
                                 CL_MEM_WRITE_ONLY, NULL);
        }
        LAUNCH(job.queue, job.kernel, 1, NULL, NULL);
        CHECK(clFinish(job.queue));
        if (i == ROUNDS - 1 || !bench->fixed) {
            stream_job_release(&job);
            example_close(&device);
        }
    }
    return example_seconds() - begin;
}

const Pair host_pairs[] = {
    {"host-after-device", "no-host-overlap", host_after_device},
    {"long-host-work", "no-host-overlap", long_host_work},
    {"polling", "busy-polling", polling},
    {"read-that-blocks", "hidden-blocking", read_that_blocks},
    {"rebuilding", "rebuild-in-loop", rebuilding},
    {"scratch-buffers", "allocation-in-loop", scratch_buffers},
    {"new-contexts", "setup-in-loop", new_contexts},
    {0},
};
