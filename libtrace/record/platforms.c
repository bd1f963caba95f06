/* Platforms, devices and contexts. */
#include "libtrace/record/definitions.h"
#include "libtrace/record/objects.h"
#include "libtrace/record/runtime-threads.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"
#include "libtrace/record/text.h"

#include <stdlib.h>
#include <string.h>

/* Kept after the last release: the program can get the handle back from a queue. */
typedef struct {
    ClgOwnership ownership;
    ClgSpoolId id;
} Context;

CLG_PER_PROCESS static ClgTable contexts;
CLG_PER_PROCESS static ClgTable device_views;

static ClgDeviceType ask_type(ClgRoute route, cl_device_id device)
{
    cl_device_type bits = 0;
    CLG_ASK(route, clGetDeviceInfo, device, CL_DEVICE_TYPE, sizeof bits, &bits, NULL);
    if (bits & CL_DEVICE_TYPE_GPU && !(bits & CL_DEVICE_TYPE_CPU))
        return CLG_DEVICE_GPU;
    if (bits & CL_DEVICE_TYPE_CPU)
        return CLG_DEVICE_CPU;
    return bits & CL_DEVICE_TYPE_ACCELERATOR ? CLG_DEVICE_ACCELERATOR : CLG_DEVICE_OTHER;
}

typedef struct {
    char text[512];
} Name;

static Name ask_platform_name(ClgRoute route, cl_device_id device)
{
    Name name = {""};
    cl_platform_id platform = NULL;
    CLG_ASK(route, clGetDeviceInfo, device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
            NULL);
    if (platform != NULL)
        CLG_ASK(route, clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof name.text - 1,
                name.text, NULL);
    return name;
}

static Name ask_text(ClgRoute route, cl_device_id device, cl_device_info what)
{
    Name name = {""};
    CLG_ASK(route, clGetDeviceInfo, device, what, sizeof name.text - 1, name.text, NULL);
    return name;
}

static void define_device(ClgRoute route, ClgDeviceView *view)
{
    cl_device_id device = view->handle;
    cl_uint compute_units = 0;
    size_t resolution = 0;
    cl_ulong memory_bytes = 0;
    cl_bool shares_host_memory = CL_FALSE;
    cl_device_svm_capabilities svm = 0;
    size_t largest_global_variable = 0;
#define GET(name, value)                                                                           \
    CLG_ASK(route, clGetDeviceInfo, device, name, sizeof(value), &(value), NULL)
    GET(CL_DEVICE_MAX_COMPUTE_UNITS, compute_units);
    GET(CL_DEVICE_PROFILING_TIMER_RESOLUTION, resolution);
    GET(CL_DEVICE_GLOBAL_MEM_SIZE, memory_bytes);
    GET(CL_DEVICE_HOST_UNIFIED_MEMORY, shares_host_memory);
    static const char too_old[] = "OpenCL 1.";
    if (strncmp(ask_text(route, device, CL_DEVICE_VERSION).text, too_old, strlen(too_old)) != 0) {
        GET(CL_DEVICE_SVM_CAPABILITIES, svm);
        GET(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, largest_global_variable);
    }
#undef GET
    Name platform = ask_platform_name(route, device);
    ClgDeviceRecord record = {
        .name = clg_text_id(ask_text(route, device, CL_DEVICE_NAME).text),
        .platform = clg_text_id(platform.text),
        .driver_version = clg_text_id(ask_text(route, device, CL_DRIVER_VERSION).text),
        .type = ask_type(route, device),
        .compute_units = compute_units,
        .timer_resolution_ns = (uint32_t)resolution,
        .memory_bytes = memory_bytes,
        .shares_host_memory = shares_host_memory,
    };
    view->id = clg_define(CLG_RECORD_DEVICE, clg_new_id(CLG_IDS_LASTING), &record, sizeof record);
    view->traits = clg_driver_traits(platform.text, record.type);
    view->has_system_svm = (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
    view->has_global_variables = largest_global_variable > 0;
}

const ClgDeviceView *clg_device_find(ClgRoute route, cl_device_id device)
{
    ClgDeviceView *view;
    if (clg_table_get(&device_views, device, &view, sizeof(ClgDeviceView *)))
        return view;
    view = clg_session_allocate(NULL, sizeof *view);
    if (view == NULL)
        return NULL;
    view->handle = device;
    define_device(route, view);
    /* If threads race here, all take the first, so that one device has all queues. */
    ClgSlot slot = clg_table_add(&device_views, device);
    ClgDeviceView **stored = slot.value;
    if (stored != NULL && *stored == NULL)
        *stored = view;
    const ClgDeviceView *first = stored != NULL ? *stored : NULL;
    clg_slot_unlock(slot);
    if (first != view)
        free(view);
    return first;
}

static ClgSpoolId add_context(ClgInvocation *call, cl_context handle)
{
    if (handle == NULL)
        return 0;
    ClgRecordHead record = {0};
    Context context = {.ownership = clg_ownership_new(call)};
    context.id = clg_define_object(CLG_RECORD_CONTEXT, &record, sizeof record);
    clg_table_set(&contexts, handle, &context, sizeof context);
    return context.id;
}

ClgSpoolId clg_context_id(cl_context context)
{
    Context known;
    bool found = clg_table_get(&contexts, context, &known, sizeof known);
    return found ? known.id : add_context(NULL, context);
}

cl_int clg_on_clGetPlatformIDs(ClgInvocation *call, cl_uint capacity, cl_platform_id *platforms,
                               cl_uint *count)
{
    CLG_NOTE_RUNTIME_THREADS(call);
    clg_call_begin(call, 0, false);
    cl_int result = CLG_FORWARD(call, clGetPlatformIDs, capacity, platforms, count);
    clg_call_end(call, result);
    return result;
}

cl_int clg_on_clGetDeviceIDs(ClgInvocation *call, cl_platform_id platform, cl_device_type type,
                             cl_uint capacity, cl_device_id *devices, cl_uint *count)
{
    CLG_NOTE_RUNTIME_THREADS(call);
    clg_call_begin(call, 0, false);
    cl_int result = CLG_FORWARD(call, clGetDeviceIDs, platform, type, capacity, devices, count);
    clg_call_end(call, result);
    return result;
}

cl_context clg_on_clCreateContext(ClgInvocation *call, const cl_context_properties *properties,
                                  cl_uint count, const cl_device_id *devices,
                                  ClgContextNotify notify, void *data, cl_int *error)
{
    CLG_NOTE_RUNTIME_THREADS(call);
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    cl_context context =
        CLG_FORWARD(call, clCreateContext, properties, count, devices, notify, data, &result);
    clg_call_end_creation(call, add_context(call, context), result, error);
    return context;
}

cl_context clg_on_clCreateContextFromType(ClgInvocation *call,
                                          const cl_context_properties *properties,
                                          cl_device_type type, ClgContextNotify notify, void *data,
                                          cl_int *error)
{
    CLG_NOTE_RUNTIME_THREADS(call);
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    cl_context context =
        CLG_FORWARD(call, clCreateContextFromType, properties, type, notify, data, &result);
    clg_call_end_creation(call, add_context(call, context), result, error);
    return context;
}

cl_int clg_on_clRetainContext(ClgInvocation *call, cl_context context)
{
    clg_ownership_retain(&contexts, context);
    return CLG_FORWARD(call, clRetainContext, context);
}

cl_int clg_on_clReleaseContext(ClgInvocation *call, cl_context context)
{
    Context known;
    if (clg_ownership_release(&contexts, context, CLG_THEN_KEEP, &known, sizeof known)) {
        clg_harvest_before_release(0);
        clg_call_begin(call, known.id, false);
        clg_object_end(known.id);
    }
    cl_int result = CLG_FORWARD(call, clReleaseContext, context);
    clg_call_end(call, result);
    return result;
}
