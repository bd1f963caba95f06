/* What the loader calls first, the two devices, and contexts. */
#include "tests/fake-icd/fake.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N_DEVICES = 2 };

static FakeObject the_platform = {.dispatch = &fake_dispatch};
static struct _cl_device_id the_devices[N_DEVICES] = {
    {{.dispatch = &fake_dispatch}, CL_DEVICE_TYPE_GPU, "Fake GPU", .clock_offsets = 1},
    {{.dispatch = &fake_dispatch}, CL_DEVICE_TYPE_CPU, "Fake CPU", .clock_offsets = 2},
};

static cl_int get_platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (platforms != NULL && room > 0)
        platforms[0] = (cl_platform_id)&the_platform;
    if (count != NULL)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name,
                                FAKE_INFO_PARAMETERS)
{
    switch (name) {
    case CL_PLATFORM_NAME:
        return FAKE_ANSWER_TEXT(fake_settings.platform);
    case CL_PLATFORM_VENDOR:
        return FAKE_ANSWER_TEXT("Fake");
    case CL_PLATFORM_VERSION:
        return FAKE_ANSWER_TEXT("OpenCL 3.0 Fake");
    case CL_PLATFORM_PROFILE:
        return FAKE_ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_EXTENSIONS:
        return FAKE_ANSWER_TEXT("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return FAKE_ANSWER_TEXT("FAKE");
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    cl_device_type wanted = type == CL_DEVICE_TYPE_DEFAULT ? CL_DEVICE_TYPE_GPU : type;
    cl_uint found = 0;
    for (int i = 0; i < N_DEVICES; i++) {
        if (!(the_devices[i].type & wanted))
            continue;
        if (devices != NULL && found < room)
            devices[found] = &the_devices[i];
        found++;
    }
    if (count != NULL)
        *count = found;
    return found > 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, FAKE_INFO_PARAMETERS)
{
    switch (name) {
    case CL_DEVICE_NAME:
        return FAKE_ANSWER_TEXT(device->name);
    case CL_DEVICE_TYPE:
        return FAKE_ANSWER(cl_device_type, device->type);
    case CL_DEVICE_PLATFORM:
        return FAKE_ANSWER(cl_platform_id, (cl_platform_id)&the_platform);
    case CL_DEVICE_PARENT_DEVICE:
        return FAKE_ANSWER(cl_device_id, NULL);
    case CL_DEVICE_VERSION:
        return FAKE_ANSWER_TEXT("OpenCL 3.0 Fake");
    case CL_DRIVER_VERSION:
        return FAKE_ANSWER_TEXT("1.0");
    case CL_DEVICE_EXTENSIONS:
        return FAKE_ANSWER_TEXT("cl_intel_unified_shared_memory");
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return FAKE_ANSWER(cl_uint, (cl_uint)fake_settings.units);
    case CL_DEVICE_SVM_CAPABILITIES:
        return FAKE_ANSWER(cl_bitfield,
                           fake_settings.system_svm ? CL_DEVICE_SVM_FINE_GRAIN_SYSTEM : 0);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
        return FAKE_ANSWER(size_t, 65536);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
        return FAKE_ANSWER(size_t, 1);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_timers(cl_device_id device, cl_ulong *device_ns, cl_ulong *host_ns)
{
    FAKE_ENTER("clGetDeviceAndHostTimer");
    return CL_INVALID_OPERATION;
}

static cl_int keep_device(cl_device_id device)
{
    return CL_SUCCESS;
}

typedef void(CL_CALLBACK *ContextNotify)(const char *, const void *, size_t, void *);

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, ContextNotify notify, void *data,
                                 cl_int *status)
{
    FAKE_ENTER("clCreateContext");
    if (count == 0 || count > N_DEVICES)
        return fake_refuse(CL_INVALID_VALUE, status);
    cl_context context = fake_new(sizeof *context, NULL, status);
    context->n_devices = count;
    memcpy(context->devices, devices, count * sizeof(cl_device_id));
    return context;
}

static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, ContextNotify notify, void *data,
                                           cl_int *status)
{
    cl_device_id devices[N_DEVICES];
    cl_uint count = 0;
    if (get_device_ids(NULL, type, N_DEVICES, devices, &count) != CL_SUCCESS)
        return fake_refuse(CL_DEVICE_NOT_FOUND, status);
    return create_context(properties, count, devices, notify, data, status);
}

static cl_int get_context_info(cl_context context, cl_context_info name, FAKE_INFO_PARAMETERS)
{
    FAKE_ENTER("clGetContextInfo");
    switch (name) {
    case CL_CONTEXT_NUM_DEVICES:
        return FAKE_ANSWER(cl_uint, context->n_devices);
    case CL_CONTEXT_DEVICES:
        return fake_answer(context->devices, context->n_devices * sizeof(cl_device_id), room, out,
                           size_out);
    case CL_CONTEXT_REFERENCE_COUNT:
        return FAKE_ANSWER(cl_uint, context->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

FAKE_DEFINE_COUNTING(cl_context, Context)

static void *find_function(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return get_platform_ids;
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return get_platform_info;
    return fake_extension_function(name);
}

static void *find_platform_function(cl_platform_id platform, const char *name)
{
    return find_function(name);
}

static void not_implemented(void)
{
    fputs("the fake OpenCL driver lacks a function that was called\n", stderr);
    abort();
}

static void start(void)
{
    void (*stub)(void) = not_implemented;
    for (size_t at = 0; at < sizeof fake_dispatch; at += sizeof stub)
        memcpy((char *)&fake_dispatch + at, &stub, sizeof stub);
    fake_dispatch.clGetPlatformIDs = get_platform_ids;
    fake_dispatch.clGetPlatformInfo = get_platform_info;
    fake_dispatch.clGetExtensionFunctionAddress = find_function;
    fake_dispatch.clGetExtensionFunctionAddressForPlatform = find_platform_function;
    fake_dispatch.clGetDeviceIDs = get_device_ids;
    fake_dispatch.clGetDeviceInfo = get_device_info;
    fake_dispatch.clGetDeviceAndHostTimer = get_timers;
    fake_dispatch.clRetainDevice = keep_device;
    fake_dispatch.clReleaseDevice = keep_device;
    fake_dispatch.clCreateContext = create_context;
    fake_dispatch.clCreateContextFromType = create_context_from_type;
    fake_dispatch.clGetContextInfo = get_context_info;
    fake_dispatch.clRetainContext = retainContext;
    fake_dispatch.clReleaseContext = releaseContext;
    fake_install_enqueues();
    fake_install_events();
    fake_install_memory();
    fake_install_programs();
    fake_install_queues();
    fake_driver_start();
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return find_function(name);
}
