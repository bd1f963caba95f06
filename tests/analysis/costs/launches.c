#include "tests/analysis/costs/costs.h"

enum { SMALL = 1024 };

static cl_uint ticks(const Job *job)
{
    enum { TICKS = 8000 };
    cl_mem values = counting_buffer(job, 8);
    cl_kernel kernel = stirring(job, values, job->fixed ? TICKS : 1);
    for (int tick = 0; tick < (job->fixed ? 1 : TICKS); tick++)
        LAUNCH(job->queue, kernel, 8, 8); /* ticks */
    return final_checksum(job, values, 8);
}

static cl_uint pixels(const Job *job)
{
    const size_t sizes[] = {1024, 1024};
    const size_t group[] = {job->fixed ? 128 : 1, 1};
    cl_mem picture = counting_buffer(job, sizes[0] * sizes[1]);
    cl_kernel kernel = example_kernel(&job->device, "brighten");
    SET_ARG(kernel, 0, cl_mem, picture);
    for (int round = 0; round < 16; round++)
        CHECK(clEnqueueNDRangeKernel(/* pixels */ job->queue, kernel, 2, NULL, sizes, group, 0,
                                     NULL, NULL));
    return final_checksum(job, picture, SMALL);
}

static cl_uint one_group(const Job *job)
{
    cl_mem values = counting_buffer(job, SMALL);
    cl_kernel kernel = stirring(job, values, 20000);
    for (int round = 0; round < 6; round++)
        LAUNCH(job->queue, kernel, SMALL, job->fixed ? 32 : SMALL); /* one-group */
    return final_checksum(job, values, SMALL);
}

/* The second device gets fifteen times the steps of the first. */
static cl_uint halves(const Job *job)
{
    Job jobs[2] = {*job, *job};
    jobs[1].device = example_open("1", costs_cl);
    jobs[1].queue = example_queue(&jobs[1].device, 0);
    cl_mem buffers[2];
    cl_kernel kernels[2];
    for (int i = 0; i < 2; i++) {
        buffers[i] = counting_buffer(&jobs[i], 1);
        kernels[i] = stirring(&jobs[i], buffers[i], (job->fixed ? 8U : i == 0 ? 1U : 15U) << 21);
    }
    for (int launch = 0; launch < 12; launch++)
        LAUNCH(jobs[launch % 2].queue, kernels[launch % 2], 1, 1); /* halves */
    for (int i = 0; i < 2; i++)
        CHECK(clFinish(jobs[i].queue));
    return 0;
}

/* Each round's argument comes from the value just read. */
static cl_uint steering(const Job *job)
{
    cl_mem values = counting_buffer(job, SMALL);
    cl_kernel kernel = stirring(job, values, 4);
    cl_uint value = 0;
    for (cl_uint round = 0; round < 2000; round++) {
        SET_ARG(kernel, 1, cl_uint, value / 7 + 1);
        LAUNCH(job->queue, kernel, SMALL, 64);
        READ(job->queue, values, CL_TRUE, 1, 1, &value); /* steering */
    }
    return final_checksum(job, values, SMALL);
}

/* The kernel has an ordinary buffer; or also "reaching" SVM; or "shared" SVM in its place. */
static cl_uint stepping(const Job *job)
{
    cl_mem values = counting_buffer(job, SMALL);
    cl_kernel kernel = stirring(job, values, 1);
    void *shared = clSVMAlloc(job->device.context, CL_MEM_READ_WRITE, SMALL * sizeof(cl_uint), 0);
    if (job_is(job, "reaching"))
        CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof shared,
                                  (void *)&shared));
    if (job_is(job, "shared"))
        CHECK(clSetKernelArgSVMPointer(kernel, 0, shared));
    for (int round = 0; round < 3000; round++) {
        LAUNCH(job->queue, kernel, 64, 64);
        if (!job->fixed)
            CHECK(clFinish(job->queue)); /* stepping */
    }
    cl_uint sum = final_checksum(job, values, SMALL);
    clSVMFree(job->device.context, shared);
    return sum;
}

const Program launch_programs[] = {
    {"ticks", ticks},
    {"pixels", pixels},
    {"one-group", one_group},
    {"halves", halves},
    {"steering", steering},
    {"stepping", stepping},
    {0},
};
