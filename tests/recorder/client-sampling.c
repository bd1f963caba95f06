/* Loops for --sampled. They run on the fake driver, where `advance_stream` takes 1 ns a step. */
#include "tests/fake-icd/skipped-time.h"
#include "tests/recorder/client.h"

#include <inttypes.h>
#include <time.h>

enum { SHORT_NS = 5000, LONG_NS = 2000000, MOST_ITEMS = 4096, LARGE = 4 << 20 };

static Job open_stream(void)
{
    Job job = job_open(0);
    job.kernel = example_kernel(&job.device, "advance_stream");
    job.counter = example_buffer(&job.device, CL_MEM_READ_WRITE, LARGE, NULL);
    SET_ARG(job.kernel, 0, cl_mem, job.counter);
    return job;
}

static void launch(const Job *job, size_t items, cl_ulong ns)
{
    SET_ARG(job->kernel, 2, cl_ulong, ns);
    CHECK(clEnqueueNDRangeKernel(job->queue, job->kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static long next_number(const char **list)
{
    char *rest;
    long number = strtol(*list, &rest, 10);
    *list = rest + (*rest == ',');
    return number;
}

/* "ROUNDS,LAUNCHES,QUEUES,HOST_NS": each round launches on every queue, waits, and then works on
 * the host. Prints the nanoseconds that all took. */
void scenario_rounds(const char *argument)
{
    long rounds = next_number(&argument);
    long launches = next_number(&argument);
    long n_queues = next_number(&argument) > 1 ? 2 : 1;
    long host_ns = next_number(&argument);
    _Atomic int64_t *skipped_ns = skipped_time_map();
    Job jobs[2] = {job_open(0)};
    jobs[1] = jobs[0];
    if (n_queues > 1)
        jobs[1].queue = example_queue(&jobs[0].device, 0);
    int64_t begin_ns = now_ns();
    for (long round = 0; round < rounds; round++) {
        for (long i = 0; i < launches * n_queues; i++)
            job_launch(&jobs[i % n_queues], 0, NULL, NULL);
        for (long i = 0; i < n_queues; i++)
            CHECK(clFinish(jobs[i].queue));
        if (skipped_ns != NULL)
            *skipped_ns += host_ns;
    }
    printf("%" PRId64 "\n", now_ns() - begin_ns);
}

/* 4,000 launches, with a wait after each ten. */
void scenario_lengths(const char *argument)
{
    Job job = open_stream();
    for (size_t i = 0; i < 4000; i++) {
        bool is_long = strcmp(argument, "long") == 0 ||
                       (strcmp(argument, "slow-start") == 0 && i == 0) ||
                       (strcmp(argument, "now-and-then") == 0 && i % 20 == 2) ||
                       (strcmp(argument, "later") == 0 && i >= 3000);
        if (strcmp(argument, "shrinking") != 0)
            launch(&job, 1, is_long ? LONG_NS : SHORT_NS);
        else if (i == 3000)
            launch(&job, (size_t)4 * MOST_ITEMS, LONG_NS);
        else
            launch(&job, MOST_ITEMS - i, SHORT_NS);
        if (i % 10 == 9)
            CHECK(clFinish(job.queue));
    }
}

/* Each launch has the program's event, and only the short commands after it can show that it is
 * over. Dies with 100 more launches pending. */
void scenario_covered_by_untimed(const char *argument)
{
    Job job = job_open(0);
    bool reorders = strcmp(argument, "barrier") == 0;
    if (reorders)
        job.queue = example_queue(&job.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_command_queue other = example_queue(&job.device, 0);
    for (int i = 0; i < 500; i++) {
        cl_event event;
        cl_int count;
        job_launch(&job, 0, NULL, &event);
        if (reorders)
            CHECK(clEnqueueBarrierWithWaitList(job.queue, 0, NULL, NULL));
        if (strcmp(argument, "other-queue") == 0) {
            CHECK(clEnqueueMarkerWithWaitList(other, 1, &event, NULL));
            CHECK(clFinish(other));
        } else {
            CHECK(clEnqueueReadBuffer(job.queue, job.counter, CL_TRUE, 0, sizeof count, &count, 0,
                                      NULL, NULL));
        }
        CHECK(clReleaseEvent(event));
    }
    for (int i = 0; i < 100; i++)
        CHECK(clEnqueueMarkerWithWaitList(other, 0, NULL, NULL));
    abort();
}

/* Sends three values in turn, and reads each back without blocking. */
void scenario_echoes(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    static cl_int sent[3000];
    static cl_int received[3000];
    for (int i = 0; i < 3000; i++) {
        sent[i] = i % 3;
        CHECK(clEnqueueWriteBuffer(job.queue, job.counter, CL_FALSE, 0, sizeof *sent, &sent[i], 0,
                                   NULL, NULL));
        CHECK(clEnqueueReadBuffer(job.queue, job.counter, CL_FALSE, 0, sizeof *sent, &received[i],
                                  0, NULL, NULL));
        if (i % 1500 == 1499)
            CHECK(clFinish(job.queue));
    }
}

/* A shape that is known to be short fails at last. */
void scenario_late_failure(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    job_run(&job, 1000);
    cl_event gate = job_user_event(&job);
    job_launch(&job, 1, &gate, NULL);
    CHECK(clSetUserEventStatus(gate, -1));
    CHECK(clFinish(job.queue));
}

/* User events that can hold nothing up any more, or that never did. */
void scenario_idle_user_events(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    CHECK(clReleaseEvent(job_user_event(&job)));
    job_user_event(&job);
    cl_event gate = job_user_event(&job);
    job_launch(&job, 1, &gate, NULL);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
    job_run(&job, 1000);
}
