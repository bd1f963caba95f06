/* Makes a buffer with other flags, or has each device use it once before the program does. */
#include "libtrace/trial/remedies/remedies.h"

enum { MOST_DEVICES = 64 };

static void warm_up(ClgInvocation *call, cl_context context, cl_mem buffer)
{
    cl_device_id devices[MOST_DEVICES];
    size_t size = 0;
    CLG_DRIVER(call, clGetContextInfo, context, CL_CONTEXT_DEVICES, sizeof devices, devices, &size);
    for (size_t i = 0; i < size / sizeof(cl_device_id) && i < MOST_DEVICES; i++) {
        cl_command_queue queue =
            CLG_DRIVER(call, clCreateCommandQueue, context, devices[i], 0, NULL);
        if (queue == NULL)
            continue;
        CLG_DRIVER(call, clEnqueueMigrateMemObjects, queue, 1, &buffer, 0, 0, NULL, NULL);
        CLG_DRIVER(call, clFinish, queue);
        CLG_DRIVER(call, clReleaseCommandQueue, queue);
    }
}

cl_mem clg_create_buffer_with_flags(ClgInvocation *call, cl_context context, cl_mem_flags flags,
                                    size_t size, void *host, cl_int *error)
{
    const ClgPatch *patch = clg_patch_for(call, CLG_PATCH_BUFFER_FLAGS);
    if (patch != NULL) {
        clg_patch_took_effect(patch);
        flags = (flags & ~patch->values[1]) | patch->values[0];
    }
    cl_mem buffer = clg_create_or_reuse_buffer(call, context, flags, size, host, error);
    patch = buffer != NULL ? clg_patch_for(call, CLG_PATCH_WARM_UP_BUFFER) : NULL;
    if (patch != NULL) {
        clg_patch_took_effect(patch);
        warm_up(call, context, buffer);
    }
    return buffer;
}
