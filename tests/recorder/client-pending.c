/* Scenarios that make calls while commands are pending. */
#include "tests/recorder/client.h"

enum { N_QUEUES = 4 };

static void launch_and_await(const Job *job, cl_uint n_waits, const cl_event *waits)
{
    cl_event event;
    job_launch(job, n_waits, waits, &event);
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
}

/* Makes each kind of call that could set off a probe, while kernels that take long are running.
 * Prints whether the first still is, and leaves the last one pending at exit. */
void scenario_beside_running(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    cl_event first;
    job_launch(&job, 0, NULL, &first);
    for (int i = 0; i < 40; i++)
        job_launch(&job, 0, NULL, NULL);
    usleep(110000);
    job_launch(&job, 0, NULL, NULL);
    CHECK(clReleaseMemObject(example_buffer(&job.device, 0, 4, NULL)));
    cl_command_queue other = example_queue(&job.device, 0);
    CHECK(clEnqueueMarkerWithWaitList(other, 0, NULL, NULL));
    CHECK(clFinish(other));
    CHECK(clReleaseCommandQueue(other));
    puts(status_of(first) > CL_COMPLETE ? "running" : "over");
    CHECK(clFinish(job.queue));
    job_launch(&job, 0, NULL, NULL);
}

/* Random commands, wait lists, barriers and waits on queues of both kinds. It ends with no exit
 * handler, so that only the waits have collected times. The argument is the seed. */
void scenario_tangle(const char *argument)
{
    enum { N_STEPS = 400, REACH = 12 };
    unsigned seed = (unsigned)strtoul(argument, NULL, 10);
    Job job = job_open(0);
    cl_command_queue queues[N_QUEUES];
    for (int i = 0; i < N_QUEUES; i++)
        queues[i] = example_queue(&job.device, i > 0 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    cl_event recent[REACH];
    for (int i = 0; i < REACH; i++)
        job_launch(&job, 0, NULL, &recent[i]);
    for (int step = 0; step < N_STEPS; step++) {
        job.queue = queues[rand_r(&seed) % N_QUEUES];
        cl_uint n_waits = (cl_uint)rand_r(&seed) % 4;
        const cl_event *waits = n_waits > 0 ? &recent[rand_r(&seed) % (REACH - 2)] : NULL;
        cl_event *event = &recent[step % REACH];
        int choice = rand_r(&seed) % 60;
        if (choice == 0)
            CHECK(clFinish(job.queue));
        else if (choice < 3)
            CHECK(clWaitForEvents(1, event));
        else if (choice < 4)
            CHECK(clEnqueueReadBuffer(job.queue, job.counter, CL_TRUE, 0, sizeof choice, &choice,
                                      n_waits, waits, NULL));
        else if (choice < 8)
            CHECK(clEnqueueMarkerWithWaitList(job.queue, n_waits, waits, event));
        else if (choice < 12)
            CHECK(clEnqueueBarrierWithWaitList(job.queue, n_waits, waits, event));
        else if (choice < 14 && n_waits > 0)
            CHECK(clEnqueueWaitForEvents(job.queue, n_waits, waits));
        else
            job_launch(&job, n_waits, waits, event);
    }
    _exit(0);
}

/* Uses each queue once and releases it, with no wait. */
void scenario_drop_queues(const char *argument)
{
    Job job = job_open(0);
    for (long i = strtol(argument, NULL, 10); i > 0; i--) {
        job.queue = example_queue(&job.device, 0);
        job_launch(&job, 0, NULL, NULL);
        CHECK(clReleaseCommandQueue(job.queue));
    }
}

/* Likewise for buffers of 128 MiB, with one wait at the end. */
void scenario_drop_buffers(const char *argument)
{
    Job job = job_open(0);
    size_t size = (size_t)128 << 20;
    void *host = example_allocate(1, size);
    for (long i = strtol(argument, NULL, 10); i > 0; i--) {
        cl_mem buffer = example_buffer(&job.device, CL_MEM_USE_HOST_PTR, size, host);
        SET_ARG(job.kernel, 0, cl_mem, buffer);
        job_launch(&job, 0, NULL, NULL);
        CHECK(clReleaseMemObject(buffer));
    }
    CHECK(clFinish(job.queue));
    free(host);
}

/* Waits for 200 commands, beside a chain that a user event holds back until the end. */
void scenario_beside_backlog(const char *argument)
{
    Job job = job_open(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = job_user_event(&job);
    cl_event last = gate;
    for (long i = strtol(argument, NULL, 10); i > 0; i--)
        job_launch(&job, 1, &last, &last);
    for (int i = 0; i < 200; i++)
        launch_and_await(&job, 0, NULL);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &last));
    _exit(0);
}

/* Each of many queues holds a command back, while another works and releases buffers. */
void scenario_many_queues(const char *argument)
{
    Job job = job_open(0);
    Job held = job;
    cl_event gate = job_user_event(&job);
    for (long i = strtol(argument, NULL, 10); i > 0; i--) {
        held.queue = example_queue(&job.device, 0);
        job_launch(&held, 1, &gate, NULL);
    }
    held.queue = example_queue(&job.device, 0);
    for (int i = 0; i < 200; i++) {
        cl_event first;
        job_launch(&held, 0, NULL, &first);
        launch_and_await(&job, 1, &first);
        CHECK(clReleaseMemObject(example_buffer(&job.device, 0, 4, NULL)));
    }
    _exit(0);
}
