/* What the example programs and the benchmarks share: options, devices and error checks. Every
 * function prints one line and exits when it fails. Only libc and OpenCL are needed. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdbool.h>

#define CHECK(call) example_check(call, #call, __FILE__, __LINE__)
#define SET_ARG(kernel, index, type, value)                                                        \
    CHECK(clSetKernelArg(kernel, index, sizeof(type), &(type){value}))

typedef struct {
    const char *variant;
    const char *devices[2]; /* selectors for example_open; NULL where none was given */
    double scale;
} ExampleOptions;

typedef struct {
    cl_device_id id;
    cl_context context;
    cl_program program;
} ExampleDevice;

/* `variants` ends with NULL, and its first is the default. `help` is printed for --help. */
ExampleOptions example_parse(int argc, char **argv, const char *const *variants, const char *help);
bool example_is(const ExampleOptions *options, const char *variant);

/* `amount` times --scale, and at least 1. */
cl_ulong example_scaled(const ExampleOptions *options, double amount);

/* Finds a device on any platform by type ("cpu", "gpu", "accelerator"), by its index in --list, or
 * by a part of its own or its platform's name. Returns NULL if there is none. A selector in the
 * variable EXAMPLE_DEVICE hides all other devices. */
cl_device_id example_find_device(const char *selector);

/* Makes a context and builds `source`. A NULL selector takes the first GPU, else device 0. */
ExampleDevice example_open(const char *selector, const char *source);
void example_close(const ExampleDevice *device);

cl_program example_build(const ExampleDevice *device, const char *source);
cl_command_queue example_queue(const ExampleDevice *device, cl_command_queue_properties properties);
cl_kernel example_kernel(const ExampleDevice *device, const char *name);
cl_mem example_buffer(const ExampleDevice *device, cl_mem_flags flags, size_t size, void *host);

/* Zeroed memory. */
void *example_allocate(size_t count, size_t size);

/* A monotonic clock. */
double example_seconds(void);

/* Prints the verdict to standard output and the time to standard error, so that the output of
 * two runs can be compared. Returns the exit status. */
int example_conclude(const ExampleOptions *options, bool correct, double seconds);

void example_check(cl_int status, const char *call, const char *file, int line);
_Noreturn void example_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
