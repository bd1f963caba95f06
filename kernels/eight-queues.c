#include "kernels/stream.h"

static const char help[] =
    "Eight single-work-item kernels on eight queues. Each writes to an 8-byte USE_HOST_PTR buffer\n"
    "of its own, on neighbouring elements of one array.\n\n"
    "  slow   READ_WRITE buffers, which some drivers take in turns; polls for the results\n"
    "  fixed  WRITE_ONLY buffers; waits for the results\n"
    "  warm   READ_WRITE buffers that were used before, for drivers that stall on a first use;\n"
    "         waits for the results\n";

enum { JOBS = 8 };

/* Uses each buffer once, in a launch that has nothing to do. */
static void warm_up(const StreamJob *jobs)
{
    for (int i = 0; i < JOBS; i++) {
        SET_ARG(jobs[i].kernel, 2, cl_ulong, 0);
        CHECK(clEnqueueTask(jobs[i].queue, jobs[i].kernel, 0, NULL, NULL));
        CHECK(clFlush(jobs[i].queue));
        SET_ARG(jobs[i].kernel, 2, cl_ulong, jobs[i].steps);
    }
    for (int i = 0; i < JOBS; i++)
        CHECK(clFinish(jobs[i].queue));
}

/* Burns a core for as long as the kernels run. */
static void poll_until_done(const cl_event *events)
{
    const cl_event_info query = CL_EVENT_COMMAND_EXECUTION_STATUS;
    for (int running = JOBS; running > 0;) {
        running = 0;
        for (int i = 0; i < JOBS; i++) {
            cl_int status = 0;
            CHECK(clGetEventInfo(events[i], query, sizeof status, &status, NULL));
            running += status > CL_COMPLETE;
        }
    }
}

static bool is_correct(const StreamJob *job)
{
    cl_ulong value = 0;
    CHECK(clEnqueueReadBuffer(job->queue, job->result, CL_TRUE, 0, sizeof value, &value, 0, NULL,
                              NULL));
    return value == stream_expected(job->stream, job->steps);
}

int main(int argc, char **argv)
{
    ExampleOptions options =
        example_parse(argc, argv, (const char *[]){"slow", "fixed", "warm", NULL}, help);
    ExampleDevice device = example_open(options.devices[0], stream_cl);
    cl_mem_flags access = example_is(&options, "fixed") ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
    cl_ulong steps = example_scaled(&options, 40 * STREAM_STEPS_PER_MS);
    static cl_ulong results[JOBS];
    StreamJob jobs[JOBS];
    for (cl_uint i = 0; i < JOBS; i++)
        jobs[i] = stream_job_new(&device, i, steps, access | CL_MEM_USE_HOST_PTR, &results[i]);
    if (example_is(&options, "warm"))
        warm_up(jobs);

    double begin = example_seconds();
    cl_event events[JOBS];
    for (int i = 0; i < JOBS; i++) {
        CHECK(clEnqueueTask(jobs[i].queue, jobs[i].kernel, 0, NULL, &events[i])); /* the fault */
        CHECK(clFlush(jobs[i].queue));
    }
    if (example_is(&options, "slow"))
        poll_until_done(events);
    else
        CHECK(clWaitForEvents(JOBS, events));
    double seconds = example_seconds() - begin;

    bool correct = true;
    for (int i = 0; i < JOBS; i++) {
        correct &= is_correct(&jobs[i]);
        CHECK(clReleaseEvent(events[i]));
        stream_job_release(&jobs[i]);
    }
    example_close(&device);
    return example_conclude(&options, correct, seconds);
}
