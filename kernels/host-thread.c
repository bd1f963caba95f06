#include "kernels/stream.h"

#include <pthread.h>

static const char help[] =
    "A kernel beside a host thread that never calls OpenCL.\n\n"
    "  slow    joins the thread first, so a driver may hold the kernel until the read\n"
    "  fixed   calls clFlush after the enqueue\n"
    "  finish  calls clFinish before the join, which also submits the kernel\n";

typedef struct {
    cl_uint stream;
    cl_ulong steps;
    cl_uint value;
} HostJob;

static void *advance_on_host(void *data)
{
    pthread_setname_np(pthread_self(), "worker");
    HostJob *job = data;
    cl_uint multiplier = stream_multiplier(job->stream);
    cl_uint value = job->stream;
    for (cl_ulong i = 0; i < job->steps; i++)
        value = value * multiplier + 1;
    job->value = value;
    return NULL;
}

int main(int argc, char **argv)
{
    ExampleOptions options =
        example_parse(argc, argv, (const char *[]){"slow", "fixed", "finish", NULL}, help);
    ExampleDevice device = example_open(options.devices[0], stream_cl);
    cl_ulong steps = example_scaled(&options, 200 * STREAM_STEPS_PER_MS);
    StreamJob job = stream_job_new(&device, 0, steps, CL_MEM_WRITE_ONLY, NULL);
    HostJob host = {.stream = 1, .steps = steps};

    double begin = example_seconds();
    CHECK(clEnqueueTask(job.queue, job.kernel, 0, NULL, NULL)); /* the fault: lies unflushed */
    if (example_is(&options, "fixed"))
        CHECK(clFlush(job.queue));
    pthread_t worker;
    if (pthread_create(&worker, NULL, advance_on_host, &host) != 0)
        example_fail("cannot start a thread");
    if (example_is(&options, "finish"))
        CHECK(clFinish(job.queue));
    pthread_join(worker, NULL);
    cl_ulong value = 0;
    CHECK(clEnqueueReadBuffer(job.queue, job.result, CL_TRUE, 0, sizeof value, &value, 0, NULL,
                              NULL));
    double seconds = example_seconds() - begin;

    stream_job_release(&job);
    example_close(&device);
    bool correct = value == stream_expected(job.stream, steps) &&
                   host.value == stream_expected(host.stream, steps);
    return example_conclude(&options, correct, seconds);
}
