/* Programs whose commands or objects can be made in a cheaper way. */
#include "tests/trial/simulated-time.h"
#include "tests/trial/subject/subject.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum { LARGE = 1 << 16, FEW = 12 };

static cl_uint reuploads(const Job *job)
{
    cl_uint *table = counting_array(LARGE);
    cl_mem buffer = example_buffer(&job->device, CL_MEM_READ_ONLY, LARGE * sizeof *table, NULL);
    SET_ARG(job->kernel, 1, cl_mem, buffer);
    for (int round = 0; round < FEW; round++) {
        WRITE(job->queue, buffer, LARGE, table);
        LAUNCH(job->queue, job->kernel);
    }
    free(table);
    return 0;
}

/* The host makes a kernel each round, while the device is busy with a needless upload. */
static cl_uint hidden_fault(const Job *job)
{
    cl_uint *table = counting_array(LARGE);
    cl_mem buffer = example_buffer(&job->device, CL_MEM_READ_ONLY, LARGE * sizeof *table, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        cl_kernel kernel = stirring(&job->device, job->values, buffer, SHORT_NS);
        CHECK(clEnqueueWriteBuffer(job->queue, buffer, CL_FALSE, 0, LARGE * sizeof *table, table, 0,
                                   NULL, NULL));
        LAUNCH(job->queue, kernel);
        CHECK(clReleaseKernel(kernel));
    }
    pass_time(LONG_NS);
    CHECK(clFinish(job->queue));
    free(table);
    return 0;
}

/* Data goes to the host and back, "elsewhere" to another buffer. The host may be "looking". */
static cl_uint round_trips(const Job *job)
{
    cl_uint *staged = counting_array(LARGE);
    cl_mem output = counting_buffer(&job->device, LARGE);
    cl_mem input = has_word("elsewhere") ? counting_buffer(&job->device, LARGE) : output;
    cl_kernel first = stirring(&job->device, output, output, SHORT_NS);
    SET_ARG(job->kernel, 1, cl_mem, input);
    bool looks = has_word("looking");
    cl_uint sum = 0;
    for (int round = 0; round < FEW; round++) {
        LAUNCH(job->queue, first);
        READ(job->queue, output, LARGE, staged);
        if (looks)
            sum += staged[1]; /* [looking] */
        WRITE(job->queue, input, LARGE, staged);
        LAUNCH(job->queue, job->kernel);
    }
    free(staged);
    return sum;
}

/* It writes all that it maps; or with "partly", all but the first value. */
static cl_uint maps(const Job *job)
{
    cl_mem buffer = counting_buffer(&job->device, LARGE);
    SET_ARG(job->kernel, 1, cl_mem, buffer);
    for (cl_uint round = 0; round < FEW; round++) {
        cl_uint *mapped = clEnqueueMapBuffer(job->queue, buffer, CL_TRUE, CL_MAP_WRITE, 0,
                                             LARGE * sizeof *mapped, 0, NULL, NULL, NULL);
        for (cl_uint i = has_word("partly"); i < LARGE; i++)
            mapped[i] = i + round;
        CHECK(clEnqueueUnmapMemObject(job->queue, buffer, mapped, 0, NULL, NULL)); /* [unmap] */
        LAUNCH(job->queue, job->kernel);
    }
    return 0;
}

/* Large frames are read into ordinary memory. */
static cl_uint frames(const Job *job)
{
    enum { COUNT = 1 << 19 };
    cl_mem picture = counting_buffer(&job->device, COUNT);
    cl_kernel kernel = stirring(&job->device, picture, picture, SHORT_NS);
    cl_uint *frame = counting_array(COUNT);
    cl_uint sum = 0;
    for (int round = 0; round < FEW; round++) {
        LAUNCH(job->queue, kernel);
        READ(job->queue, picture, COUNT, frame);
        sum += checksum(frame, ITEMS);
    }
    free(frame);
    return sum;
}

static cl_uint small_groups(const Job *job)
{
    cl_mem buffer = counting_buffer(&job->device, LARGE);
    cl_kernel kernel = stirring(&job->device, buffer, buffer, LONG_NS);
    for (int round = 0; round < FEW; round++)
        CHECK(clEnqueueNDRangeKernel(job->queue, kernel, 1, NULL, &(size_t){LARGE}, &(size_t){1}, 0,
                                     NULL, NULL));
    return read_checksum(job->queue, buffer);
}

static cl_uint unoptimized(const Job *job)
{
    ExampleDevice device = job->device;
    device.program =
        clCreateProgramWithSource(device.context, 1, &(const char *){subject_source}, NULL, NULL);
    CHECK(clBuildProgram(device.program, 0, NULL, "-w -cl-opt-disable", NULL, NULL));
    LAUNCH(job->queue, stirring(&device, job->values, job->values, LONG_NS));
    return 0;
}

/* One kernel waits for the event of another, with which it shares nothing. */
static cl_uint needless_event(const Job *job)
{
    Job jobs[] = {job_new(job->device), job_new(job->device)};
    cl_event event = NULL;
    for (int i = 0; i < 2; i++)
        SET_ARG(jobs[i].kernel, 3, cl_ulong, VERY_LONG_NS);
    LAUNCH_AFTER(jobs[0].queue, jobs[0].kernel, 0, NULL, &event);
    LAUNCH_AFTER(jobs[1].queue, jobs[1].kernel, 1, &event, NULL);
    CHECK(clFinish(jobs[0].queue));
    CHECK(clFinish(jobs[1].queue));
    CHECK(clReleaseEvent(event));
    return read_checksum(jobs[0].queue, jobs[0].values) +
           read_checksum(jobs[1].queue, jobs[1].values);
}

typedef struct {
    Job job;
    pthread_barrier_t *barrier;
} Sharer;

/* Time is shared, so no thread waits before all have enqueued. */
static void *share_queue(void *data)
{
    const Sharer *sharer = data;
    LAUNCH(sharer->job.queue, sharer->job.kernel);
    pthread_barrier_wait(sharer->barrier);
    CHECK(clFinish(sharer->job.queue));
    return NULL;
}

static cl_uint shared_queue(const Job *job)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    Sharer sharers[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        sharers[i] = (Sharer){job_new(job->device), &barrier};
        sharers[i].job.queue = job->queue;
        SET_ARG(sharers[i].job.kernel, 3, cl_ulong, VERY_LONG_NS);
    }
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, share_queue, &sharers[i]);
    cl_uint sum = 0;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 2; i++)
        sum += read_checksum(job->queue, sharers[i].job.values);
    return sum;
}

/* Makes anew what the words name: "context", "queue", "program", "kernel", "buffer". */
static __attribute__((noinline)) cl_uint remake(const Job *job, cl_uint *inputs)
{
    bool makes_context = has_word("context");
    bool makes_program = makes_context || has_word("program");
    bool makes_queue = makes_context || has_word("queue");
    bool makes_buffer = makes_context || has_word("buffer");
    bool makes_kernel = makes_program || has_word("kernel");
    Job own = *job;
    if (makes_context)
        own.device.context = clCreateContext(NULL, 1, &own.device.id, NULL, NULL, NULL);
    if (makes_program)
        own.device.program = example_build(&own.device, subject_source);
    if (makes_queue)
        own.queue = example_queue(&own.device, 0);
    if (makes_buffer)
        own.values =
            example_buffer(&own.device, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof *inputs, inputs);
    if (makes_kernel)
        own.kernel = stirring(&own.device, own.values, own.values, SHORT_NS);
    SET_ARG(own.kernel, 0, cl_mem, own.values);
    SET_ARG(own.kernel, 1, cl_mem, own.values);
    LAUNCH(own.queue, own.kernel);
    cl_uint sum = read_checksum(own.queue, own.values);
    CHECK(makes_kernel ? clReleaseKernel(own.kernel) : CL_SUCCESS);
    CHECK(makes_buffer ? clReleaseMemObject(own.values) : CL_SUCCESS);
    CHECK(makes_queue ? clReleaseCommandQueue(own.queue) : CL_SUCCESS);
    CHECK(makes_program ? clReleaseProgram(own.device.program) : CL_SUCCESS);
    CHECK(makes_context ? clReleaseContext(own.device.context) : CL_SUCCESS);
    return sum;
}

/* With "early", one round comes before the loop. */
static cl_uint remakes(const Job *job)
{
    cl_uint *inputs = counting_array(ITEMS + ROUNDS);
    cl_uint sum = has_word("early") ? remake(job, inputs) : 0;
    for (int round = 0; round < ROUNDS; round++)
        sum += remake(job, inputs + round);
    free(inputs);
    return sum;
}

const Program command_programs[] = {
    {"reuploads", reuploads},
    {"hidden-fault", hidden_fault},
    {"round-trips", round_trips},
    {"maps", maps},
    {"frames", frames},
    {"small-groups", small_groups},
    {"unoptimized", unoptimized},
    {"needless-event", needless_event},
    {"shared-queue", shared_queue},
    {"remakes", remakes},
    {0},
};
