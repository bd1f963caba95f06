#include "libtrace/trial/calls/new-buffers.h"

/* Clearing a larger one would take memory that the program may never use. */
#define LARGEST_CLEARED ((size_t)256 << 20)

enum { MOST_DEVICES = 64 };

cl_mem clg_clear_new_buffer(ClgInvocation *call, cl_context context, size_t size, const void *host,
                            cl_mem buffer)
{
    cl_device_id devices[MOST_DEVICES];
    if (clg_plan->purpose == CLG_PURPOSE_TIME || buffer == NULL || host != NULL ||
        size > LARGEST_CLEARED ||
        CLG_DRIVER(call, clGetContextInfo, context, CL_CONTEXT_DEVICES, sizeof devices, devices,
                   NULL) != CL_SUCCESS)
        return buffer;
    cl_command_queue queue = CLG_DRIVER(call, clCreateCommandQueue, context, devices[0], 0, NULL);
    if (queue == NULL)
        return buffer;
    static const char zeros[64];
    size_t pattern_size = size % sizeof zeros == 0 ? sizeof zeros : size & -size;
    CLG_DRIVER(call, clEnqueueFillBuffer, queue, buffer, zeros, pattern_size, 0, size, 0, NULL,
               NULL);
    CLG_DRIVER(call, clFinish, queue);
    CLG_DRIVER(call, clReleaseCommandQueue, queue);
    return buffer;
}
