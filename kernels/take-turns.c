#include "kernels/stream.h"

static const char help[] =
    "One kernel for each of two devices, which should run side by side. Give --device twice to\n"
    "choose both; they are a GPU and a CPU where the machine has them.\n\n"
    "  slow   never flushes, so a driver may hold the second kernel until the first has ended\n"
    "  fixed  flushes both queues before the first wait\n";

static bool collect(const StreamJob *job, cl_event event)
{
    cl_ulong value = 0;
    CHECK(clWaitForEvents(1, &event)); /* the fault: it submits this queue's work, and no other's */
    CHECK(clEnqueueReadBuffer(job->queue, job->result, CL_TRUE, 0, sizeof value, &value, 0, NULL,
                              NULL));
    CHECK(clReleaseEvent(event));
    return value == stream_expected(job->stream, job->steps);
}

int main(int argc, char **argv)
{
    ExampleOptions options =
        example_parse(argc, argv, (const char *[]){"slow", "fixed", NULL}, help);
    if (options.devices[1] == NULL)
        options.devices[1] = example_find_device("cpu") != NULL ? "cpu" : options.devices[0];

    static const double milliseconds[2] = {150, 240};
    ExampleDevice devices[2];
    StreamJob jobs[2];
    for (cl_uint i = 0; i < 2; i++) {
        devices[i] = example_open(options.devices[i], stream_cl);
        cl_ulong steps = example_scaled(&options, milliseconds[i] * STREAM_STEPS_PER_MS);
        jobs[i] = stream_job_new(&devices[i], i, steps, CL_MEM_WRITE_ONLY, NULL);
    }

    double begin = example_seconds();
    cl_event first = NULL;
    cl_event second = NULL;
    CHECK(clEnqueueTask(jobs[0].queue, jobs[0].kernel, 0, NULL, &first));
    CHECK(clEnqueueTask(jobs[1].queue, jobs[1].kernel, 0, NULL, &second)); /* lies unflushed */
    if (example_is(&options, "fixed")) {
        CHECK(clFlush(jobs[0].queue));
        CHECK(clFlush(jobs[1].queue));
    }
    bool correct = collect(&jobs[0], first);
    correct &= collect(&jobs[1], second);
    double seconds = example_seconds() - begin;

    for (int i = 0; i < 2; i++) {
        stream_job_release(&jobs[i]);
        example_close(&devices[i]);
    }
    return example_conclude(&options, correct, seconds);
}
