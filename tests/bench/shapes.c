/* Programs whose traces are large in one way, for bench-scale. */
#include "tests/support/nvtx-client.h"

#include <string.h>

enum { N_QUEUES = 200, BATCH = 1000 };

static ExampleDevice device;
static cl_kernel kernel;
static cl_command_queue queues[N_QUEUES];

static void launch(cl_command_queue queue, cl_event *after, cl_event *event)
{
    const size_t one = 1;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, after != NULL, after, event));
}

/* Pairs of commands, of which the second follows the first on another queue. */
static void use_queues(void)
{
    for (int i = 0; i < BATCH; i += 2) {
        cl_event event;
        launch(queues[i % N_QUEUES], NULL, &event);
        launch(queues[i % N_QUEUES + 1], &event, NULL);
        CHECK(clReleaseEvent(event));
    }
    for (int i = 1; i < N_QUEUES; i++)
        CHECK(clFinish(queues[i]));
}

static void use_buffers(void)
{
    static const cl_uint input = 1;
    for (int i = 0; i < BATCH; i += 2) {
        cl_mem buffer = example_buffer(&device, CL_MEM_READ_WRITE, sizeof input, NULL);
        CHECK(clEnqueueWriteBuffer(*queues, buffer, CL_FALSE, 0, sizeof input, &input, 0, NULL,
                                   NULL));
        SET_ARG(kernel, 0, cl_mem, buffer);
        launch(*queues, NULL, NULL);
        CHECK(clReleaseMemObject(buffer));
    }
}

static void use_ranges(void)
{
    for (int i = 0; i < BATCH; i++) {
        NVTX(0, 9, int, (const char *))(i % 2 == 0 ? "even" : "odd");
        launch(*queues, NULL, NULL);
        NVTX(0, 11, int, (void))();
    }
}

int main(int argc, char **argv)
{
    const char *shape = argc == 3 ? argv[1] : "";
    void (*batch)(void) = strcmp(shape, "queues") == 0    ? use_queues
                          : strcmp(shape, "buffers") == 0 ? use_buffers
                          : strcmp(shape, "ranges") == 0  ? use_ranges
                                                          : NULL;
    if (batch == NULL)
        example_fail("usage: bench-shapes queues|buffers|ranges COUNT");
    device = example_open(NULL, "kernel void empty(global uint *data) {}");
    kernel = example_kernel(&device, "empty");
    SET_ARG(kernel, 0, cl_mem, NULL);
    for (int i = 0; i < (batch == use_queues ? N_QUEUES : 1); i++)
        queues[i] = example_queue(&device, 0);
    if (batch == use_ranges)
        start_nvtx();
    for (long left = strtol(argv[2], NULL, 10); left > 0; left -= BATCH) {
        batch();
        CHECK(clFinish(*queues));
    }
    return 0;
}
