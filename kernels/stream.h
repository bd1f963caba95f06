/* The host's side of stream.cl. */
#pragma once

#include "kernels/example.h"

extern const char stream_cl[];

/* Roughly, on a CPU core. A GPU's single lane takes a few times as long. */
#define STREAM_STEPS_PER_MS 800000.0

static inline cl_uint stream_multiplier(cl_uint stream)
{
    return 1664525 + 4 * stream;
}

/* What value_after gives, found by repeated squaring so that checking a result costs nothing. */
static inline cl_uint stream_expected(cl_uint stream, cl_ulong steps)
{
    cl_uint multiplier = stream_multiplier(stream);
    cl_uint increment = 1;
    cl_uint value = stream;
    for (; steps > 0; steps /= 2) {
        if (steps % 2 == 1)
            value = value * multiplier + increment;
        increment *= multiplier + 1;
        multiplier *= multiplier;
    }
    return value;
}

/* What sum_streams gives for a work-group of `items`. */
static inline cl_ulong stream_expected_sum(cl_uint stream, cl_ulong steps, size_t items)
{
    cl_ulong sum = 0;
    for (cl_uint i = 0; i < items; i++)
        sum += stream_expected(stream + i, steps);
    return sum;
}

/* Makes a kernel of stream.cl and sets the three arguments that both have. */
cl_kernel stream_kernel(const ExampleDevice *device, const char *name, cl_mem result,
                        cl_uint stream, cl_ulong steps);

/* One launch with a queue, a kernel and a result of its own. */
typedef struct {
    cl_uint stream;
    cl_ulong steps;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem result;
} StreamJob;

/* A job for advance_stream. Its result is one cl_ulong with these flags, at `host` or NULL. */
StreamJob stream_job_new(const ExampleDevice *device, cl_uint stream, cl_ulong steps,
                         cl_mem_flags flags, cl_ulong *host);
void stream_job_release(const StreamJob *job);
