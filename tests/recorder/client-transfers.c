/* Scenarios about the host's side of reads and writes. */
#include "tests/recorder/client.h"

#include <sys/mman.h>

enum { PAGE = 4096, MIB = 1024 * 1024 };

static char *map_pages(size_t size)
{
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        example_fail("out of memory");
    return pages;
}

static void put(const Job *job, cl_mem buffer, cl_bool blocking, size_t size, const void *host)
{
    CHECK(clEnqueueWriteBuffer(job->queue, buffer, blocking, 0, size, host, 0, NULL, NULL));
}

static void get(const Job *job, cl_mem buffer, cl_bool blocking, size_t size, void *host)
{
    CHECK(clEnqueueReadBuffer(job->queue, buffer, blocking, 0, size, host, 0, NULL, NULL));
}

void scenario_host_sides(const char *argument)
{
    (void)argument;
    const size_t size = (size_t)4 * MIB;
    Job job = job_open(0);
    cl_mem buffer = example_buffer(&job.device, 0, size + 64, NULL);
    cl_mem staging = example_buffer(&job.device, CL_MEM_ALLOC_HOST_PTR, size, NULL);
    char *fresh = map_pages(size);
    printf("%lld\n", (long long)(uintptr_t)fresh);
    for (int i = 0; i < 2; i++)
        CHECK(clEnqueueReadBuffer(job.queue, buffer, CL_TRUE, 64, size, fresh, 0, NULL, NULL));
    char *mapped =
        clEnqueueMapBuffer(job.queue, staging, CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
    get(&job, buffer, CL_TRUE, 100, mapped + 1000);
    char *shared = clSVMAlloc(job.device.context, CL_MEM_READ_WRITE, PAGE, 0);
    get(&job, buffer, CL_TRUE, 200, shared);
    CHECK(clEnqueueSVMMemcpy(job.queue, CL_TRUE, shared + 24, fresh, 300, 0, NULL, NULL));

    cl_mem over = example_buffer(&job.device, CL_MEM_USE_HOST_PTR, PAGE, fresh);
    mapped =
        clEnqueueMapBuffer(job.queue, over, CL_TRUE, CL_MAP_READ, 0, PAGE, 0, NULL, NULL, NULL);
    CHECK(clEnqueueUnmapMemObject(job.queue, over, mapped, 0, NULL, NULL));
    put(&job, buffer, CL_TRUE, 400, fresh);
}

/* The same 8 rows of a page each: apart, with pages between them that cannot be read; packed; and
 * read back apart. */
void scenario_padded_rows(const char *argument)
{
    const size_t page = (size_t)getpagesize();
    const size_t region[3] = {(size_t)strtol(argument, NULL, 10), 4, 2};
    const size_t zero[3] = {0};
    const size_t origin[3] = {0, 1, 0};
    const size_t size = region[0] * 8;
    Job job = job_open(0);
    cl_mem buffer = example_buffer(&job.device, 0, size, NULL);
    char *apart = map_pages(20 * page);
    char *packed = map_pages(size);
    mprotect(apart, 20 * page, PROT_NONE);
    for (size_t row = 0; row < 8; row++) {
        char *start = apart + (row / 4 * 10 + row % 4 * 2 + 2) * page;
        mprotect(start, page, PROT_READ | PROT_WRITE);
        memset(start, (int)row, region[0]);
        memset(packed + row * region[0], (int)row, region[0]);
    }
    printf("%lld\n", (long long)(uintptr_t)apart);
    for (int round = 0; round < 4; round++) {
        CHECK(clEnqueueWriteBufferRect(job.queue, buffer, CL_TRUE, zero, origin, region, 0, 0,
                                       2 * page, 10 * page, apart, 0, NULL, NULL));
        CHECK(clEnqueueReadBufferRect(job.queue, buffer, CL_FALSE, zero, origin, region, 0, 0,
                                      2 * page, 10 * page, apart, 0, NULL, NULL));
        CHECK(clFinish(job.queue));
        put(&job, buffer, CL_TRUE, size, packed);
    }
}

/* Twenty rounds of 16 MiB. The argument has the words that say what a round does. */
void scenario_repeats(const char *words)
{
    cl_bool blocking = strstr(words, "async") == NULL;
    /* A read that does not block costs more to hash, and its first pair must fit the budget. */
    const size_t size = (size_t)(!blocking && strstr(words, "read") != NULL ? 4 : 16) * MIB;
    Job job = job_open(0);
    char *host = memset(map_pages(size), 1, size);
    cl_mem buffer = example_buffer(&job.device, CL_MEM_COPY_HOST_PTR, size, host);
    SET_ARG(job.kernel, 0, cl_mem, buffer);
    /* That budget is a share of the run so far, and some drivers start at once. */
    if (strstr(words, "read") != NULL)
        usleep(200000);
    for (int round = 0; round < 20; round++) {
        if (strstr(words, "read") != NULL) {
            job_launch(&job, 0, NULL, NULL);
            get(&job, buffer, blocking, size, host);
            CHECK(clFinish(job.queue));
        }
        if (strstr(words, "one-byte") != NULL)
            host[1001]++;
        if (strstr(words, "all-bytes") != NULL)
            memset(host, round, size);
        if (strstr(words, "new-buffer") != NULL) {
            CHECK(clReleaseMemObject(buffer));
            buffer = example_buffer(&job.device, 0, size, NULL);
        }
        put(&job, buffer, blocking, size, host);
        CHECK(clFinish(job.queue));
    }
}

static void scribble(cl_event event, cl_int status, void *memory)
{
    (void)event;
    (void)status;
    memset(memory, 9, 64);
}

/* Transfers whose memory does not hold their bytes at some point. Their sizes tell them apart. */
void scenario_unsettled_memory(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    char *host = map_pages(PAGE);
    cl_mem buffer = example_buffer(&job.device, CL_MEM_COPY_HOST_PTR, PAGE, host);
    cl_event event;

    /* 1: filled only after its enqueue. */
    cl_event gate = job_user_event(&job);
    mprotect(host, PAGE, PROT_NONE);
    CHECK(clEnqueueWriteBuffer(job.queue, buffer, CL_FALSE, 0, 1, host, 1, &gate, NULL));
    mprotect(host, PAGE, PROT_READ | PROT_WRITE);
    /* 2: overwritten by 3. */
    get(&job, buffer, CL_FALSE, 2, host + 64);
    get(&job, buffer, CL_FALSE, 3, host + 64);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(job.queue));

    /* 5: filled by 4, which is pending. */
    get(&job, buffer, CL_FALSE, 4, host);
    put(&job, buffer, CL_FALSE, 5, host);
    CHECK(clFinish(job.queue));

    /* 6: a callback may change it. */
    CHECK(clEnqueueReadBuffer(job.queue, buffer, CL_FALSE, 0, 6, host + 128, 0, NULL, &event));
    CHECK(clSetEventCallback(event, CL_COMPLETE, scribble, host + 128));
    CHECK(clFinish(job.queue));

    /* 7: filled by a kernel that is pending. */
    SET_ARG(job.kernel, 0, cl_mem, example_buffer(&job.device, CL_MEM_USE_HOST_PTR, 64, host));
    job_launch(&job, 0, NULL, NULL);
    put(&job, buffer, CL_FALSE, 7, host);
    CHECK(clFinish(job.queue));

    /* 8: nothing is pending any more. 9: the driver refuses it. */
    put(&job, buffer, CL_FALSE, 8, host);
    if (clEnqueueWriteBuffer(job.queue, buffer, CL_FALSE, PAGE, 9, (void *)16, 0, NULL, NULL) ==
        CL_SUCCESS)
        example_fail("a write past the end succeeded");
    CHECK(clFinish(job.queue));

    /* 10: gone before the wait. The fake driver has filled it in the enqueue. */
    get(&job, buffer, CL_FALSE, 10, host);
    munmap(host, PAGE);
    CHECK(clFinish(job.queue));
}

/* A small blocking write after each launch. With "finish", clFinish follows the last. */
void scenario_blocking_writes(const char *argument)
{
    Job job = job_open(0);
    cl_mem settings = example_buffer(&job.device, CL_MEM_READ_ONLY, sizeof(int), NULL);
    for (int i = 0; i < 200; i++) {
        job_launch(&job, 0, NULL, NULL);
        CHECK(clEnqueueWriteBuffer(job.queue, settings, CL_TRUE, 0, sizeof i, &i, 0, NULL, NULL));
    }
    if (strcmp(argument, "finish") == 0)
        CHECK(clFinish(job.queue));
    _exit(0);
}

/* Reads one field of each of so many structs, again and again. Only the third read blocks. */
void scenario_short_rows(const char *argument)
{
    const size_t origin[3] = {0};
    const size_t region[3] = {4, strtoul(argument, NULL, 10), 1};
    Job job = job_open(0);
    char *host = map_pages(region[1] * 16);
    cl_mem buffer = example_buffer(&job.device, CL_MEM_COPY_HOST_PTR, region[1] * 4, host);
    for (int i = 0; i < 6; i++) {
        host[4] = (char)i; /* padding */
        CHECK(clEnqueueReadBufferRect(job.queue, buffer, i == 2, origin, origin, region, 0, 0, 16,
                                      0, host, 0, NULL, NULL));
        CHECK(clFinish(job.queue));
    }
}
