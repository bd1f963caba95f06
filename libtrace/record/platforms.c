/* Platforms, devices and contexts. */
#include "libtrace/record/objects.h"
#include "libtrace/record/runtime-threads.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"
#include "libtrace/record/text.h"

/* Kept after the last release: the program can get the handle back from a queue. */
typedef struct {
    ClgSpoolId id;
    uint32_t references;
} Context;

CLG_PER_PROCESS static ClgTable contexts;
CLG_PER_PROCESS static ClgTable device_ids;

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

const ClgDriverTraits *clg_device_traits(ClgRoute route, cl_device_id device)
{
    return clg_driver_traits(ask_platform_name(route, device).text, ask_type(route, device));
}

static ClgSpoolId device_text(ClgRoute route, cl_device_id device, cl_device_info name)
{
    char text[512] = "";
    CLG_ASK(route, clGetDeviceInfo, device, name, sizeof text - 1, text, NULL);
    return clg_text_id(text);
}

static ClgSpoolId define_device(ClgRoute route, cl_device_id device)
{
    cl_uint compute_units = 0;
    size_t resolution = 0;

    CLG_ASK(route, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof compute_units,
            &compute_units, NULL);
    CLG_ASK(route, clGetDeviceInfo, device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof resolution,
            &resolution, NULL);

    ClgDeviceRecord record = {
        .name = device_text(route, device, CL_DEVICE_NAME),
        .platform = clg_text_id(ask_platform_name(route, device).text),
        .driver_version = device_text(route, device, CL_DRIVER_VERSION),
        .type = ask_type(route, device),
        .compute_units = compute_units,
        .timer_resolution_ns = (uint32_t)resolution,
    };
    return clg_write_record(CLG_RECORD_DEVICE, clg_session_new_id(), &record, sizeof record);
}

ClgSpoolId clg_device_id(ClgRoute route, cl_device_id device)
{
    ClgSpoolId id;
    if (clg_table_get(&device_ids, device, &id, sizeof id))
        return id;
    id = define_device(route, device);
    /* If threads race here, all take the first id, so that one device has all queues. */
    ClgSlot slot = clg_table_add(&device_ids, device);
    ClgSpoolId *first = slot.value;
    if (first != NULL && *first == 0)
        *first = id;
    id = first != NULL ? *first : 0;
    clg_slot_unlock(slot);
    return id;
}

static ClgSpoolId add_context(cl_context handle)
{
    if (handle == NULL)
        return 0;
    ClgRecordHead record = {0};
    Context context = {.references = 1};
    context.id = clg_write_record(CLG_RECORD_CONTEXT, clg_session_new_id(), &record, sizeof record);
    clg_table_set(&contexts, handle, &context, sizeof context);
    return context.id;
}

ClgSpoolId clg_context_id(cl_context context)
{
    Context known;
    bool found = clg_table_get(&contexts, context, &known, sizeof known);
    return found ? known.id : add_context(context);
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
    clg_call_end_creation(call, add_context(context), result, error);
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
    clg_call_end_creation(call, add_context(context), result, error);
    return context;
}

static Context change_references(cl_context handle, int change)
{
    Context context = {.references = 1};
    ClgSlot slot = clg_table_find(&contexts, handle);
    if (slot.value != NULL) {
        ((Context *)slot.value)->references += (uint32_t)change;
        context = *(Context *)slot.value;
    }
    clg_slot_unlock(slot);
    return context;
}

cl_int clg_on_clRetainContext(ClgInvocation *call, cl_context context)
{
    change_references(context, +1);
    return CLG_FORWARD(call, clRetainContext, context);
}

cl_int clg_on_clReleaseContext(ClgInvocation *call, cl_context context)
{
    Context known = change_references(context, -1);
    if (known.references == 0) {
        clg_harvest_before_release(0);
        clg_call_begin(call, known.id, false);
    }
    cl_int result = CLG_FORWARD(call, clReleaseContext, context);
    clg_call_end(call, result);
    return result;
}
