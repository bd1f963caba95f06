/* The calls in which the driver reads or frees the program's memory at once. The guards are down
 * then, so the watch is told. */
#include "libtrace/trial/calls/new-buffers.h"
#include "libtrace/trial/checks/watch.h"
#include "libtrace/trial/remedies/remedies.h"

static void note_read(const void *pointer, size_t size)
{
    clg_watch_check(CLG_ALARM_READ, pointer, size);
}

cl_int clg_apply_clSetKernelArg(ClgInvocation *call, cl_kernel kernel, cl_uint index, size_t size,
                                const void *value)
{
    note_read(value, size);
    return clg_pass_clSetKernelArg(call, kernel, index, size, value);
}

cl_int clg_apply_clEnqueueNDRangeKernel(ClgInvocation *call, cl_command_queue queue,
                                        cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                        const size_t *global, const size_t *local, cl_uint n_waits,
                                        const cl_event *waits, cl_event *event)
{
    note_read(offset, dimensions * sizeof *offset);
    note_read(global, dimensions * sizeof *global);
    note_read(local, dimensions * sizeof *local);
    return clg_launch_with_local_size(call, queue, kernel, dimensions, offset, global, local,
                                      n_waits, waits, event);
}

cl_int clg_apply_clEnqueueFillBuffer(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                                     const void *pattern, size_t pattern_size, size_t offset,
                                     size_t size, cl_uint n_waits, const cl_event *waits,
                                     cl_event *event)
{
    note_read(pattern, pattern_size);
    return clg_pass_clEnqueueFillBuffer(call, queue, buffer, pattern, pattern_size, offset, size,
                                        n_waits, waits, event);
}

cl_int clg_apply_clEnqueueFillImage(ClgInvocation *call, cl_command_queue queue, cl_mem image,
                                    const void *colour, const size_t *origin, const size_t *region,
                                    cl_uint n_waits, const cl_event *waits, cl_event *event)
{
    note_read(colour, sizeof(cl_float4));
    return clg_pass_clEnqueueFillImage(call, queue, image, colour, origin, region, n_waits, waits,
                                       event);
}

#define FILL_AT_ADDRESS(name)                                                                      \
    cl_int clg_apply_##name(ClgInvocation *call, cl_command_queue queue, void *to,                 \
                            const void *pattern, size_t pattern_size, size_t size,                 \
                            cl_uint n_waits, const cl_event *waits, cl_event *event)               \
    {                                                                                              \
        note_read(pattern, pattern_size);                                                          \
        return clg_pass_##name(call, queue, to, pattern, pattern_size, size, n_waits, waits,       \
                               event);                                                             \
    }

FILL_AT_ADDRESS(clEnqueueSVMMemFill)
FILL_AT_ADDRESS(clEnqueueSVMMemFillARM)
FILL_AT_ADDRESS(clEnqueueMemFillINTEL)

/* A driver may copy the host's array at once also for CL_MEM_USE_HOST_PTR. */
static cl_mem note_made_from(const void *host, cl_mem made)
{
    if (host != NULL && made != NULL && clg_plan->purpose == CLG_PURPOSE_WATCH)
        note_read(host, clg_memory_find(made).size);
    return made;
}

cl_mem clg_apply_clCreateBuffer(ClgInvocation *call, cl_context context, cl_mem_flags flags,
                                size_t size, void *host, cl_int *error)
{
    return note_made_from(host,
                          clg_create_buffer_with_flags(call, context, flags, size, host, error));
}

cl_mem clg_apply_clCreateBufferWithProperties(ClgInvocation *call, cl_context context,
                                              const cl_mem_properties *list, cl_mem_flags flags,
                                              size_t size, void *host, cl_int *error)
{
    cl_mem buffer =
        clg_pass_clCreateBufferWithProperties(call, context, list, flags, size, host, error);
    /* Properties may import memory that has contents already. */
    if (list == NULL || list[0] == 0)
        clg_clear_new_buffer(call, context, size, host, buffer);
    return note_made_from(host, buffer);
}

cl_mem clg_apply_clCreateImage(ClgInvocation *call, cl_context context, cl_mem_flags flags,
                               const cl_image_format *format, const cl_image_desc *shape,
                               void *host, cl_int *error)
{
    return note_made_from(host,
                          clg_pass_clCreateImage(call, context, flags, format, shape, host, error));
}

cl_mem clg_apply_clCreateImageWithProperties(ClgInvocation *call, cl_context context,
                                             const cl_mem_properties *list, cl_mem_flags flags,
                                             const cl_image_format *format,
                                             const cl_image_desc *shape, void *host, cl_int *error)
{
    return note_made_from(host, clg_pass_clCreateImageWithProperties(call, context, list, flags,
                                                                     format, shape, host, error));
}

cl_mem clg_apply_clCreateImage2D(ClgInvocation *call, cl_context context, cl_mem_flags flags,
                                 const cl_image_format *format, size_t width, size_t height,
                                 size_t row_pitch, void *host, cl_int *error)
{
    return note_made_from(host, clg_pass_clCreateImage2D(call, context, flags, format, width,
                                                         height, row_pitch, host, error));
}

cl_mem clg_apply_clCreateImage3D(ClgInvocation *call, cl_context context, cl_mem_flags flags,
                                 const cl_image_format *format, size_t width, size_t height,
                                 size_t depth, size_t row_pitch, size_t slice_pitch, void *host,
                                 cl_int *error)
{
    return note_made_from(host,
                          clg_pass_clCreateImage3D(call, context, flags, format, width, height,
                                                   depth, row_pitch, slice_pitch, host, error));
}

/* Unlike the release of a buffer, these do not wait for the commands that use the memory. */
void clg_apply_clSVMFree(ClgInvocation *call, cl_context context, void *pointer)
{
    clg_watch_check(CLG_ALARM_RELEASE, pointer, clg_svm_find(pointer).size);
    clg_pass_clSVMFree(call, context, pointer);
}

cl_int clg_apply_clMemFreeINTEL(ClgInvocation *call, cl_context context, void *pointer)
{
    bool waits = call->function == CLG_FN_clMemBlockingFreeINTEL;
    clg_watch_check(waits ? CLG_ALARM_MAYBE : CLG_ALARM_RELEASE, pointer,
                    clg_svm_find(pointer).size);
    return clg_pass_clMemFreeINTEL(call, context, pointer);
}
