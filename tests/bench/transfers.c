/* Loops that do little but transfer, for bench-record. Prints as bench-workload does. */
#include "kernels/example.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const char source[] = "kernel void bump(global uint *data) { data[get_global_id(0)]++; }\n";

int main(int argc, char **argv)
{
    if (argc != 5)
        example_fail("usage: bench-transfers reupload|round-trip|stream COUNT DEVICE BYTES");
    bool returns = strcmp(argv[1], "round-trip") == 0;
    cl_bool blocking = strcmp(argv[1], "stream") != 0;
    long count = strtol(argv[2], NULL, 10);
    size_t size = strtoul(argv[4], NULL, 10);
    ExampleDevice device = example_open(argv[3], source);
    cl_command_queue queue = example_queue(&device, 0);
    cl_kernel kernel = example_kernel(&device, "bump");
    /* The speed of a copy depends on its alignment, which must not differ between the tools. */
    void *host;
    if (posix_memalign(&host, 4096, size) != 0)
        example_fail("out of memory");
    memset(host, 1, size);
    cl_mem buffer = example_buffer(&device, CL_MEM_COPY_HOST_PTR, size, host);
    SET_ARG(kernel, 0, cl_mem, buffer);

    double start = 0;
    for (long round = -1; round < count; round++) {
        CHECK(clEnqueueWriteBuffer(queue, buffer, blocking, 0, size, host, 0, NULL, NULL));
        if (returns) {
            CHECK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
            CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, host, 0, NULL, NULL));
        }
        if (round % 1000 == 999 || round == count - 1 || round < 0)
            CHECK(clFinish(queue));
        if (round < 0)
            start = example_seconds();
    }
    printf("%.9f\n", example_seconds() - start);
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    printf("%ld\n", used.ru_maxrss);
    free(host);
    return 0;
}
