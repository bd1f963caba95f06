/* Devices and contexts. */
#include "libtrace/record/base/process.h"
#include "libtrace/record/objects/objects.h"

#include <stdlib.h>
#include <string.h>

/* Kept after the last release: the program can get the handle back from a queue. */
typedef struct {
    ClgReferences references;
    ClgObjectId id;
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

static void ask_text(ClgRoute route, cl_device_id device, cl_device_info what,
                     char text[CLG_LONGEST_DEVICE_NAME])
{
    CLG_ASK(route, clGetDeviceInfo, device, what, CLG_LONGEST_DEVICE_NAME - 1, text, NULL);
}

static void ask_names(ClgRoute route, ClgDeviceView *view)
{
    cl_platform_id platform = NULL;
    CLG_ASK(route, clGetDeviceInfo, view->handle, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
            &platform, NULL);
    if (platform != NULL)
        CLG_ASK(route, clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof view->platform - 1,
                view->platform, NULL);
    ask_text(route, view->handle, CL_DEVICE_NAME, view->name);
    ask_text(route, view->handle, CL_DRIVER_VERSION, view->driver_version);
}

static bool is_opencl_1(ClgRoute route, cl_device_id device)
{
    static const char prefix[] = "OpenCL 1.";
    char version[CLG_LONGEST_DEVICE_NAME] = "";
    ask_text(route, device, CL_DEVICE_VERSION, version);
    return strncmp(version, prefix, strlen(prefix)) == 0;
}

static void describe_device(ClgRoute route, ClgDeviceView *view)
{
    cl_device_id device = view->handle;
    size_t resolution = 0;
    cl_bool shares_host_memory = CL_FALSE;
    cl_device_svm_capabilities svm = 0;
    size_t largest_global_variable = 0;
#define GET(name, value)                                                                           \
    CLG_ASK(route, clGetDeviceInfo, device, name, sizeof(value), &(value), NULL)
    GET(CL_DEVICE_MAX_COMPUTE_UNITS, view->compute_units);
    GET(CL_DEVICE_PROFILING_TIMER_RESOLUTION, resolution);
    GET(CL_DEVICE_GLOBAL_MEM_SIZE, view->memory_bytes);
    GET(CL_DEVICE_HOST_UNIFIED_MEMORY, shares_host_memory);
    if (!is_opencl_1(route, device)) {
        GET(CL_DEVICE_SVM_CAPABILITIES, svm);
        GET(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, largest_global_variable);
    }
#undef GET
    ask_names(route, view);
    view->id = clg_object_id_new();
    view->type = ask_type(route, device);
    view->traits = clg_driver_traits(view->platform, view->type);
    view->timer_resolution_ns = (uint32_t)resolution;
    view->shares_host_memory = shares_host_memory;
    view->has_system_svm = (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
    view->has_global_variables = largest_global_variable > 0;
}

const ClgDeviceView *clg_device_find(ClgRoute route, cl_device_id device)
{
    ClgDeviceView *view;
    if (clg_table_get(&device_views, device, &view, sizeof(ClgDeviceView *)))
        return view;
    view = clg_allocate(NULL, sizeof *view);
    if (view == NULL)
        return NULL;
    view->handle = device;
    describe_device(route, view);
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

static cl_context add_context(cl_context handle)
{
    if (handle != NULL)
        clg_table_set(&contexts, handle, &(Context){1, clg_object_id_new()}, sizeof(Context));
    return handle;
}

ClgObjectId clg_context_id(cl_context context)
{
    Context known = {0};
    if (!clg_table_get(&contexts, context, &known, sizeof known))
        clg_table_get(&contexts, add_context(context), &known, sizeof known);
    return known.id;
}

ClgObjectId clg_context_release(cl_context context)
{
    Context known;
    return clg_references_release(&contexts, context, CLG_THEN_KEEP, &known, sizeof known)
               ? clg_object_id_free(known.id)
               : 0;
}

cl_context clg_pass_clCreateContext(ClgInvocation *call, const cl_context_properties *properties,
                                    cl_uint count, const cl_device_id *devices,
                                    ClgContextNotify notify, void *data, cl_int *error)
{
    return add_context(
        CLG_FORWARD(call, clCreateContext, properties, count, devices, notify, data, error));
}

cl_context clg_pass_clCreateContextFromType(ClgInvocation *call,
                                            const cl_context_properties *properties,
                                            cl_device_type type, ClgContextNotify notify,
                                            void *data, cl_int *error)
{
    return add_context(
        CLG_FORWARD(call, clCreateContextFromType, properties, type, notify, data, error));
}

cl_int clg_pass_clRetainContext(ClgInvocation *call, cl_context context)
{
    clg_references_retain(&contexts, context);
    return CLG_FORWARD(call, clRetainContext, context);
}

cl_int clg_pass_clReleaseContext(ClgInvocation *call, cl_context context)
{
    clg_context_release(context);
    return CLG_FORWARD(call, clReleaseContext, context);
}
