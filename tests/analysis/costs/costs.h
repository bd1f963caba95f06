/* Programs with one cost each, for test_costs.py. The line to blame is marked with the program's
 * name. Each returns a checksum, which its fixed variant must share. */
#pragma once

#include "kernels/example.h"

extern const char costs_cl[];

typedef struct {
    const char *variant; /* "slow", "fixed", or one that the program names */
    bool fixed;
    ExampleDevice device;
    cl_command_queue queue;
} Job;

typedef struct {
    const char *name;
    cl_uint (*run)(const Job *job);
} Program;

/* Each ends with an empty entry. */
extern const Program data_programs[];
extern const Program launch_programs[];
extern const Program setup_programs[];

bool job_is(const Job *job, const char *variant);

/* Both hold 0, 1, 2 and so on. */
cl_uint *counting_array(size_t count);
cl_mem counting_buffer(const Job *job, size_t count);

cl_uint checksum(const cl_uint *values, size_t count);

/* Reads the buffer's first values, and releases it. */
cl_uint final_checksum(const Job *job, cl_mem buffer, size_t count);

cl_kernel stirring(const Job *job, cl_mem values, cl_uint steps);

/* Macros, so that each use is a call site of its own. */
#define LAUNCH(queue, kernel, global, local)                                                       \
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){global}, &(size_t){local}, 0,   \
                                 NULL, NULL))
#define READ(queue, buffer, blocking, first, count, to)                                            \
    CHECK(clEnqueueReadBuffer(queue, buffer, blocking, (first) * sizeof(cl_uint),                  \
                              (count) * sizeof(cl_uint), to, 0, NULL, NULL))
#define WRITE(queue, buffer, blocking, count, from)                                                \
    CHECK(clEnqueueWriteBuffer(queue, buffer, blocking, 0, (count) * sizeof(cl_uint), from, 0,     \
                               NULL, NULL))
