#include "kernels/stream.h"

static const char help[] = "One kernel function as four kernel objects, with different work sizes "
                           "and local-memory sizes,\n"
                           "over independent data.\n\n"
                           "  slow          one in-order queue, which keeps them apart\n"
                           "  fixed         a queue for each\n"
                           "  out-of-order  one out-of-order queue\n";

enum { JOBS = 4 };

static size_t work_items(cl_uint job)
{
    return job + 1;
}

/* Jobs share `queue`, or get one each if it is NULL. */
static StreamJob make_job(const ExampleDevice *device, cl_command_queue queue, cl_uint index,
                          cl_ulong total_steps)
{
    StreamJob job = {.stream = index, .steps = total_steps / work_items(index), .queue = queue};
    if (queue == NULL)
        job.queue = example_queue(device, 0);
    else
        CHECK(clRetainCommandQueue(queue));
    job.result = example_buffer(device, CL_MEM_WRITE_ONLY, sizeof(cl_ulong), NULL);
    job.kernel = stream_kernel(device, "sum_streams", job.result, job.stream, job.steps);
    CHECK(clSetKernelArg(job.kernel, 3, (size_t)1024 << index, NULL));
    return job;
}

int main(int argc, char **argv)
{
    ExampleOptions options =
        example_parse(argc, argv, (const char *[]){"slow", "fixed", "out-of-order", NULL}, help);
    ExampleDevice device = example_open(options.devices[0], stream_cl);
    cl_command_queue shared = NULL;
    if (example_is(&options, "slow"))
        shared = example_queue(&device, 0);
    else if (example_is(&options, "out-of-order"))
        shared = example_queue(&device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    StreamJob jobs[JOBS];
    for (cl_uint i = 0; i < JOBS; i++)
        jobs[i] = make_job(&device, shared, i, example_scaled(&options, 80 * STREAM_STEPS_PER_MS));

    double begin = example_seconds();
    cl_event events[JOBS];
    for (cl_uint i = 0; i < JOBS; i++) {
        cl_command_queue queue = jobs[i].queue;
        cl_kernel kernel = jobs[i].kernel;
        size_t n = work_items(i);
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, &n, 0, NULL, &events[i]));
        CHECK(clFlush(queue));
    }
    CHECK(clWaitForEvents(JOBS, events));
    double seconds = example_seconds() - begin;

    bool correct = true;
    for (cl_uint i = 0; i < JOBS; i++) {
        cl_ulong sum = 0;
        CHECK(clEnqueueReadBuffer(jobs[i].queue, jobs[i].result, CL_TRUE, 0, sizeof sum, &sum, 0,
                                  NULL, NULL));
        correct &= sum == stream_expected_sum(jobs[i].stream, jobs[i].steps, work_items(i));
        CHECK(clReleaseEvent(events[i]));
        stream_job_release(&jobs[i]);
    }
    if (shared != NULL)
        CHECK(clReleaseCommandQueue(shared));
    example_close(&device);
    return example_conclude(&options, correct, seconds);
}
