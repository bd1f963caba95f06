/* The kernels of the example programs, so that those can check their results. */
#include "kernels/stream.h"
#include "tests/fake-icd/fake.h"

#include <dlfcn.h>
#include <string.h>

static size_t item;
static size_t n_items;

/* These kernels are plain C, given a few words. */
#define kernel static inline
#define global
#define get_global_id(dimension) item
#define get_global_size(dimension) n_items
#include "kernels/oscillators.cl" /* NOLINT(bugprone-suspicious-include) */

static void run_take_slope(const FakeValue *values, size_t items)
{
    for (item = 0, n_items = items; item < items; item++)
        take_slope(values[0].pointer, values[1].pointer, values[2].pointer, values[3].f32,
                   values[4].f32);
}

static void run_take_step(const FakeValue *values, size_t items)
{
    for (item = 0, n_items = items; item < items; item++)
        take_step(values[0].pointer, values[1].pointer, values[2].f32);
}

static void run_advance_stream(const FakeValue *values, size_t items)
{
    for (cl_uint i = 0; i < items; i++)
        ((cl_ulong *)values[0].pointer)[i] = stream_expected(values[1].u32 + i, values[2].u64);
}

static void run_sum_streams(const FakeValue *values, size_t items)
{
    *(cl_ulong *)values[0].pointer = stream_expected_sum(values[1].u32, values[2].u64, items);
}

const FakeNativeKernel *fake_native_kernel(const char *name)
{
    static const FakeNativeKernel known[] = {
        {"take_slope", run_take_slope, -1},
        {"take_step", run_take_step, -1},
        {"advance_stream", run_advance_stream, 2},
        {"sum_streams", run_sum_streams, 2},
    };
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++) {
        if (strcmp(known[i].name, name) == 0)
            return &known[i];
    }
    return strncmp(name, "client_", strlen("client_")) == 0 ? dlsym(RTLD_DEFAULT, name) : NULL;
}
