/* Serves requests until it gets a line, each with a buffer and events of its own. The offset of a
 * request's write is its number, so a trace shows whether any is missing.
 *
 * usage: service COUNTER PAUSE_US [hang|stutter]
 * The file COUNTER holds the number of requests that it has waited for. */
#include "kernels/example.h"

#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LOG_SIZE = 1 << 20, BEFORE_HANG = 10, BETWEEN_STUTTERS = 2000, BETWEEN_LOOKS = 16 };

static ExampleDevice device;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem log_buffer;

static void serve(uint64_t number, cl_event gate)
{
    cl_mem scratch = example_buffer(&device, CL_MEM_READ_WRITE, 64, NULL);
    cl_event written;
    cl_event done;
    CHECK(clEnqueueWriteBuffer(queue, log_buffer, CL_FALSE, number % LOG_SIZE, 1, &number,
                               gate != NULL, gate != NULL ? &gate : NULL, &written));
    SET_ARG(kernel, 0, cl_mem, scratch);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 1, &written, &done));
    CHECK(clWaitForEvents(1, &done)); /* the wait */
    CHECK(clReleaseEvent(written));
    CHECK(clReleaseEvent(done));
    CHECK(clReleaseMemObject(scratch));
}

__attribute__((noinline)) static void compact_cache(void)
{
    /* clang-format off */
    for (volatile long i = 0; i < 300000000; i++) {} /* the stutter */
    /* clang-format on */
}

static volatile uint64_t *map_counter(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0666);
    if (fd < 0 || ftruncate(fd, sizeof(uint64_t)) != 0)
        example_fail("cannot write %s", path);
    return mmap(NULL, sizeof(uint64_t), PROT_WRITE, MAP_SHARED, fd, 0);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        example_fail("usage: service COUNTER PAUSE_US [hang|stutter]");
    useconds_t pause_us = (useconds_t)strtoul(argv[2], NULL, 10);
    const char *fault = argc > 3 ? argv[3] : "";
    device = example_open(NULL, "kernel void answer(global int *x) { x[0] = 1; }");
    queue = example_queue(&device, 0);
    kernel = example_kernel(&device, "answer");
    log_buffer = example_buffer(&device, CL_MEM_READ_WRITE, LOG_SIZE, NULL);
    volatile uint64_t *counter = map_counter(argv[1]);
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    for (uint64_t number = 0; number % BETWEEN_LOOKS != 0 || poll(&input, 1, 0) == 0; number++) {
        bool hangs = number == BEFORE_HANG && strcmp(fault, "hang") == 0;
        serve(number, hangs ? clCreateUserEvent(device.context, NULL) : NULL);
        *counter = number + 1;
        if (number % BETWEEN_STUTTERS == BETWEEN_STUTTERS - 1 && strcmp(fault, "stutter") == 0)
            compact_cache();
        if (pause_us > 0)
            usleep(pause_us);
    }
    puts("done");
    return 0;
}
