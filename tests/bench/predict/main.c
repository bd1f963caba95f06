#include "tests/bench/predict/pairs.h"

#include <stdio.h>
#include <string.h>

static const char help[] =
    "One side of a pair of bench-predict. The pair's name comes before the options. It prints the\n"
    "seconds that its work took. The variants are slow, fixed, and gathered, which fixes\n"
    "transfers in a loop by making them one. In place of a pair:\n\n"
    "  pairs      lists the pairs and their rules\n"
    "  calibrate  prints the --scale that gives kernels their intended length on the device\n";

static const Pair *const families[] = {waiting_pairs, serialization_pairs, host_pairs, data_pairs,
                                       NULL};

cl_kernel lasting(const Bench *bench, int lane, double microseconds)
{
    cl_kernel kernel = bench->lanes[lane].kernel;
    SET_ARG(kernel, 2, cl_ulong, (cl_ulong)(microseconds * bench->steps_per_us));
    return kernel;
}

void work_on_host(double microseconds)
{
    static _Thread_local volatile cl_uint value;
    cl_uint multiplier = stream_multiplier(value);
    cl_uint x = value;
    for (cl_ulong i = (cl_ulong)(microseconds * STREAM_STEPS_PER_MS / 1000); i > 0; i--)
        x = x * multiplier + 1;
    value = x;
}

static Bench open_bench(const ExampleOptions *options)
{
    Bench bench = {
        .fixed = !example_is(options, "slow"),
        .gathered = example_is(options, "gathered"),
        .device = example_open(options->devices[0], stream_cl),
        .steps_per_us = options->scale * STREAM_STEPS_PER_MS / 1000,
    };
    cl_uint units = 0;
    CHECK(
        clGetDeviceInfo(bench.device.id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    bench.compute_units = units;
    for (cl_uint i = 0; i < N_LANES; i++) {
        Lane *lane = &bench.lanes[i];
        lane->queue = example_queue(&bench.device, 0);
        lane->result = example_buffer(&bench.device, CL_MEM_WRITE_ONLY, (size_t)units * 8, NULL);
        lane->kernel = stream_kernel(&bench.device, "advance_stream", lane->result, i, 0);
        LAUNCH(lane->queue, lane->kernel, units, NULL, NULL);
        CHECK(clFinish(lane->queue));
    }
    return bench;
}

static double calibrate(const Bench *bench)
{
    const double intended_s = 0.02;
    double shortest_s = 1e9;
    for (int i = 0; i < 5; i++) {
        double begin = example_seconds();
        LAUNCH(bench->lanes[0].queue, lasting(bench, 0, intended_s * 1e6), 1, NULL, NULL);
        CHECK(clFinish(bench->lanes[0].queue));
        double seconds = example_seconds() - begin;
        shortest_s = seconds < shortest_s ? seconds : shortest_s;
    }
    return intended_s / shortest_s;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 && argv[1][0] != '-' ? argv[1] : "";
    int skipped = *name != '\0';
    argv[skipped] = argv[0];
    ExampleOptions options = example_parse(
        argc - skipped, argv + skipped, (const char *[]){"slow", "fixed", "gathered", NULL}, help);
    bool listing = strcmp(name, "pairs") == 0;
    double (*run)(const Bench *) = strcmp(name, "calibrate") == 0 ? calibrate : NULL;
    for (const Pair *const *family = families; *family != NULL; family++) {
        for (const Pair *pair = *family; pair->name != NULL; pair++) {
            if (listing)
                printf("%s %s\n", pair->name, pair->rules);
            if (strcmp(pair->name, name) == 0)
                run = pair->run;
        }
    }
    if (listing)
        return 0;
    if (run == NULL)
        example_fail("there is no pair '%s'; see --help", name);

    Bench bench = open_bench(&options);
    printf("%.6f\n", run(&bench));
    for (int i = 0; i < N_LANES; i++) {
        CHECK(clReleaseKernel(bench.lanes[i].kernel));
        CHECK(clReleaseMemObject(bench.lanes[i].result));
        CHECK(clReleaseCommandQueue(bench.lanes[i].queue));
    }
    example_close(&bench.device);
    return 0;
}
