/* Programs that wait more than they need to, with no host memory at stake. */
#include "tests/trial/simulated-time.h"
#include "tests/trial/subject/subject.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* With "telling" it prints whether a wait returned at once, which only still time can show. With
 * "held-up", one round takes long. */
static cl_uint finishes(const Job *job)
{
    bool is_hasty = false;
    for (int round = 0; round < ROUNDS; round++) {
        LAUNCH(job->queue, job->kernel);
        int64_t before_ns = read_time();
        CHECK(clFinish(job->queue)); /* [finish] */
        is_hasty |= read_time() == before_ns;
        pass_time(round == ROUNDS / 2 && has_word("held-up") ? VERY_LONG_NS : 0);
    }
    if (has_word("telling"))
        puts(is_hasty ? "changed" : "unchanged");
    return 0;
}

/* "spinning" polls in place of the wait. Otherwise the status is checked after it. */
static cl_uint statuses(const Job *job)
{
    for (int round = 0; round < ROUNDS; round++) {
        cl_event event = NULL;
        LAUNCH_AFTER(job->queue, job->kernel, 0, NULL, &event);
        bool spins = has_word("spinning");
        CHECK(spins ? clFlush(job->queue) : clWaitForEvents(1, &event));
        pass_time(spins ? 0 : SHORT_NS);
        cl_int status = CL_QUEUED;
        do {
            CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                 NULL));
        } while (spins && status > CL_COMPLETE);
        CHECK(status);
        CHECK(clReleaseEvent(event));
    }
    return 0;
}

/* The waits are all that orders the two queues. */
static cl_uint relay(const Job *job)
{
    cl_command_queue queues[] = {job->queue, example_queue(&job->device, 0)};
    for (int round = 0; round < ROUNDS; round++) {
        cl_command_queue queue = queues[round / 10 % 2];
        SET_ARG(job->kernel, 2, cl_uint, (cl_uint)round);
        LAUNCH(queue, job->kernel);
        CHECK(clFinish(queue));
    }
    return 0;
}

/* Two independent kernels, each awaited before the other is enqueued. */
static cl_uint turns(const Job *job)
{
    Job jobs[] = {job_new(job->device), job_new(job->device)};
    for (int i = 0; i < 2; i++) {
        SET_ARG(jobs[i].kernel, 3, cl_ulong, VERY_LONG_NS);
        LAUNCH(jobs[i].queue, jobs[i].kernel);
        CHECK(clFinish(jobs[i].queue));
    }
    return read_checksum(jobs[0].queue, jobs[0].values) +
           read_checksum(jobs[1].queue, jobs[1].values);
}

/* The host has work of its own after each wait. With "reading", that work clears the array that the
 * round before the last has filled. With "uneven", one round has no such work. */
static cl_uint alternates(const Job *job)
{
    SET_ARG(job->kernel, 3, cl_ulong, LONG_NS);
    static cl_uint arrays[2][ITEMS];
    cl_uint sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        LAUNCH(job->queue, job->kernel);
        if (has_word("reading")) {
            sum += checksum(arrays[1 - round % 2], ITEMS);
            arrays[1 - round % 2][0] = 0;
            READ(job->queue, job->values, ITEMS, arrays[round % 2]);
        } else {
            CHECK(clFinish(job->queue));
        }
        pass_time(round == ROUNDS / 2 && has_word("uneven") ? 0 : LONG_NS);
    }
    return sum;
}

static void *run_own_job(void *data)
{
    Job job = job_new(*(const ExampleDevice *)data);
    finishes(&job);
    return (void *)(uintptr_t)read_checksum(job.queue, job.values);
}

/* Two threads have the fault of `finishes`, one after the other. */
static cl_uint workers(const Job *job)
{
    ExampleDevice device = job->device;
    cl_uint sum = 0;
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        void *result = NULL;
        pthread_create(&thread, NULL, run_own_job, &device);
        pthread_join(thread, &result);
        sum += (cl_uint)(uintptr_t)result;
    }
    return sum;
}

/* The fault of `finishes`, and then an upload of one repeated value. */
static cl_uint two_faults(const Job *job)
{
    enum { COUNT = 1 << 17 };
    finishes(job);
    cl_uint *zeros = example_allocate(COUNT, sizeof *zeros);
    cl_mem buffer = counting_buffer(&job->device, COUNT);
    WRITE(job->queue, buffer, COUNT, zeros); /* [zeros] */
    free(zeros);
    return read_checksum(job->queue, buffer);
}

static __attribute__((noinline)) void run_rounds(const Job *job, int count)
{
    for (int round = 0; round < count; round++) {
        LAUNCH(job->queue, job->kernel);
        CHECK(clFinish(job->queue));
    }
}

/* One caller of a line has the fault of `finishes`, and another waits there once. */
static cl_uint two_callers(const Job *job)
{
    run_rounds(job, count_rounds() / ROUNDS); /* [once] */
    pass_time(VERY_LONG_NS);
    run_rounds(job, count_rounds());
    return 0;
}

/* Each round blocks in a write, and then waits for a kernel to read its timing. */
static cl_uint profiles(const Job *job)
{
    cl_command_queue queue = example_queue(&job->device, CL_QUEUE_PROFILING_ENABLE);
    cl_uint *inputs = counting_array(ROUNDS);
    for (int round = 0; round < ROUNDS; round++) {
        cl_event event = NULL;
        WRITE(queue, job->values, 1, &inputs[round]);
        LAUNCH_AFTER(queue, job->kernel, 0, NULL, &event);
        CHECK(clWaitForEvents(1, &event));
        CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                      &(cl_ulong){0}, NULL));
        CHECK(clReleaseEvent(event));
    }
    free(inputs);
    return 0;
}

/* Prints its speed, rounded. With the tests' usual latency that is 1.45, so at half speed it is 1
 * too. */
static cl_uint rates(const Job *job)
{
    int64_t begin_ns = read_time();
    finishes(job);
    printf("rate %.0f\n", 1.45 * ROUNDS * 210000 / (double)(read_time() - begin_ns));
    return 0;
}

/* The fault of `finishes`, and then a read of what was never written. */
static cl_uint unwritten(const Job *job)
{
    finishes(job);
    read_checksum(job->queue, example_buffer(&job->device, 0, ITEMS * sizeof(cl_uint), NULL));
    return 0;
}

/* Prints the least time that SHORT_NS of work and a call have taken. It needs a clock that runs. */
static cl_uint stopwatch(const Job *job)
{
    int64_t least_ns = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t begin_ns = read_time();
        while (read_time() < begin_ns + SHORT_NS) {
        }
        CHECK(clFlush(job->queue));
        int64_t took_ns = read_time() - begin_ns;
        least_ns = took_ns < least_ns ? took_ns : least_ns;
    }
    fprintf(stderr, "%lld\n", (long long)least_ns);
    return 0;
}

const Program wait_programs[] = {
    {"finishes", finishes},
    {"statuses", statuses},
    {"relay", relay},
    {"turns", turns},
    {"alternates", alternates},
    {"workers", workers},
    {"two-faults", two_faults},
    {"unwritten", unwritten},
    {"stopwatch", stopwatch},
    {"two-callers", two_callers},
    {"profiles", profiles},
    {"rates", rates},
    {0},
};
