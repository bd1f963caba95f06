#include "tests/recorder/client.h"

static const char source[] =
    "kernel void count(global int *counter) { atomic_inc(counter); }\n"
    "kernel void tiled(global int *out, constant int *in, local int *a, local int *b) {}\n";

Job job_open(cl_command_queue_properties properties)
{
    Job job = {.device = example_open("0", source)};
    job.queue = example_queue(&job.device, properties);
    job.kernel = example_kernel(&job.device, "count");
    job.counter = example_buffer(&job.device, CL_MEM_COPY_HOST_PTR, sizeof(cl_int), &(cl_int){0});
    SET_ARG(job.kernel, 0, cl_mem, job.counter);
    return job;
}

void job_launch(const Job *job, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
    const size_t one = 1;
    CHECK(clEnqueueNDRangeKernel(job->queue, job->kernel, 1, NULL, &one, &one, n_waits, waits,
                                 event));
}

void job_run(const Job *job, long launches)
{
    for (long i = 0; i < launches; i++)
        job_launch(job, 0, NULL, NULL);
    CHECK(clFinish(job->queue));
}

cl_event job_user_event(const Job *job)
{
    cl_int error;
    cl_event event = clCreateUserEvent(job->device.context, &error);
    CHECK(error);
    return event;
}

cl_int status_of(cl_event event)
{
    cl_int status;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

void *job_extension(const Job *job, const char *name)
{
    cl_platform_id platform;
    CHECK(clGetDeviceInfo(job->device.id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                          NULL));
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    if (function == NULL)
        example_fail("the driver has no %s", name);
    return function;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(const char *argument);
    } scenarios[] = {
#define LIST_SCENARIO(name) {#name, scenario_##name},
        SCENARIOS(LIST_SCENARIO)};
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run(argc > 2 ? argv[2] : "10");
            return 0;
        }
    }
    example_fail("no such scenario");
}
