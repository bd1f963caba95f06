/* Scenarios in which kernels reach memory that is not among their buffers. A launch's global size
 * is its number. */
#include "tests/recorder/client.h"

#include <CL/cl_ext.h>

static void launch(const Job *job, cl_kernel kernel, size_t number)
{
    CHECK(clEnqueueNDRangeKernel(job->queue, kernel, 1, NULL, &number, NULL, 0, NULL, NULL));
}

static void set_flag(cl_kernel kernel, cl_kernel_exec_info name, cl_bool flag)
{
    CHECK(clSetKernelExecInfo(kernel, name, sizeof flag, &flag));
}

void scenario_svm_reach(const char *argument)
{
    (void)argument;
    static cl_int system_memory[64];
    Job job = job_open(0);
    char *direct = clSVMAlloc(job.device.context, CL_MEM_READ_WRITE, 256, 0);
    char *indirect = clSVMAlloc(job.device.context, CL_MEM_READ_WRITE, 512, 0);
    launch(&job, job.kernel, 1);
    CHECK(clSetKernelArgSVMPointer(job.kernel, 0, direct + 128));
    launch(&job, job.kernel, 2);
    CHECK(
        clSetKernelExecInfo(job.kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof indirect, &indirect));
    launch(&job, job.kernel, 3);
    launch(&job, clCloneKernel(job.kernel, NULL), 4);
    CHECK(clSetKernelArgSVMPointer(job.kernel, 0, system_memory));
    launch(&job, job.kernel, 5);

    ExampleDevice other = job.device;
    other.program = example_build(&other, "kernel void poke(ulong p) { *(global int *)p = 1; }");
    cl_kernel poke = example_kernel(&other, "poke");
    SET_ARG(poke, 0, cl_ulong, (uintptr_t)direct);
    launch(&job, poke, 6);
    CHECK(clFinish(job.queue));
}

void scenario_usm_reach(const char *argument)
{
    (void)argument;
    static char pageable[64];
    Job job = job_open(0);
#define FETCH(name) __typeof__(name) *const name##_ = job_extension(&job, #name)
    FETCH(clHostMemAllocINTEL);
    FETCH(clSharedMemAllocINTEL);
    FETCH(clDeviceMemAllocINTEL);
    FETCH(clMemFreeINTEL);
    FETCH(clSetKernelArgMemPointerINTEL);
    FETCH(clEnqueueMemcpyINTEL);
    cl_context context = job.device.context;
    void *host = clHostMemAllocINTEL_(context, NULL, 100, 0, NULL);
    void *shared = clSharedMemAllocINTEL_(context, job.device.id, NULL, 200, 0, NULL);
    void *device = clDeviceMemAllocINTEL_(context, job.device.id, NULL, 300, 0, NULL);
    void *const ends[][2] = {{pageable, device}, {host, device},     {device, shared},
                             {device, host},     {device, pageable}, {pageable, host}};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        CHECK(clEnqueueMemcpyINTEL_(job.queue, CL_TRUE, ends[i][1], ends[i][0], i + 1, 0, NULL,
                                    NULL));

    CHECK(clSetKernelArgMemPointerINTEL_(job.kernel, 0, shared));
    launch(&job, job.kernel, 1);
    set_flag(job.kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_FALSE);
    CHECK(clSetKernelExecInfo(job.kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof host, &host));
    launch(&job, job.kernel, 2);
    set_flag(job.kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, CL_TRUE);
    launch(&job, job.kernel, 3);
    set_flag(job.kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, CL_TRUE);
    launch(&job, job.kernel, 4);
    set_flag(job.kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, CL_FALSE);
    launch(&job, job.kernel, 5);

    cl_int (*set_unseen)(cl_kernel, cl_uint, const void *) =
        job_extension(&job, "clSetKernelArgFAKE");
    cl_kernel kernel = example_kernel(&job.device, "count");
    CHECK(set_unseen(kernel, 0, shared));
    launch(&job, kernel, 6);
    CHECK(clFinish(job.queue));
    CHECK(clMemFreeINTEL_(context, device));
}
