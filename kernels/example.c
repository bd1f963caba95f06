#include "kernels/example.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, MAX_TEXT = 1024, MAX_SCALE = 10000 };

static const char options_help[] =
    "Options:\n"
    "  -d, --device DEVICE  cpu, gpu, accelerator, an index from --list, or part of a name\n"
    "  -s, --scale FACTOR   multiply the amount of work\n"
    "  -l, --list           list the devices of all platforms\n";

void example_fail(const char *format, ...)
{
    fprintf(stderr, "%s: ", program_invocation_short_name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(arguments);
    fputc('\n', stderr);
    exit(2);
}

void example_check(cl_int status, const char *call, const char *file, int line)
{
    if (status != CL_SUCCESS)
        example_fail("%s:%d: %s gave OpenCL error %d", file, line, call, status);
}

static cl_uint every_device(cl_device_id devices[MAX_DEVICES])
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint n_platforms = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &n_platforms) != CL_SUCCESS)
        example_fail("no OpenCL platform is installed");
    cl_uint count = 0;
    for (cl_uint i = 0; i < n_platforms && i < MAX_PLATFORMS; i++) {
        cl_uint room = MAX_DEVICES - count;
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, devices + count, &found) == 0)
            count += found < room ? found : room;
    }
    return count;
}

static const char *type_name(cl_device_id device)
{
    cl_device_type type = 0;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    if (type & CL_DEVICE_TYPE_GPU)
        return "gpu";
    return type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
}

static void describe(cl_device_id device, char text[MAX_TEXT])
{
    char name[MAX_TEXT / 4];
    char platform_name[MAX_TEXT / 4];
    char version[MAX_TEXT / 4];
    cl_platform_id platform = NULL;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL));
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));
    snprintf(text, MAX_TEXT, "%s (%s, %s)", name, platform_name, version);
}

static void list_devices(void)
{
    cl_device_id devices[MAX_DEVICES];
    cl_uint count = every_device(devices);
    for (cl_uint i = 0; i < count; i++) {
        char text[MAX_TEXT];
        describe(devices[i], text);
        printf("%u  %s  %s\n", i, type_name(devices[i]), text);
    }
}

static bool is_selected(cl_device_id device, cl_uint index, const char *selector)
{
    char *end = NULL;
    unsigned long number = strtoul(selector, &end, 10);
    if (end != selector && *end == '\0')
        return number == index;
    if (strcasecmp(selector, "cpu") == 0 || strcasecmp(selector, "gpu") == 0 ||
        strcasecmp(selector, "accelerator") == 0)
        return strcasecmp(selector, type_name(device)) == 0;
    char text[MAX_TEXT];
    describe(device, text);
    return strcasestr(text, selector) != NULL;
}

static cl_device_id first_selected(const cl_device_id *devices, cl_uint count, const char *selector)
{
    for (cl_uint i = 0; i < count; i++) {
        if (is_selected(devices[i], i, selector))
            return devices[i];
    }
    return NULL;
}

cl_device_id example_find_device(const char *selector)
{
    cl_device_id devices[MAX_DEVICES];
    cl_uint count = every_device(devices);
    const char *only = getenv("EXAMPLE_DEVICE");
    if (only != NULL) {
        devices[0] = first_selected(devices, count, only);
        count = devices[0] != NULL;
    }
    return first_selected(devices, count, selector);
}

static double parse_scale(const char *text)
{
    char *end = NULL;
    double scale = strtod(text, &end);
    if (*end != '\0' || !(scale > 0 && scale <= MAX_SCALE))
        example_fail("the scale must be a number above 0 and up to %d, not '%s'", MAX_SCALE, text);
    return scale;
}

ExampleOptions example_parse(int argc, char **argv, const char *const *variants, const char *help)
{
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'},
        {"scale", required_argument, NULL, 's'},
        {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    ExampleOptions options = {.scale = 1};
    int n_devices = 0;
    for (int letter; (letter = getopt_long(argc, argv, "d:s:lh", known, NULL)) != -1;) {
        switch (letter) {
        case 'd':
            if (n_devices == 2)
                example_fail("unexpected third device '%s'", optarg);
            options.devices[n_devices++] = optarg;
            break;
        case 's':
            options.scale = parse_scale(optarg);
            break;
        case 'l':
            list_devices();
            exit(0);
        case 'h':
            printf("Usage: %s [OPTION...] [VARIANT]\n\n%s\n%s", argv[0], help, options_help);
            exit(0);
        default:
            exit(2);
        }
    }
    if (argc > optind + 1)
        example_fail("unexpected '%s'; see --help", argv[optind + 1]);
    options.variant = optind < argc ? argv[optind] : variants[0];
    for (; *variants != NULL; variants++) {
        if (example_is(&options, *variants))
            return options;
    }
    example_fail("there is no variant '%s'; see --help", options.variant);
}

bool example_is(const ExampleOptions *options, const char *variant)
{
    return strcmp(options->variant, variant) == 0;
}

cl_ulong example_scaled(const ExampleOptions *options, double amount)
{
    double scaled = amount * options->scale;
    return scaled < 1 ? 1 : (cl_ulong)scaled;
}

ExampleDevice example_open(const char *selector, const char *source)
{
    if (selector == NULL)
        selector = example_find_device("gpu") != NULL ? "gpu" : "0";
    ExampleDevice device = {.id = example_find_device(selector)};
    if (device.id == NULL)
        example_fail("no device matches '%s'; see --list", selector);
    cl_int status = 0;
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &status);
    example_check(status, "clCreateContext", __FILE__, __LINE__);
    device.program = example_build(&device, source);
    return device;
}

void example_close(const ExampleDevice *device)
{
    CHECK(clReleaseProgram(device->program));
    CHECK(clReleaseContext(device->context));
}

cl_program example_build(const ExampleDevice *device, const char *source)
{
    cl_int status = 0;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    example_check(status, "clCreateProgramWithSource", __FILE__, __LINE__);
    status = clBuildProgram(program, 1, &device->id, "", NULL, NULL);
    if (status != CL_SUCCESS) {
        char log[1 << 14] = "";
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        example_fail("clBuildProgram gave OpenCL error %d\n%s", status, log);
    }
    return program;
}

cl_command_queue example_queue(const ExampleDevice *device, cl_command_queue_properties properties)
{
    cl_int status = 0;
    cl_command_queue queue = clCreateCommandQueue(device->context, device->id, properties, &status);
    example_check(status, "clCreateCommandQueue", __FILE__, __LINE__);
    return queue;
}

cl_kernel example_kernel(const ExampleDevice *device, const char *name)
{
    cl_int status = 0;
    cl_kernel kernel = clCreateKernel(device->program, name, &status);
    example_check(status, "clCreateKernel", __FILE__, __LINE__);
    return kernel;
}

cl_mem example_buffer(const ExampleDevice *device, cl_mem_flags flags, size_t size, void *host)
{
    cl_int status = 0;
    cl_mem buffer = clCreateBuffer(device->context, flags, size, host, &status);
    example_check(status, "clCreateBuffer", __FILE__, __LINE__);
    return buffer;
}

void *example_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (memory == NULL)
        example_fail("out of memory");
    return memory;
}

double example_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int example_conclude(const ExampleOptions *options, bool correct, double seconds)
{
    printf("%s: the result is %s\n", options->variant, correct ? "correct" : "WRONG");
    fflush(stdout);
    fprintf(stderr, "%s: the work took %.3f ms\n", options->variant, seconds * 1e3);
    return correct ? 0 : 1;
}
