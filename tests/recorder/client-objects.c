/* Scenarios about kernels, programs and queues, and about what the program releases. */
#include "tests/recorder/client.h"

void scenario_group_limits(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    ExampleDevice other = job.device;
    other.program = example_build(
        &other, "__attribute__((reqd_work_group_size(1, 1, 1))) kernel void fixed() {}");
    size_t multiple;
    size_t largest;
    cl_ulong memory;
    CHECK(clGetKernelWorkGroupInfo(job.kernel, other.id,
                                   CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof multiple,
                                   &multiple, NULL));
    CHECK(clGetKernelWorkGroupInfo(job.kernel, other.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest,
                                   &largest, NULL));
    CHECK(clGetDeviceInfo(other.id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL));
    printf("%zu %zu %llu\n", multiple, largest, (unsigned long long)memory);
    job_run(&job, 1);
    job.kernel = example_kernel(&other, "fixed");
    job_run(&job, 1);
}

/* Makes one of each kind of object in each of three rounds, and releases those of the first. */
void scenario_ownership(const char *argument)
{
    (void)argument;
    for (int round = 0; round < 3; round++) {
        Job job = job_open(0);
        cl_event launch;
        cl_kernel both[2];
        job_launch(&job, 0, NULL, &launch);
        job_run(&job, 1);
        cl_event user = job_user_event(&job);
        CHECK(clSetUserEventStatus(user, CL_COMPLETE));
        void *shared = clSVMAlloc(job.device.context, CL_MEM_READ_WRITE, 64, 0);
        CHECK(clCreateKernelsInProgram(job.device.program, 2, both, NULL));
        CHECK(clReleaseKernel(both[0]));
        CHECK(clRetainEvent(launch) | clRetainKernel(job.kernel) | clRetainMemObject(job.counter));
        CHECK(clRetainProgram(job.device.program) | clRetainCommandQueue(job.queue));
        CHECK(clRetainContext(job.device.context));
        if (round == 0) {
            CHECK(clReleaseKernel(both[1]) | clReleaseEvent(user));
            clSVMFree(job.device.context, shared);
        }
        for (int references = round == 0 ? 2 : 1; references > 0; references--) {
            CHECK(clReleaseEvent(launch) | clReleaseKernel(job.kernel));
            CHECK(clReleaseMemObject(job.counter) | clReleaseCommandQueue(job.queue));
            example_close(&job.device);
        }
    }
    _exit(0);
}

void scenario_failed_build(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    const char *source = "kernel void broken() { no_such_name = 1; }";
    cl_program program = clCreateProgramWithSource(job.device.context, 1, &source, NULL, NULL);
    printf("%d\n", clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
}

static void change_and_observe(const Job *job, cl_command_queue_properties flags, cl_bool enable)
{
    cl_command_queue_properties old;
    cl_command_queue_properties now;
    cl_event event;
    cl_ulong end;
    CHECK(clSetCommandQueueProperty(job->queue, flags, enable, &old));
    CHECK(clGetCommandQueueInfo(job->queue, CL_QUEUE_PROPERTIES, sizeof now, &now, NULL));
    job_launch(job, 0, NULL, &event);
    CHECK(clFinish(job->queue));
    printf("%d %d %d\n", (int)old, (int)now,
           clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
}

void scenario_queue_properties(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    change_and_observe(&job, CL_QUEUE_PROFILING_ENABLE, CL_FALSE);
    change_and_observe(&job, CL_QUEUE_PROFILING_ENABLE, CL_TRUE);
    change_and_observe(&job, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE);
    change_and_observe(&job, CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                       CL_FALSE);
    change_and_observe(&job, 0, CL_TRUE);
}

/* Makes its objects, and builds the program again and again once a line has come on its input. */
void scenario_rebuild_after_pause(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    const char *source = "kernel void count(global int *counter) {}";
    cl_program program = clCreateProgramWithSource(job.device.context, 1, &source, NULL, NULL);
    job_run(&job, 1);
    puts("ready");
    fflush(stdout);
    getchar();
    for (int i = 0; i < 6; i++) {
        CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        job_run(&job, 1);
    }
}
