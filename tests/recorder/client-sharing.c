/* Scenarios in which kernels reach memory that is not among their buffers. A launch's global size
 * is its number. */
#include "tests/recorder/client.h"
#include "tests/support/usm.h"

#include <CL/cl_icd.h>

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

/* A call straight into the driver makes an object as a vendor's function would, when the program
 * links it or finds it by dlsym. With build options, PoCL does not tell the arguments' types. */
void scenario_unseen_objects(const char *argument)
{
    (void)argument;
    static cl_int host[64];
    Job job = job_open(0);
    const char *source = "kernel void k(global int *x, ulong n, double d, int2 p, sampler_t s) {}";
    cl_program program = clCreateProgramWithSource(job.device.context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "-w", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    const cl_icd_dispatch *driver = *(cl_icd_dispatch **)job.device.context;
    cl_mem unseen =
        driver->clCreateBuffer(job.device.context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
    SET_ARG(kernel, 0, cl_mem, job.counter);
    SET_ARG(kernel, 1, cl_ulong, 1 << 22);
    SET_ARG(kernel, 2, cl_double, 0.5);
    CHECK(clSetKernelArg(kernel, 3, sizeof(cl_int2), (cl_int[]){1024, 768}));
    SET_ARG(kernel, 4, cl_sampler,
            clCreateSamplerWithProperties(
                job.device.context,
                (cl_sampler_properties[]){CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0}, NULL));
    launch(&job, kernel, 1);
    SET_ARG(kernel, 0, cl_mem, unseen);
    launch(&job, kernel, 2);
    SET_ARG(kernel, 0, cl_mem,
            clCreateSubBuffer(unseen, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 16},
                              NULL));
    launch(&job, kernel, 3);
    SET_ARG(kernel, 0, cl_mem, job.counter);
    launch(&job, kernel, 4);
    kernel = example_kernel(&job.device, "count");
    CHECK(driver->clSetKernelArg(kernel, 0, sizeof(cl_mem), &unseen));
    launch(&job, kernel, 5);
    CHECK(clFinish(job.queue));
}
