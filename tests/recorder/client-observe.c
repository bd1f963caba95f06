/* Prints all that a program could notice of the recorder, to be compared with an untraced run. */
#include "tests/recorder/client.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

static atomic_int child_signals;
static atomic_int callback_result = 1;
static atomic_bool destroyed;

static void count_child_signal(int number)
{
    (void)number;
    child_signals++;
}

static cl_int ask_end(cl_event event)
{
    cl_ulong end;
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
}

static void CL_CALLBACK ask_in_callback(cl_event event, cl_int status, void *data)
{
    (void)status, (void)data;
    callback_result = ask_end(event);
}

static void CL_CALLBACK note_destruction(cl_mem memory, void *data)
{
    (void)memory, (void)data;
    destroyed = true;
}

static void observe_queue(Job job, const char *title, cl_command_queue queue)
{
    cl_command_queue_properties flags = 0;
    cl_queue_properties list[8] = {0};
    size_t size = 99;
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    cl_int result =
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size);
    printf("%s: flags %d, list %d %zu: %d %d %d", title, (int)flags, result, size, (int)list[0],
           (int)list[1], (int)list[2]);
    cl_event event;
    job.queue = queue;
    job_launch(&job, 0, NULL, &event);
    CHECK(clFinish(queue));
    printf(", profiling %d", ask_end(event));
    CHECK(clReleaseCommandQueue(queue));
    printf(", after release %d\n", ask_end(event));
    CHECK(clReleaseEvent(event));
}

static void observe_queues(const Job *job)
{
    static const cl_queue_properties lists[][3] = {
        {0},
        {CL_QUEUE_PROPERTIES, 0, 0},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
    };
    const ExampleDevice *device = &job->device;
    observe_queue(*job, "old", example_queue(device, 0));
    observe_queue(*job, "profiling", example_queue(device, CL_QUEUE_PROFILING_ENABLE));
    observe_queue(*job, "no list",
                  clCreateCommandQueueWithProperties(device->context, device->id, NULL, NULL));
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        observe_queue(
            *job, "list",
            clCreateCommandQueueWithProperties(device->context, device->id, lists[i], NULL));
}

static void observe_errors(const Job *job)
{
    cl_int error = 1;
    cl_event untouched = (cl_event)&error;
    printf("errors: %d", clEnqueueMarker(job->queue, NULL));
    printf(" %d", clEnqueueTask(NULL, job->kernel, 0, NULL, &untouched));
    printf(" %d", clEnqueueMarkerWithWaitList(job->queue, 2, NULL, NULL));
    printf(" %d", clEnqueueFillBuffer(job->queue, NULL, "", 1, 0, 4, 0, NULL, &untouched));
    printf(" %d %d", clWaitForEvents(0, NULL), clFinish(NULL));
    printf(" %d %d", clReleaseMemObject(NULL), ask_end(NULL));
    printf(" %d", clCreateBuffer(job->device.context, 0, 0, NULL, &error) == NULL);
    printf(" %d", error);
    clCreateCommandQueue(job->device.context, job->device.id, 1 << 20, &error);
    printf(" %d, event untouched %d\n", error, untouched == (cl_event)&error);
}

static void observe_events(const Job *job)
{
    cl_event gate = job_user_event(job);
    cl_event event;
    cl_uint references = 0;
    job_launch(job, 1, &gate, &event);
    CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
    CHECK(clSetEventCallback(event, CL_COMPLETE, ask_in_callback, NULL));
    /* Intel's runtime calls the event invalid once its last reference is gone, and we hold one. */
    bool releases_early = getenv("EXAMPLE_DEVICE") == NULL;
    if (releases_early)
        CHECK(clReleaseEvent(event));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFlush(job->queue));
    while (callback_result == 1)
        usleep(100);
    if (!releases_early)
        CHECK(clReleaseEvent(event));
    printf("references %u, profiling in a callback %d\n", references, callback_result);

    cl_mem buffer = example_buffer(&job->device, 0, 4, NULL);
    CHECK(clSetMemObjectDestructorCallback(buffer, note_destruction, NULL));
    CHECK(clEnqueueFillBuffer(job->queue, buffer, "", 1, 0, 4, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clFinish(job->queue));
    while (!destroyed)
        usleep(100);
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;
    while (folder != NULL && readdir(folder) != NULL)
        count++;
    if (folder != NULL)
        closedir(folder);
    return count;
}

static void observe_process(void)
{
    printf("descriptors %d, threads %d, handlers", count_entries("/proc/self/fd"),
           count_entries("/proc/self/task"));
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf(" %d%d", action.sa_handler != SIG_DFL, sigismember(&blocked, number));
    }
    printf("\nchildren %d, SIGCHLD %d\n", waitpid(-1, NULL, WNOHANG | __WALL), child_signals);
}

void scenario_observe(const char *argument)
{
    (void)argument;
    signal(SIGCHLD, count_child_signal);
    cl_uint platforms;
    CHECK(clGetPlatformIDs(0, NULL, &platforms));
    observe_process();
    Job job = job_open(0);
    observe_queues(&job);
    observe_errors(&job);
    observe_events(&job);
    int changes = 0;
    for (int i = 0; i < 20000; i++) { /* enough to fill several chunks of the spool */
        errno = EDOM;
        clFlush(job.queue);
        changes += errno != EDOM;
    }
    printf("errno changed %d times, descriptors %d\n", changes, count_entries("/proc/self/fd"));
    exit(42);
}
