/* Programs with one fault each. The fixed variant differs only by what the rule's advice says. */
#pragma once

#include "kernels/stream.h"

enum { N_LANES = 2 };

/* A queue with a kernel and a buffer that no other lane uses. */
typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem result;
} Lane;

/* Made before the timer starts, with every kernel compiled and every queue used once. */
typedef struct {
    bool fixed;
    bool gathered; /* the fix for transfers where the driver blocks on them anyway */
    ExampleDevice device;
    size_t compute_units;
    double steps_per_us;
    Lane lanes[N_LANES];
} Bench;

typedef struct {
    const char *name;
    const char *rules; /* those that may name the fault, separated by commas */
    /* Returns the seconds that the work took, from before its first call until all of it ended. */
    double (*run)(const Bench *bench);
} Pair;

/* Each ends with an empty entry. */
extern const Pair waiting_pairs[];
extern const Pair serialization_pairs[];
extern const Pair host_pairs[];
extern const Pair data_pairs[];

/* Makes the lane's kernel run for about that long, and returns it. */
cl_kernel lasting(const Bench *bench, int lane, double microseconds);

/* Launches work-groups of one item. A macro, so that each use is a call site of its own. */
#define LAUNCH(queue, kernel, groups, after, event)                                                \
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){groups}, &(size_t){1},          \
                                 count_of(after), after, event))

static inline cl_uint count_of(const cl_event *event)
{
    return event != NULL;
}

/* A fixed amount of arithmetic, which takes longer when it has to share a core. */
void work_on_host(double microseconds);
