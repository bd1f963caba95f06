/* Programs for `clgantt try`: trial-subject PROGRAM [WORD...]. They run on PoCL and on the fake
 * driver. A comment that holds a word in brackets marks a line that a test expects to be named. */
#pragma once

#include "kernels/example.h"

enum { ROUNDS = 40, MOST_ROUNDS = 1000, ITEMS = 64, SHORT_NS = 10000, LONG_NS = 500000 };
enum { VERY_LONG_NS = 10 * LONG_NS };

typedef struct {
    ExampleDevice device;
    cl_command_queue queue;
    cl_mem values; /* ITEMS of them, which `kernel` stirs */
    cl_kernel kernel;
} Job;

/* After it, the checksum of the job's values and of what it returns is printed. */
typedef struct {
    const char *name;
    cl_uint (*run)(const Job *job);
} Program;

/* Each ends with an empty entry. */
extern const Program wait_programs[];
extern const Program command_programs[];
extern const Program memory_programs[];

extern const char subject_source[];

/* Whether the word is on the command line. */
bool has_word(const char *word);

/* With "long" there are enough for a real driver to show the fault. */
int count_rounds(void);

Job job_new(ExampleDevice device);

/* A kernel that mixes `from` into `to`. It takes so long on the fake driver. */
cl_kernel stirring(const ExampleDevice *device, cl_mem to, cl_mem from, cl_ulong ns);

/* Both hold 0, 1, 2 and so on. */
cl_uint *counting_array(size_t count);
cl_mem counting_buffer(const ExampleDevice *device, size_t count);

cl_uint checksum(const cl_uint *values, size_t count);

/* Of its first ITEMS values. */
cl_uint read_checksum(cl_command_queue queue, cl_mem buffer);

/* Macros, so that each use is a line of its own. */
#define LAUNCH_AFTER(queue, kernel, count, awaited, event)                                         \
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, count, awaited,   \
                                 event))
#define LAUNCH(queue, kernel)                                                                      \
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL))
#define READ(queue, buffer, count, to)                                                             \
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, (count) * sizeof(cl_uint), to, 0, NULL,   \
                              NULL))
#define WRITE(queue, buffer, count, from)                                                          \
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, (count) * sizeof(cl_uint), from, 0,      \
                               NULL, NULL))
