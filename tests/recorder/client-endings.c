/* Scenarios in which a program ends badly, or not at all. */
#include "tests/recorder/client.h"

#include <signal.h>
#include <sys/resource.h>

/* Ten commands that a wait covers, then one that can never run. */
static Job open_with_stuck_command(void)
{
    Job job = job_open(0);
    job_run(&job, 10);
    cl_event never = job_user_event(&job);
    job_launch(&job, 1, &never, NULL);
    return job;
}

void scenario_end_by(const char *argument)
{
    open_with_stuck_command();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (strcmp(argument, "abort") == 0)
        abort();
    if (strcmp(argument, "_exit") == 0)
        _exit(3);
    if (strcmp(argument, "exec") == 0)
        execl("/proc/self/exe", "client", "run", "4", NULL);
    int number = (int)strtol(argument, NULL, 10);
    signal(number, SIG_DFL);
    raise(number);
}

void scenario_exit_with_stuck_command(const char *argument)
{
    (void)argument;
    open_with_stuck_command();
    exit(5);
}

void scenario_hang(const char *argument)
{
    (void)argument;
    Job job = open_with_stuck_command();
    printf("%d\n", (int)getpid());
    CHECK(clFinish(job.queue)); /* stuck here */
}

/* Prints its pid, then how many commands the waits that have returned cover. Each kind of wait
 * covers commands of another queue too, by way of a wait list. */
void scenario_until_killed(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    Job other = job;
    other.queue = example_queue(&job.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    printf("%d\n", (int)getpid());
    for (long covered = 0, round = 0;; round++) {
        cl_event event = NULL;
        for (long i = 0; i <= round % 23; i++, covered++) {
            cl_event previous = event;
            job_launch(i % 3 ? &other : &job, previous != NULL, previous ? &previous : NULL,
                       &event);
            if (previous != NULL)
                CHECK(clReleaseEvent(previous));
        }
        cl_int value;
        if (round % 4 == 0) {
            CHECK(clWaitForEvents(1, &event));
        } else if (round % 4 == 1) {
            CHECK(clEnqueueReadBuffer(job.queue, job.counter, CL_TRUE, 0, sizeof value, &value, 1,
                                      &event, NULL));
            covered++;
        } else if (round % 4 == 2) {
            CHECK(clFinish(round % 23 % 3 ? other.queue : job.queue));
        } else {
            while (status_of(event) != CL_COMPLETE)
                usleep(10);
        }
        CHECK(clReleaseEvent(event));
        printf("%ld\n", covered);
    }
}

static Job late_job;
static bool release_late;

__attribute__((destructor)) static void release_in_destructor(void)
{
    if (release_late)
        clReleaseMemObject(late_job.counter);
}

void scenario_late_release(const char *argument)
{
    late_job = strcmp(argument, "stuck") == 0 ? open_with_stuck_command() : job_open(0);
    release_late = true;
}
