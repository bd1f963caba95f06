/* A write, five kernels, clFinish and a read. Built as a module that links OpenCL, and, with
 * BY_DLSYM, into reach.c, where it looks each function up. */
#include "tests/recorder/small-job.h"

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

#ifdef BY_DLSYM
#define CL(name) ((__typeof__(name) *)dlsym(library, #name))
#else
#define CL(name) ((void)library, name)
#endif

int small_job(void *library)
{
    const char *source = "kernel void twice(global int *x) { *x *= 2; }";
    const size_t one = 1;
    cl_platform_id platform;
    cl_device_id device;
    if (CL(clGetPlatformIDs)(1, &platform, NULL) != CL_SUCCESS ||
        CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return 1;
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    CL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = CL(clCreateKernel)(program, "twice", NULL);
    cl_int value = 3;
    cl_mem buffer = CL(clCreateBuffer)(context, CL_MEM_READ_WRITE, sizeof value, NULL, NULL);
    CL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), &buffer);
    CL(clEnqueueWriteBuffer)(queue, buffer, CL_FALSE, 0, sizeof value, &value, 0, NULL, NULL);
    for (volatile int i = 0; i < 5; i++) /* unrolled, it would have five sites */
        CL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    CL(clFinish)(queue);
    CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
    printf("%d\n", value);
    CL(clReleaseMemObject)(buffer);
    CL(clReleaseKernel)(kernel);
    CL(clReleaseProgram)(program);
    CL(clReleaseCommandQueue)(queue);
    CL(clReleaseContext)(context);
    return 0;
}

#ifndef BY_DLSYM
/* What a module sees when it looks past itself, which a careless dlsym hook would change. */
void *look_up_next(const char *name)
{
    void *volatile found = dlsym(RTLD_NEXT, name);
    return found;
}
#endif
