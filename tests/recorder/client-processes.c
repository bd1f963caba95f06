/* Scenarios with several processes or threads, and with callbacks. */
#include "tests/recorder/client.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { N_THREADS = 8, WAVES = 25, LAUNCHES_PER_THREAD = 20, CHAIN_LENGTH = 50 };

void scenario_fork_first(const char *argument)
{
    (void)argument;
    bool is_child = fork() == 0;
    scenario_run(is_child ? "3" : "7");
    if (!is_child)
        wait(NULL);
}

/* The children cannot use the inherited queue; one makes a buffer, and one does nothing. */
void scenario_fork_later(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    job_run(&job, 5);
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            if (i == 0)
                example_buffer(&job.device, 0, 4, NULL);
            exit(0);
        }
        wait(NULL);
    }
    job_run(&job, 5);
}

static void *launch_and_wait(void *data)
{
    for (int i = 0; i < LAUNCHES_PER_THREAD; i++) {
        cl_event event;
        job_launch(data, 0, NULL, &event);
        if (i % 5 == 4)
            CHECK(clWaitForEvents(1, &event));
        CHECK(clReleaseEvent(event));
    }
    return NULL;
}

/* Waves of short-lived threads; half of them share a queue. */
void scenario_threads(const char *argument)
{
    (void)argument;
    Job jobs[N_THREADS] = {job_open(0)};
    for (int i = 1; i < N_THREADS; i++) {
        jobs[i] = jobs[0];
        if (i >= N_THREADS / 2)
            jobs[i].queue = example_queue(&jobs[0].device, 0);
    }
    job_run(&jobs[0], 1);
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t threads[N_THREADS];
        for (int i = 0; i < N_THREADS; i++)
            pthread_create(&threads[i], NULL, launch_and_wait, &jobs[i]);
        for (int i = 0; i < N_THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    _exit(0);
}

static atomic_int chained;

static void CL_CALLBACK launch_from_callback(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status;
    job_launch(data, 0, NULL, NULL);
    chained++;
}

/* A user event's callback runs inside clSetUserEventStatus, a command's on the driver's thread. */
void scenario_callbacks(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    Job target = job;
    target.queue = example_queue(&job.device, 0);
    for (int i = 0; i < CHAIN_LENGTH; i++) {
        cl_event gate = job_user_event(&job);
        cl_event event;
        job_launch(&job, 1, &gate, &event);
        CHECK(clSetEventCallback(gate, CL_COMPLETE, launch_from_callback, &target));
        CHECK(clSetEventCallback(event, CL_COMPLETE, launch_from_callback, &target));
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        CHECK(clFlush(job.queue));
        while (chained < 2 * (i + 1))
            usleep(50);
    }
    CHECK(clFinish(job.queue));
    CHECK(clFinish(target.queue));
}

void scenario_failed_user_event(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    job_run(&job, 1);
    cl_event gate = job_user_event(&job);
    job_launch(&job, 1, &gate, NULL);
    CHECK(clSetUserEventStatus(gate, -77));
    CHECK(clFinish(job.queue));
}

void scenario_failed_chain(const char *argument)
{
    (void)argument;
    Job job = job_open(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event events[3] = {job_user_event(&job)};
    job_launch(&job, 1, &events[0], &events[1]);
    job_launch(&job, 1, &events[1], &events[2]);
    CHECK(clSetUserEventStatus(events[0], -77));
    printf("%d\n", clWaitForEvents(1, &events[2]));
}

void scenario_adopt_orphans(const char *argument)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    scenario_run(argument);
    printf("%d\n", (int)waitpid(-1, NULL, WNOHANG));
}

/* As a daemon does. */
void scenario_lose_footing(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    job_run(&job, 1);
    for (int fd = 0; fd < 1024; fd++)
        close(fd);
    if (chdir("/") != 0)
        exit(1);
    clearenv();
    job_run(&job, 9999);
}
