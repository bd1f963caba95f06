/* Spends its time between launches in the way that its argument names. */
#include "kernels/example.h"
#include "tests/support/nvtx-client.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NAMED __attribute__((noinline)) static

enum { STEPS = 16, PAUSE_US = 30000 };

static ExampleDevice device;
static cl_command_queue queue;
static cl_kernel kernels[3];
static atomic_int n_made;

static const char source[] = "kernel void a(global int *x) { x[0] = 1; }"
                             "kernel void b(global int *x) { x[0] = 2; }"
                             "kernel void c(global int *x) { x[0] = 3; }";

NAMED void launch(cl_kernel kernel)
{
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
}

NAMED void round_trip(void)
{
    launch(kernels[0]);
    CHECK(clFinish(queue)); /* the wait */
}

/* Its loop is one line. */
NAMED void crunch(void)
{
    /* clang-format off */
    for (volatile long i = 0; i < 40000000; i++) {} /* the crunching */
    /* clang-format on */
}

static void *produce(void *unused)
{
    for (int i = 0; i < STEPS; i++, n_made++)
        crunch();
    return unused;
}

NAMED void pause_between(const char *how, int step)
{
    int ends[2];
    if (strcmp(how, "compute") == 0) {
        crunch();
    } else if (strcmp(how, "sleep") == 0) {
        usleep(PAUSE_US); /* the sleep */
    } else if (strcmp(how, "io") == 0 && pipe(ends) == 0) {
        poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, PAUSE_US / 1000);
    } else if (strcmp(how, "build") == 0) {
        clReleaseProgram(example_build(&device, source));
    } else {
        while (n_made <= step)
            usleep(300);
    }
}

NAMED void hiccup(void)
{
    for (int i = 0; i < 3000; i++) {
        launch(kernels[1]);
        CHECK(clFinish(queue)); /* the hiccup */
    }
}

/* Long enough for a burst to be looked for. */
NAMED void stutter(void)
{
    for (int frame = 0; frame < 150; frame++) {
        round_trip();
        usleep(PAUSE_US);
        for (double until = example_seconds() + 0.4; frame == 100 && example_seconds() < until;)
            hiccup();
    }
}

NAMED void nest(void)
{
    for (int outer = 0; outer < 6; outer++) {
        launch(kernels[1]); /* the outer loop */
        for (int inner = 0; inner < 5; inner++) {
            round_trip(); /* the inner loop */
            usleep(5000);
        }
    }
    launch(kernels[2]); /* the last launch */
    CHECK(clFinish(queue));
}

static void start_ranges(void)
{
    start_nvtx();
    NVTX(0, 9, int, (const char *))("set-up");
}

static void name_ranges(void)
{
    NVTX(0, 11, int, (void))();
    void *domain = NVTX(1, 12, void *, (const char *))("solver");
    struct {
        uint16_t version, size;
        uint32_t looks[7];
        int32_t type;
        void *message;
    } step = {3, sizeof step, {0}, 3, NVTX(1, 10, void *, (void *, const char *))(domain, "step")};
    uint64_t all = NVTX(0, 6, uint64_t, (const wchar_t *))(L"all \u00b5");
    for (int i = 0; i < 4; i++) {
        NVTX(1, 4, int, (void *, void *))(domain, &step);
        launch(kernels[0]);
        launch(kernels[0]);
        NVTX(1, 5, int, (void *))(domain);
        NVTX(0, 2, void, (const char *))("between");
        launch(kernels[1]);
        CHECK(clFinish(queue));
    }
    NVTX(0, 7, void, (uint64_t))(all);
    NVTX(0, 11, int, (void))();
    NVTX(0, 9, int, (const char *))("left open");
}

static void push_and_pop(const char *name, long count)
{
    for (long i = 0; i < count; i++) {
        NVTX(0, 9, int, (const char *))(name);
        NVTX(0, 11, int, (void))();
    }
}

/* Reads lines. "r COUNT" makes so many ranges, and any other a round trip. Answers each. */
static void range_on_request(void)
{
    for (char line[32];
         puts("ready") > 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin);) {
        NVTX(0, 9, int, (const char *))("request");
        if (line[0] == 'r')
            push_and_pop("poll", strtol(line + 1, NULL, 10));
        else
            round_trip();
        NVTX(0, 11, int, (void))();
    }
}

/* As where perf_event_paranoid is 3 or more, for an ordinary user. */
static void run_without_perf(char **command)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code}) == 0)
        execv(command[0], command);
    example_fail("cannot run %s without perf events", command[0]);
}

static cl_kernel make_kernel(const ExampleDevice *from, const char *name)
{
    cl_kernel kernel = example_kernel(from, name);
    SET_ARG(kernel, 0, cl_mem, example_buffer(&device, CL_MEM_READ_WRITE, sizeof(int), NULL));
    return kernel;
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    if (strcmp(how, "without-perf") == 0)
        run_without_perf(argv + 2);
    if (strcmp(how, "ranges") == 0 || strcmp(how, "requests") == 0)
        start_ranges();
    if (strcmp(how, "requests") == 0)
        push_and_pop("load", strtol(argv[2], NULL, 10));
    device = example_open(NULL, source);
    queue = example_queue(&device, 0);
    for (int i = 0; i < 3; i++)
        kernels[i] = make_kernel(&device, (char[]){(char)('a' + i), '\0'});
    pthread_t producer;
    if (strcmp(how, "starve") == 0)
        pthread_create(&producer, NULL, produce, NULL);
    if (strcmp(how, "ranges") == 0) {
        name_ranges();
    } else if (strcmp(how, "requests") == 0) {
        range_on_request();
    } else if (strcmp(how, "nest") == 0) {
        nest();
    } else if (strcmp(how, "stutter") == 0) {
        stutter();
    } else if (strcmp(how, "twins") == 0) {
        ExampleDevice other = device;
        other.program = example_build(&device, "kernel void a(global int *x) { x[0] = 4; }");
        launch(make_kernel(&other, "a"));
        launch(kernels[1]);
        round_trip();
    } else {
        for (int step = 0; step < STEPS; step++) {
            pause_between(how, step);
            round_trip();
        }
    }
    return 0;
}
