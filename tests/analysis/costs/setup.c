#include "tests/analysis/costs/costs.h"

enum { SMALL = 1024 };

static cl_uint kernels(const Job *job)
{
    enum { ROUNDS = 6000 };
    cl_mem values = counting_buffer(job, SMALL);
    cl_kernel kernel = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        if (round == 0 || !job->fixed)
            kernel = clCreateKernel(job->device.program, "brighten", NULL); /* kernels */
        SET_ARG(kernel, 0, cl_mem, values);
        LAUNCH(job->queue, kernel, SMALL, 64);
        if (round == ROUNDS - 1 || !job->fixed)
            CHECK(clReleaseKernel(kernel));
    }
    return final_checksum(job, values, SMALL);
}

static cl_uint contexts(const Job *job)
{
    cl_uint sum = 0;
    for (int request = 0; request < 5; request++) {
        Job own = *job;
        if (!job->fixed) {
            own.device.context =
                clCreateContext(NULL, 1, &job->device.id, NULL, NULL, NULL); /* contexts */
            own.device.program = example_build(&own.device, costs_cl);
            own.queue = example_queue(&own.device, 0);
        }
        cl_mem values = counting_buffer(&own, SMALL);
        cl_kernel kernel = stirring(&own, values, 1);
        LAUNCH(own.queue, kernel, SMALL, 64);
        sum += final_checksum(&own, values, SMALL);
        CHECK(clReleaseKernel(kernel));
        if (!job->fixed) {
            CHECK(clReleaseCommandQueue(own.queue));
            example_close(&own.device);
        }
    }
    return sum;
}

/* Compiles one source again and again. "edited" gives it another header each time. */
static cl_uint headers(const Job *job)
{
    const char *texts[] = {"#define STEP 1", "#define STEP 2", "#define STEP 3", "#define STEP 4"};
    const char *source = "#include \"step.h\"\nkernel void add(global uint *x) { *x += STEP; }";
    const char *name = "step.h";
    cl_mem values = counting_buffer(job, SMALL);
    for (int i = 0; i < 4; i++) {
        const char **text = &texts[job_is(job, "edited") ? i : 0];
        cl_program header = clCreateProgramWithSource(job->device.context, 1, text, NULL, NULL);
        cl_program unit = clCreateProgramWithSource(job->device.context, 1, &source, NULL, NULL);
        CHECK(clCompileProgram(unit, 0, NULL, NULL, 1, &header, &name, NULL, NULL)); /* headers */
        CHECK(clReleaseProgram(unit));
        CHECK(clReleaseProgram(header));
    }
    return final_checksum(job, values, SMALL);
}

/* "pool" uses all of its buffers again at the end. */
static cl_uint buffers(const Job *job)
{
    enum { COUNT = 64 };
    cl_mem values = counting_buffer(job, SMALL);
    cl_kernel kernel = stirring(job, values, 1);
    cl_mem copies[COUNT];
    for (int i = 0; i < COUNT; i++) {
        copies[i] = clCreateBuffer(job->device.context, 0, 1 << 20, NULL, NULL); /* buffers */
        LAUNCH(job->queue, kernel, SMALL, 64);
        CHECK(clEnqueueCopyBuffer(job->queue, values, copies[i], 0, 0, SMALL, 0, NULL, NULL));
        if (job->fixed)
            CHECK(clReleaseMemObject(copies[i]));
    }
    for (int i = 0; job_is(job, "pool") && i < COUNT; i++)
        CHECK(clEnqueueCopyBuffer(job->queue, copies[i], values, 0, 0, SMALL, 0, NULL, NULL));
    return final_checksum(job, values, SMALL);
}

static cl_uint events(const Job *job)
{
    cl_mem values = counting_buffer(job, SMALL);
    for (cl_uint i = 0; i < 1000; i++) {
        cl_event done = NULL;
        CHECK(clEnqueueFillBuffer(job->queue, values, &i, 4, 0, 64, 0, NULL, &done)); /* events */
        if (job->fixed)
            CHECK(clReleaseEvent(done));
    }
    return final_checksum(job, values, SMALL);
}

const Program setup_programs[] = {
    {"kernels", kernels}, {"contexts", contexts}, {"headers", headers},
    {"buffers", buffers}, {"events", events},     {0},
};
