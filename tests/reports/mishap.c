/* A program that goes wrong in the way that its argument names, or else uses some memory. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

enum { KIB = 1024, TRIES = 3, STEPS = 5000 };

static const size_t one = 1;
static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static char host[64 * KIB];
static int *volatile nowhere;

static cl_kernel build(const char *source)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, NULL, NULL, NULL) != CL_SUCCESS)
        return NULL;
    return clCreateKernel(program, "advance", NULL);
}

static void probe(void)
{
    cl_device_id absent = NULL;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &absent, NULL); /* asks in vain */
    cl_context_properties list[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    clCreateContextFromType(list, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, NULL); /* gives up */
}

static void enqueue_wrongly(void)
{
    cl_kernel kernel = build("kernel void advance(global int *x) { *x = 1; }");
    for (int i = 0; i < TRIES; i++)
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL); /* unset */
}

/* The second launch succeeds, with the old argument. */
static void set_argument_wrongly(void)
{
    cl_kernel kernel = build("kernel void advance(int step) {}");
    clSetKernelArg(kernel, 0, sizeof(cl_int), &(cl_int){1});
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_long), &(cl_long){2}); /* too wide */
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    clFinish(queue);
}

static void fail_command(void)
{
    cl_kernel kernel = build("kernel void advance() {}");
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_event done = NULL;
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 1, &gate, &done); /* doomed */
    clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES);
    clWaitForEvents(1, &done);
}

static void launch_in_loop(void)
{
    cl_kernel kernel = build("kernel void advance() {}");
    for (int i = 0; i < STEPS; i++) {
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
        clFinish(queue);
    }
}

static void do_without_feature(void)
{
    build("kernel void advance() { absent_feature(); }");
    launch_in_loop();
}

static void fail_to_set_up(void)
{
    clCreateBuffer(context, CL_MEM_READ_WRITE, 0, NULL, NULL); /* empty */
    launch_in_loop();
}

static void leave_work_undone(void)
{
    cl_kernel kernel = build("kernel void advance() {}");
    cl_event never = clCreateUserEvent(context, NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    clFinish(queue);
    for (int i = 0; i < TRIES; i++)
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 1, &never, NULL);
}

static void crash_in_call(void)
{
    clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, KIB, (void *)1, NULL); /* bad pointer */
}

static cl_mem make_buffer(size_t size)
{
    return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL); /* helper */
}

/* Holds 64, 80, 88, 80, 88, 80, 16 and 0 KiB. */
static void use_memory(void)
{
    cl_mem large = make_buffer(64UL * KIB); /* first caller */
    cl_mem small = make_buffer(16UL * KIB); /* second caller */
    cl_buffer_region region = {0, 4UL * KIB};
    cl_mem part = clCreateSubBuffer(large, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, 64UL * KIB, host, 0, NULL, NULL);
    clEnqueueWriteBuffer(queue, part, CL_TRUE, 0, 4UL * KIB, host, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, small, CL_TRUE, 0, KIB, host, 0, NULL, NULL);
    clReleaseMemObject(large);
    for (int i = 0; i < 2; i++)
        clReleaseMemObject(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 8UL * KIB, host, NULL));
    clReleaseMemObject(part);
    clReleaseMemObject(small);
}

static void copy_shared_memory(void)
{
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 4UL * KIB, 0);
    clEnqueueSVMMemcpy(queue, CL_TRUE, shared, host, 4UL * KIB, 0, NULL, NULL);
    clEnqueueSVMMemcpy(queue, CL_TRUE, host, shared, KIB, 0, NULL, NULL);
    clEnqueueSVMFree(queue, 1, &shared, NULL, NULL, 0, NULL, NULL);
    clFinish(queue);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    clGetPlatformIDs(1, &platform, NULL);
    probe();
    if (strcmp(mode, "no-device") == 0)
        return EXIT_FAILURE;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    if (strcmp(mode, "build") == 0)
        build("kernel void advance() { undeclared_name = 1; }");
    else if (strcmp(mode, "enqueue") == 0)
        enqueue_wrongly();
    else if (strcmp(mode, "argument") == 0)
        set_argument_wrongly();
    else if (strcmp(mode, "command") == 0)
        fail_command();
    else if (strcmp(mode, "crash") == 0)
        *nowhere = 0;
    else if (strcmp(mode, "crash-in-call") == 0)
        crash_in_call();
    else if (strcmp(mode, "feature") == 0)
        do_without_feature();
    else if (strcmp(mode, "set-up") == 0)
        fail_to_set_up();
    else if (strcmp(mode, "undone") == 0)
        leave_work_undone();
    else if (strcmp(mode, "svm") == 0)
        copy_shared_memory();
    else
        use_memory();
    return EXIT_SUCCESS;
}
