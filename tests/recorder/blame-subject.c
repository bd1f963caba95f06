/* Hides its host time in the way that its argument names. */
#include "kernels/example.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define NAMED __attribute__((noinline, used)) static
#define SPIN(count)                                                                                \
    for (volatile long turn = 0; turn < (count); turn++) {                                         \
    }

enum { STEPS = 12, POLLS = 300, POLL_PAUSE_US = 1000, FRAME_US = 80000 };

static ExampleDevice device;
static cl_command_queue queue;
static cl_kernel kernel;

NAMED cl_int checked_clFinish(void)
{
    return clFinish(queue);
}

NAMED void round_trip(void)
{
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    CHECK(checked_clFinish()); /* the wait */
}

NAMED void convert(double seconds)
{
    for (double until = example_seconds() + seconds; example_seconds() < until;)
        SPIN(1000000) /* the conversion */
}

static void *work(void *unused)
{
    round_trip();
    return unused;
}

static void *work_on(void *unused)
{
    convert(3600);
    return unused;
}

#define LEAF(name)                                                                                 \
    NAMED void name(void)                                                                          \
    {                                                                                              \
        SPIN(4000000)                                                                              \
    }
#define LEAVES(X) X(a) X(b) X(c) X(d) X(e) X(f) X(g) X(h) X(i) X(j) X(k) X(l)
#define DEFINE_LEAF(letter) LEAF(leaf_##letter)
#define CALL_LEAF(letter) leaf_##letter();
LEAVES(DEFINE_LEAF)

NAMED void prepare(void){LEAVES(CALL_LEAF)}

NAMED void ask(void)
{
    char text[4096];
    for (int i = 0; i < 500000; i++)
        clGetDeviceInfo(device.id, CL_DEVICE_EXTENSIONS, sizeof text, text, NULL); /* the query */
}

NAMED void poll_marker(const char *how)
{
    cl_event gate = clCreateUserEvent(device.context, NULL);
    cl_event marker;
    CHECK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker)); /* the marker */
    CHECK(clFlush(queue));
    if (strcmp(how, "poll-pending") != 0)
        CHECK(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
    cl_event polled = strcmp(how, "poll-user") == 0 ? gate : marker;
    cl_int status = CL_QUEUED;
    for (int i = 0; i < POLLS && status != CL_COMPLETE; i++) {
        usleep(POLL_PAUSE_US);
        cl_event_info name = CL_EVENT_COMMAND_EXECUTION_STATUS;
        CHECK(clGetEventInfo(polled, name, sizeof status, &status, NULL)); /* the poll */
        if (status < 0 && strcmp(how, "poll-rightly") == 0)
            break;
    }
    _exit(0); /* the driver's teardown would wait for the marker */
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    double begin = example_seconds();
    device = example_open(NULL, "kernel void k(global int *x) { x[0] = 1; }");
    queue = example_queue(&device, 0);
    kernel = example_kernel(&device, "k");
    SET_ARG(kernel, 0, cl_mem, example_buffer(&device, CL_MEM_READ_WRITE, sizeof(int), NULL));
    /* A prologue or an epilogue outlasts all that came before, however slow the machine is. */
    if (strcmp(how, "prologue") == 0)
        convert(0.3 + example_seconds() - begin);
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, NULL) != 0 || pthread_join(worker, NULL) != 0)
        example_fail("cannot run a thread");
    if (strcmp(how, "paced") == 0)
        pthread_create(&worker, NULL, work_on, NULL);
    for (int step = 0; step < STEPS && strcmp(how, "epilogue") != 0; step++) {
        if (strcmp(how, "spread") == 0)
            prepare();
        else if (strcmp(how, "queries") == 0)
            ask();
        else if (strcmp(how, "paced") == 0)
            usleep(FRAME_US);
        round_trip();
    }
    if (strcmp(how, "epilogue") == 0)
        convert(0.3 + example_seconds() - begin);
    if (strncmp(how, "poll", strlen("poll")) == 0)
        poll_marker(how);
    return 0;
}
