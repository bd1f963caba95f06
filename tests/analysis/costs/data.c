#include "tests/analysis/costs/costs.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { ROUNDS = 24, LARGE = 2 << 20, SMALL = 1024 };

/* "edited" changes one byte each round. "reaching" lets the kernel use SVM that is no argument. */
static cl_uint palette(const Job *job)
{
    cl_uint *colours = counting_array(LARGE);
    cl_mem table = example_buffer(&job->device, CL_MEM_READ_ONLY, LARGE * sizeof(cl_uint), NULL);
    cl_mem values = counting_buffer(job, SMALL);
    cl_kernel kernel = example_kernel(&job->device, "look_up");
    SET_ARG(kernel, 0, cl_mem, values);
    SET_ARG(kernel, 1, cl_mem, table);
    SET_ARG(kernel, 2, cl_uint, LARGE / SMALL);
    void *shared = clSVMAlloc(job->device.context, CL_MEM_READ_WRITE, 64, 0);
    if (job_is(job, "reaching"))
        CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof shared,
                                  (void *)&shared));
    for (int round = 0; round < ROUNDS; round++) {
        colours[LARGE / 3 + 5] += job_is(job, "edited");
        if (round == 0 || !job->fixed)
            WRITE(job->queue, table, CL_TRUE, LARGE, colours); /* palette */
        LAUNCH(job->queue, kernel, SMALL, 64);
    }
    cl_uint sum = final_checksum(job, values, SMALL);
    clSVMFree(job->device.context, shared);
    free(colours);
    return sum;
}

/* The first stage's output reaches the second through the host. "edited" changes one byte there. */
static cl_uint stages(const Job *job)
{
    cl_uint *staged = counting_array(LARGE);
    cl_mem output = counting_buffer(job, LARGE);
    cl_mem input = counting_buffer(job, LARGE);
    cl_mem values = counting_buffer(job, SMALL);
    cl_kernel first = stirring(job, output, 1);
    cl_kernel second = example_kernel(&job->device, "look_up");
    SET_ARG(second, 0, cl_mem, values);
    SET_ARG(second, 1, cl_mem, job->fixed ? output : input);
    SET_ARG(second, 2, cl_uint, 1);
    for (int round = 0; round < ROUNDS; round++) {
        LAUNCH(job->queue, first, SMALL, 64);
        if (!job->fixed) {
            READ(job->queue, output, CL_TRUE, 0, LARGE, staged); /* stages */
            staged[LARGE / 3 + 5] += job_is(job, "edited");
            WRITE(job->queue, input, CL_TRUE, LARGE, staged);
        }
        LAUNCH(job->queue, second, SMALL, 64);
    }
    free(staged);
    return final_checksum(job, values, SMALL);
}

/* Fetches a narrow strip of a tall picture. */
static cl_uint strip(const Job *job)
{
    const size_t height = 6000;
    const size_t width = 96;
    const size_t taken = 10;
    cl_mem picture = counting_buffer(job, height * width);
    cl_uint *part = counting_array(height * taken);
    const size_t origin[3] = {0};
    const size_t region[3] = {taken * sizeof(cl_uint), height, 1};
    if (job->fixed)
        CHECK(clEnqueueReadBufferRect(job->queue, picture, CL_FALSE, origin, origin, region,
                                      width * sizeof(cl_uint), 0, region[0], 0, part, 0, NULL,
                                      NULL));
    for (size_t row = 0; !job->fixed && row < height; row++)
        READ(job->queue, picture, CL_FALSE, row * width, taken, part + row * taken); /* strip */
    CHECK(clFinish(job->queue));
    cl_uint sum = checksum(part, height * taken);
    free(part);
    return sum;
}

static cl_uint *fresh_pages(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        example_fail("out of memory");
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    return pages;
}

/* Each frame is read into memory that was never touched. */
static cl_uint frames(const Job *job)
{
    const size_t bytes = LARGE * sizeof(cl_uint);
    cl_mem picture = counting_buffer(job, LARGE);
    cl_kernel kernel = stirring(job, picture, 1);
    cl_uint *kept = counting_array(LARGE);
    cl_uint sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        cl_uint *frame = job->fixed ? kept : fresh_pages(bytes);
        LAUNCH(job->queue, kernel, SMALL, 64);
        READ(job->queue, picture, CL_TRUE, 0, LARGE, frame); /* frames */
        sum += checksum(frame, SMALL);
        if (!job->fixed)
            munmap(frame, bytes);
    }
    free(kept);
    return sum;
}

/* Uploads, stirs and downloads each of many tiles. */
static cl_uint tiles(const Job *job)
{
    enum { TILES = 10 };
    cl_uint *inputs = counting_array(TILES * (size_t)LARGE);
    cl_uint *outputs = counting_array(TILES * (size_t)LARGE);
    cl_command_queue queues[2] = {job->queue, job->fixed ? example_queue(&job->device, 0) : NULL};
    cl_mem buffers[2] = {counting_buffer(job, LARGE), counting_buffer(job, LARGE)};
    cl_kernel kernels[2] = {stirring(job, buffers[0], 1500000), stirring(job, buffers[1], 1500000)};
    for (size_t tile = 0; tile < TILES; tile++) {
        size_t lane = job->fixed ? tile % 2 : 0;
        WRITE(queues[lane], buffers[lane], CL_FALSE, LARGE, inputs + tile * LARGE); /* tiles */
        LAUNCH(queues[lane], kernels[lane], 1, 1);
        READ(queues[lane], buffers[lane], !job->fixed, 0, LARGE, outputs + tile * LARGE);
    }
    for (int lane = 0; job->fixed && lane < 2; lane++)
        CHECK(clFinish(queues[lane]));
    cl_uint sum = 0;
    for (size_t tile = 0; tile < TILES; tile++)
        sum += checksum(outputs + tile * LARGE, SMALL);
    free(inputs);
    free(outputs);
    return sum;
}

const Program data_programs[] = {
    {"palette", palette}, {"stages", stages}, {"strip", strip},
    {"frames", frames},   {"tiles", tiles},   {0},
};
