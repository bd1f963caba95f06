/* Loops that run beside SIZE things of some kind, whose cost must not depend on SIZE. Prints the
 * loop's seconds, then the peak memory in KiB. */
#include "kernels/example.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const char usage[] = "usage: bench-growth SHAPE COUNT DEVICE SIZE";

static ExampleDevice device;
static cl_command_queue queue; /* out of order */
static cl_kernel kernel;
static cl_event gate; /* holds commands back until the loop is over */
static cl_command_queue *queues;
static cl_event *events;
static long size;

static cl_event launch(cl_command_queue target, cl_event after)
{
    cl_event event;
    CHECK(clEnqueueTask(target, kernel, after != NULL, after != NULL ? &after : NULL, &event));
    return event;
}

static void hold_chain(void)
{
    for (long i = 0; i < size; i++)
        events[i] = launch(queue, i > 0 ? events[i - 1] : gate);
}

static void make_queues(void)
{
    for (long i = 0; i < size; i++)
        queues[i] = example_queue(&device, 0);
}

static void hold_on_each_queue(void)
{
    make_queues();
    for (long i = 0; i < size; i++)
        events[i] = launch(queues[i], gate);
}

static pthread_barrier_t all_started;

static void *call_and_stay(void *data)
{
    CHECK(clFlush(queue));
    pthread_barrier_wait(&all_started);
    pthread_barrier_wait(&all_started);
    return data;
}

static void start_threads(void)
{
    pthread_barrier_init(&all_started, NULL, (unsigned)size + 1);
    for (long i = 0; i < size; i++) {
        if (pthread_create(&(pthread_t){0}, NULL, call_and_stay, NULL) != 0)
            example_fail("cannot start a thread");
    }
    pthread_barrier_wait(&all_started);
}

static void launch_and_await(long step)
{
    (void)step;
    cl_event event = launch(queue, NULL);
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
}

static void ask_references(long step)
{
    cl_uint count;
    CHECK(
        clGetEventInfo(events[step % size], CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
}

static void follow_other_queue(long step)
{
    static cl_event last;
    cl_event event = launch(queues[step % size], last);
    if (last != NULL)
        CHECK(clReleaseEvent(last));
    last = event;
    CHECK(clFinish(queues[step % size]));
}

static void release_buffer(long step)
{
    (void)step;
    CHECK(clReleaseMemObject(example_buffer(&device, 0, 4, NULL)));
}

static void release_queue(long step)
{
    (void)step;
    CHECK(clReleaseCommandQueue(example_queue(&device, 0)));
}

static void *flush_once(void *data)
{
    CHECK(clFlush(queue));
    return data;
}

static void run_thread(long step)
{
    (void)step;
    pthread_t thread;
    if (pthread_create(&thread, NULL, flush_once, NULL) != 0)
        example_fail("cannot start a thread");
    pthread_join(thread, NULL);
}

static volatile unsigned turns;

/* Each bit of `path` chooses one of two calls, so that all paths end at one stack pointer. */
static __attribute__((noinline)) void flush_by_path(long path, int depth)
{
    if (depth == 0) {
        CHECK(clFlush(queue));
    } else if (path & 1) {
        flush_by_path(path >> 1, depth - 1);
        turns += 1;
    } else {
        flush_by_path(path >> 1, depth - 1);
        turns ^= 2;
    }
}

static void flush_from_site(long step)
{
    flush_by_path(step % size, 16);
}

static const struct {
    const char *name;
    void (*prepare)(void); /* or NULL */
    void (*step)(long step);
} shapes[] = {
    {"backlog", hold_chain, launch_and_await},
    {"references", hold_chain, ask_references},
    {"queues", make_queues, follow_other_queue},
    {"buffers", hold_on_each_queue, release_buffer},
    {"new-queues", hold_on_each_queue, release_queue},
    {"new-threads", start_threads, run_thread},
    {"sites", NULL, flush_from_site},
};

int main(int argc, char **argv)
{
    size_t shape = 0;
    size_t n_shapes = sizeof shapes / sizeof *shapes;
    while (argc == 5 && shape < n_shapes && strcmp(shapes[shape].name, argv[1]) != 0)
        shape++;
    size = argc == 5 ? strtol(argv[4], NULL, 10) : 0;
    if (shape == n_shapes || size <= 0)
        example_fail("%s", usage);
    long count = strtol(argv[2], NULL, 10);

    device = example_open(argv[3], "kernel void empty(void) {}");
    queue = example_queue(&device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    kernel = example_kernel(&device, "empty");
    gate = clCreateUserEvent(device.context, NULL);
    queues = example_allocate((size_t)size, sizeof(cl_command_queue));
    events = example_allocate((size_t)size, sizeof(cl_event));
    launch_and_await(0); /* some drivers compile at the first launch */
    if (shapes[shape].prepare != NULL)
        shapes[shape].prepare();

    double start = example_seconds();
    for (long step = 0; step < count; step++)
        shapes[shape].step(step);
    printf("%.9f\n", example_seconds() - start);

    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    if (events[0] != NULL)
        CHECK(clWaitForEvents((cl_uint)size, events));
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    printf("%ld\n", used.ru_maxrss);
    return 0;
}
