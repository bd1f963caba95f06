/* A program for the tests to copy, edit, compile and record: subject MODE [WORK [ANYTHING...]] */
#define _GNU_SOURCE 1
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 2000, STEADY_WORK = 2000, CHAINS = 3, CHAIN_LENGTH = 8, SECONDS_HUNG = 1 };

static const char *source =
    "void spin(global float *x, int n) { for (int i = 0; i < n; i++) *x = *x * 0.5f + 1; }\n"
    "kernel void steady(global float *x, int n) { spin(x, n); }\n"
    "kernel void größe(global float *x, int n) { spin(x, n); }\n";

static cl_context context;
static cl_device_id device;
static cl_program program;

static void check(cl_int status)
{
    if (status != CL_SUCCESS)
        exit(EXIT_FAILURE);
}

static cl_kernel make_kernel(const char *name, cl_int work)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(float), &(float){0}, NULL);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    check(clSetKernelArg(kernel, 1, sizeof work, &work));
    return kernel;
}

static cl_command_queue make_queue(cl_queue_properties properties)
{
    cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, properties, 0};
    return clCreateCommandQueueWithProperties(context, device, list, NULL);
}

#define LAUNCH(queue, kernel, after, event)                                                        \
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, (after) != NULL,      \
                                 after, event))

static void loop(cl_int work)
{
    cl_command_queue queue = make_queue(0);
    cl_kernel steady = make_kernel("steady", STEADY_WORK);
    cl_kernel varied = make_kernel("größe", work);
    for (int i = 0; i < ROUNDS; i++) {
        LAUNCH(queue, steady, NULL, NULL);
        check(clFinish(queue)); /* first wait */
        LAUNCH(queue, varied, NULL, NULL);
        check(clFinish(queue)); /* second wait */
    }
}

static void chains(cl_int work)
{
    cl_command_queue queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int chain = 0; chain < CHAINS; chain++) {
        cl_kernel kernel = make_kernel("steady", work);
        cl_event events[CHAIN_LENGTH];
        for (int i = 0; i < CHAIN_LENGTH; i++) {
            const cl_event *after = i > 0 ? &events[i - 1] : NULL;
            LAUNCH(queue, kernel, after, &events[i]);
        }
    }
    check(clFinish(queue));
}

static void hang(void)
{
    cl_command_queue queue = make_queue(0);
    const cl_event *never = &(cl_event){clCreateUserEvent(context, NULL)};
    LAUNCH(queue, make_kernel("steady", 1), never, NULL);
    alarm(SECONDS_HUNG);
    check(clFinish(queue)); /* hangs */
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_FAILURE;
    if (argc > 3)
        pthread_setname_np(pthread_self(), argv[3]);
    cl_platform_id platform = NULL;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_int work = argc > 2 ? atoi(argv[2]) : 1;
    if (strcmp(argv[1], "hang") == 0)
        hang();
    else if (strcmp(argv[1], "chains") == 0)
        chains(work);
    else
        loop(work);
    return strcmp(argv[1], "fail") == 0 ? 3 : 0;
}
