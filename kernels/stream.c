#include "kernels/stream.h"

cl_kernel stream_kernel(const ExampleDevice *device, const char *name, cl_mem result,
                        cl_uint stream, cl_ulong steps)
{
    cl_kernel kernel = example_kernel(device, name);
    SET_ARG(kernel, 0, cl_mem, result);
    SET_ARG(kernel, 1, cl_uint, stream);
    SET_ARG(kernel, 2, cl_ulong, steps);
    return kernel;
}

StreamJob stream_job_new(const ExampleDevice *device, cl_uint stream, cl_ulong steps,
                         cl_mem_flags flags, cl_ulong *host)
{
    StreamJob job = {.stream = stream, .steps = steps, .queue = example_queue(device, 0)};
    job.result = example_buffer(device, flags, sizeof(cl_ulong), host);
    job.kernel = stream_kernel(device, "advance_stream", job.result, stream, steps);
    return job;
}

void stream_job_release(const StreamJob *job)
{
    CHECK(clReleaseKernel(job->kernel));
    CHECK(clReleaseMemObject(job->result));
    CHECK(clReleaseCommandQueue(job->queue));
}
