#include "kernels/example.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "A Runge-Kutta solver that times each of its kernels.\n\n"
    "  slow   waits after each kernel, only to read its timing\n"
    "  fixed  calls clFinish once, after the loop, and reads the timings then\n";

extern const char oscillators_cl[];

enum { OSCILLATORS = 8192, STAGES = 4, KERNELS = STAGES + 1, DEFAULT_STEPS = 2000 };
static const float duration = 2;

static cl_event launch(cl_command_queue queue, cl_kernel kernel)
{
    size_t size = OSCILLATORS;
    cl_event event = NULL;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, &event));
    return event;
}

static cl_ulong take_timing(cl_event event)
{
    cl_ulong start = 0;
    cl_ulong end = 0;
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    CHECK(clReleaseEvent(event));
    return end - start;
}

/* Both solvers return the nanoseconds spent in kernels. */
static cl_ulong solve_slow(cl_command_queue queue, const cl_kernel *kernels, size_t steps)
{
    cl_ulong kernel_ns = 0;
    for (size_t i = 0; i < steps * KERNELS; i++) {
        cl_event event = launch(queue, kernels[i % KERNELS]);
        CHECK(clWaitForEvents(1, &event)); /* the fault: the device idles after each kernel */
        kernel_ns += take_timing(event);
    }
    return kernel_ns;
}

static cl_ulong solve_fixed(cl_command_queue queue, const cl_kernel *kernels, size_t steps)
{
    cl_event *events = example_allocate(steps * KERNELS, sizeof(cl_event));
    for (size_t i = 0; i < steps * KERNELS; i++)
        events[i] = launch(queue, kernels[i % KERNELS]);
    CHECK(clFinish(queue));

    cl_ulong kernel_ns = 0;
    for (size_t i = 0; i < steps * KERNELS; i++)
        kernel_ns += take_timing(events[i]);
    free(events);
    return kernel_ns;
}

static void make_kernels(const ExampleDevice *device, cl_mem state, cl_mem slope, cl_mem total,
                         float h, cl_kernel kernels[KERNELS])
{
    static const float reach[STAGES] = {0, 0.5F, 0.5F, 1};
    static const float sixths[STAGES] = {1, 2, 2, 1};
    for (int stage = 0; stage < STAGES; stage++) {
        kernels[stage] = example_kernel(device, "take_slope");
        SET_ARG(kernels[stage], 0, cl_mem, state);
        SET_ARG(kernels[stage], 1, cl_mem, slope);
        SET_ARG(kernels[stage], 2, cl_mem, total);
        SET_ARG(kernels[stage], 3, cl_float, reach[stage] * h);
        SET_ARG(kernels[stage], 4, cl_float, sixths[stage] / 6);
    }
    kernels[STAGES] = example_kernel(device, "take_step");
    SET_ARG(kernels[STAGES], 0, cl_mem, state);
    SET_ARG(kernels[STAGES], 1, cl_mem, total);
    SET_ARG(kernels[STAGES], 2, cl_float, h);
}

/* An oscillator let go from 1 is at cos(frequency * time). */
static bool is_correct(const float *positions)
{
    for (int i = 0; i < OSCILLATORS; i++) {
        if (!(fabs(positions[i] - cos((1 + (double)i / OSCILLATORS) * duration)) < 0.01))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    ExampleOptions options =
        example_parse(argc, argv, (const char *[]){"slow", "fixed", NULL}, help);
    size_t steps = example_scaled(&options, DEFAULT_STEPS);
    if (steps < 10 || steps > 1000000)
        example_fail("%zu steps would be inexact; use a scale from 0.005 to 500", steps);
    ExampleDevice device = example_open(options.devices[0], oscillators_cl);
    cl_command_queue queue = example_queue(&device, CL_QUEUE_PROFILING_ENABLE);

    static float values[2 * OSCILLATORS];
    cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    cl_mem slope = example_buffer(&device, flags, sizeof values, values);
    cl_mem total = example_buffer(&device, flags, sizeof values, values);
    for (int i = 0; i < OSCILLATORS; i++)
        values[i] = 1;
    cl_mem state = example_buffer(&device, flags, sizeof values, values);
    cl_kernel kernels[KERNELS];
    make_kernels(&device, state, slope, total, duration / (float)steps, kernels);

    double begin = example_seconds();
    cl_ulong kernel_ns = example_is(&options, "slow") ? solve_slow(queue, kernels, steps)
                                                      : solve_fixed(queue, kernels, steps);
    CHECK(clEnqueueReadBuffer(queue, state, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    double seconds = example_seconds() - begin;
    fprintf(stderr, "%s: the kernels took %.3f ms\n", options.variant, (double)kernel_ns / 1e6);

    for (int i = 0; i < KERNELS; i++)
        CHECK(clReleaseKernel(kernels[i]));
    CHECK(clReleaseMemObject(state));
    CHECK(clReleaseMemObject(slope));
    CHECK(clReleaseMemObject(total));
    CHECK(clReleaseCommandQueue(queue));
    example_close(&device);
    return example_conclude(&options, is_correct(values), seconds);
}
