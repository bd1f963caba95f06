/* Scenarios about what is recorded. */
#include "tests/recorder/client.h"

#include <CL/cl_gl.h>
#include <time.h>

static const size_t origin[3] = {0, 0, 0};
static const size_t region[3] = {4, 2, 1};
static cl_int host[256];

void scenario_run(const char *argument)
{
    Job job = job_open(0);
    job_run(&job, strtol(argument, NULL, 10));
    puts("done");
}

void scenario_wait_each(const char *argument)
{
    Job job = job_open(0);
    for (long i = strtol(argument, NULL, 10); i > 0; i--)
        job_run(&job, 1);
}

static void do_nothing(void *data)
{
    (void)data;
}

static void enqueue_kernels(const Job *job, cl_mem out, cl_mem in)
{
    cl_kernel tiled = example_kernel(&job->device, "tiled");
    SET_ARG(tiled, 0, cl_mem, out);
    SET_ARG(tiled, 1, cl_mem, in);
    CHECK(clSetKernelArg(tiled, 2, 1024, NULL));
    CHECK(clSetKernelArg(tiled, 3, 256, NULL));
    CHECK(clEnqueueNDRangeKernel(job->queue, tiled, 2, NULL, (size_t[]){16, 4}, (size_t[]){8, 2}, 0,
                                 NULL, NULL));
    CHECK(clEnqueueTask(job->queue, job->kernel, 0, NULL, NULL));
    cl_device_exec_capabilities runs = 0;
    CHECK(clGetDeviceInfo(job->device.id, CL_DEVICE_EXECUTION_CAPABILITIES, sizeof runs, &runs,
                          NULL));
    if (runs & CL_EXEC_NATIVE_KERNEL)
        CHECK(clEnqueueNativeKernel(job->queue, do_nothing, host, 4, 0, NULL, NULL, 0, NULL, NULL));
}

static void enqueue_buffer_commands(cl_command_queue queue, cl_mem a, cl_mem b)
{
    cl_int error;
    CHECK(clEnqueueWriteBuffer(queue, a, CL_FALSE, 0, 100, host, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, 101, host, 0, NULL, NULL));
    CHECK(clEnqueueCopyBuffer(queue, a, b, 0, 0, 102, 0, NULL, NULL));
    CHECK(clEnqueueFillBuffer(queue, a, host, 4, 0, 104, 0, NULL, NULL));
    CHECK(clEnqueueWriteBufferRect(queue, a, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host, 0,
                                   NULL, NULL));
    CHECK(clEnqueueReadBufferRect(queue, a, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host, 0,
                                  NULL, NULL));
    CHECK(clEnqueueCopyBufferRect(queue, a, b, origin, origin, region, 0, 0, 0, 0, 0, NULL, NULL));
    void *mapped =
        clEnqueueMapBuffer(queue, a, CL_TRUE, CL_MAP_READ, 0, 105, 0, NULL, NULL, &error);
    CHECK(error);
    CHECK(clEnqueueUnmapMemObject(queue, a, mapped, 0, NULL, NULL));
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &a, 0, 0, NULL, NULL));
}

static void enqueue_image_commands(const Job *job, cl_mem buffer)
{
    cl_command_queue queue = job->queue;
    cl_int error;
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem a = clCreateImage(job->device.context, 0, &format, &shape, NULL, &error);
    cl_mem b = clCreateImage2D(job->device.context, 0, &format, 8, 8, 0, NULL, &error);
    CHECK(clEnqueueWriteImage(queue, a, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL));
    CHECK(clEnqueueReadImage(queue, a, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL));
    CHECK(clEnqueueCopyImage(queue, a, b, origin, origin, region, 0, NULL, NULL));
    CHECK(clEnqueueFillImage(queue, a, host, origin, region, 0, NULL, NULL));
    CHECK(clEnqueueCopyImageToBuffer(queue, a, buffer, origin, region, 0, 0, NULL, NULL));
    CHECK(clEnqueueCopyBufferToImage(queue, buffer, a, 0, origin, region, 0, NULL, NULL));
    size_t pitch;
    clEnqueueMapImage(queue, a, CL_TRUE, CL_MAP_READ, origin, region, &pitch, NULL, 0, NULL, NULL,
                      &error);
    CHECK(error);
}

static void enqueue_svm_commands(const Job *job)
{
    cl_command_queue queue = job->queue;
    char *shared = clSVMAlloc(job->device.context, CL_MEM_READ_WRITE, 512, 0);
    CHECK(clEnqueueSVMMemFill(queue, shared, host, 4, 200, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, host, shared + 8, 201, 0, NULL, NULL));
    CHECK(clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ, shared, 202, 0, NULL, NULL));
    CHECK(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    CHECK(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){shared}, NULL, 0, 0, NULL, NULL));
    CHECK(clEnqueueSVMFree(queue, 1, (void *[]){shared}, NULL, NULL, 0, NULL, NULL));
}

void scenario_every_command(const char *argument)
{
    (void)argument;
    static _Alignas(128) cl_int owned[256];
    Job job = job_open(0);
    cl_mem a = example_buffer(&job.device, CL_MEM_READ_WRITE, 1024, NULL);
    cl_mem b = example_buffer(&job.device, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, 1024, owned);
    cl_mem part =
        clCreateSubBuffer(b, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){512, 256}, NULL);
    printf("%lld\n", (long long)(uintptr_t)owned);
    enqueue_kernels(&job, a, part);
    enqueue_buffer_commands(job.queue, a, b);
    enqueue_image_commands(&job, a);
    enqueue_svm_commands(&job);
    cl_event marker;
    CHECK(clEnqueueMarker(job.queue, &marker));
    CHECK(clEnqueueMarkerWithWaitList(job.queue, 1, &marker, NULL));
    CHECK(clEnqueueBarrierWithWaitList(job.queue, 1, &marker, NULL));
    CHECK(clEnqueueBarrier(job.queue));
    if (clEnqueueReadBuffer(job.queue, a, CL_TRUE, 0, 4096, host, 0, NULL, NULL) == CL_SUCCESS)
        example_fail("a read past the end succeeded");
    CHECK(clFlush(job.queue));
    CHECK(clWaitForEvents(1, &marker));
    CHECK(clFinish(job.queue));
    CHECK(clReleaseMemObject(part));
    CHECK(clReleaseCommandQueue(job.queue));
    example_close(&job.device);
}

void scenario_command_buffer(const char *argument)
{
    Job job = job_open(0);
    bool shares = strcmp(argument, "sharing") == 0;
    const cl_properties simultaneous_use[] = {0x1293, 1, 0};
    if (shares)
        example_buffer(&job.device, CL_MEM_USE_HOST_PTR, sizeof host, host);
    void *(*create)(cl_uint, const cl_command_queue *, const void *, cl_int *) =
        job_extension(&job, "clCreateCommandBufferKHR");
    cl_int (*finalize)(void *) = job_extension(&job, "clFinalizeCommandBufferKHR");
    cl_int (*enqueue)(cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *, cl_event *) =
        job_extension(&job, "clEnqueueCommandBufferKHR");
    void *buffer = create(1, &job.queue, shares ? simultaneous_use : NULL, NULL);
    CHECK(finalize(buffer));
    CHECK(enqueue(0, NULL, buffer, 0, NULL, NULL));
    CHECK(clFinish(job.queue));
}

void scenario_extensions(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    cl_int (*copy)(cl_command_queue, cl_bool, void *, const void *, size_t, cl_uint,
                   const cl_event *, cl_event *) = job_extension(&job, "clEnqueueMemcpyINTEL");
    cl_int (*unknown)(cl_command_queue, cl_uint, const cl_event *, cl_event *) =
        job_extension(&job, "clEnqueueNothingFAKE");
    char text[6] = "";
    CHECK(unknown(job.queue, 0, NULL, NULL));
    CHECK(copy(job.queue, CL_TRUE, text, "moved", sizeof text, 0, NULL, NULL));
    puts(text);
}

static inline __attribute__((always_inline)) void inlined_flush(const Job *job)
{
    CHECK(clFlush(job->queue)); /* in the inlined function */
}

static __attribute__((noinline)) void flush_below(const Job *job, size_t padding)
{
    *(volatile char *)__builtin_alloca(padding) = 0;
    inlined_flush(job); /* in the helper */
}

/* The same helper at the same depth, from two lines, under frames of changing size. */
void scenario_call_sites(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    for (size_t i = 0; i < 300; i++) {
        flush_below(&job, 1 + i % 7 * 16); /* the first caller */
        if (i % 3 == 0)
            flush_below(&job, 1 + i % 5 * 16); /* the second caller */
    }
    puts("done");
}

void scenario_never_wait(const char *argument)
{
    Job job = job_open(0);
    for (long i = strtol(argument, NULL, 10); i > 0; i--)
        job_launch(&job, 0, NULL, NULL);
}

static double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* Polls an event that stays pending 100 times, and between them sleeps or works for the
 * microseconds that are given. */
void scenario_poll_between(const char *argument)
{
    Job job = job_open(0);
    cl_event never = job_user_event(&job);
    for (int i = 0; i < 100 && status_of(never) != CL_COMPLETE; i++) {
        if (strcmp(argument, "sleep") == 0)
            usleep(1000);
        for (double end = cpu_seconds() + strtod(argument, NULL) / 1e6; cpu_seconds() < end;) {
        }
    }
}

void scenario_only_poll(const char *argument)
{
    Job job = job_open(0);
    long polls = 0;
    for (long i = strtol(argument, NULL, 10); i > 0; i--) {
        cl_event event;
        job_launch(&job, 0, NULL, &event);
        do
            polls++;
        while (status_of(event) != CL_COMPLETE);
        CHECK(clReleaseEvent(event));
    }
    printf("%ld\n", polls);
    _exit(0);
}
