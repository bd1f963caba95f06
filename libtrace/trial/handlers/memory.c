/* Plain reads and writes, which several remedies replace; and the other calls that hand the driver
 * some of the program's memory. */
#include "libtrace/trial/checks/arrivals.h"
#include "libtrace/trial/checks/watch.h"
#include "libtrace/trial/remedies/remedies.h"

#define TRANSFER                                                                                   \
    (ClgBufferTransfer)                                                                            \
    {                                                                                              \
        call, queue, buffer, blocking, offset, size, (void *)(uintptr_t)host, n_waits, waits,      \
            event                                                                                  \
    }

cl_int clg_apply_clEnqueueReadBuffer(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                                     cl_bool blocking, size_t offset, size_t size, void *host,
                                     cl_uint n_waits, const cl_event *waits, cl_event *event)
{
    cl_int result = CL_SUCCESS;
    if (clg_use_pinned(&TRANSFER, true, &result))
        return result;
    clg_note_skipped_read(call, buffer, offset, host);
    return clg_pass_clEnqueueReadBuffer(call, queue, buffer, blocking, offset, size, host, n_waits,
                                        waits, event);
}

cl_int clg_apply_clEnqueueWriteBuffer(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                                      cl_bool blocking, size_t offset, size_t size,
                                      const void *host, cl_uint n_waits, const cl_event *waits,
                                      cl_event *event)
{
    cl_int result = CL_SUCCESS;
    if (clg_arrivals_are_taken() && !clg_patches_apply() && host != NULL &&
        clg_write_is_large(&TRANSFER))
        clg_arrivals_note_hint(call, clg_write_is_uniform(&TRANSFER));
    if (host != NULL &&
        (clg_copy_on_device(&TRANSFER, &result) || clg_fill_instead(&TRANSFER, &result) ||
         clg_use_pinned(&TRANSFER, false, &result)))
        return result;
    return clg_pass_clEnqueueWriteBuffer(call, queue, buffer, blocking, offset, size, host, n_waits,
                                         waits, event);
}

cl_int clg_apply_clEnqueueFillBuffer(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                                     const void *pattern, size_t pattern_size, size_t offset,
                                     size_t size, cl_uint n_waits, const cl_event *waits,
                                     cl_event *event)
{
    clg_watch_check_read(pattern, pattern_size);
    return clg_pass_clEnqueueFillBuffer(call, queue, buffer, pattern, pattern_size, offset, size,
                                        n_waits, waits, event);
}

cl_int clg_apply_clEnqueueNDRangeKernel(ClgInvocation *call, cl_command_queue queue,
                                        cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                        const size_t *global, const size_t *local, cl_uint n_waits,
                                        const cl_event *waits, cl_event *event)
{
    clg_watch_check_read(offset, dimensions * sizeof *offset);
    clg_watch_check_read(global, dimensions * sizeof *global);
    clg_watch_check_read(local, dimensions * sizeof *local);
    return clg_launch_with_local_size(call, queue, kernel, dimensions, offset, global, local,
                                      n_waits, waits, event);
}

cl_mem clg_apply_clCreateBuffer(ClgInvocation *call, cl_context context, cl_mem_flags flags,
                                size_t size, void *host, cl_int *error)
{
    if (flags & CL_MEM_COPY_HOST_PTR)
        clg_watch_check_read(host, size);
    return clg_create_buffer_with_flags(call, context, flags, size, host, error);
}

cl_int clg_apply_clBuildProgram(ClgInvocation *call, cl_program program, cl_uint count,
                                const cl_device_id *devices, const char *options,
                                ClgProgramNotify notify, void *data)
{
    if (clg_arrivals_are_taken() && !clg_patches_apply() && options != NULL &&
        strstr(options, CLG_NO_OPTIMIZATION) != NULL)
        clg_arrivals_note_hint(call, true);
    return clg_build_with_options(call, program, count, devices, options, notify, data);
}

cl_int clg_apply_clSetKernelArg(ClgInvocation *call, cl_kernel kernel, cl_uint index, size_t size,
                                const void *value)
{
    clg_watch_check_read(value, size);
    return clg_pass_clSetKernelArg(call, kernel, index, size, value);
}

/* Unlike the release of a buffer, this does not wait for the commands that use the memory. */
void clg_apply_clSVMFree(ClgInvocation *call, cl_context context, void *pointer)
{
    clg_watch_check_release(pointer, clg_svm_find(pointer).size);
    clg_pass_clSVMFree(call, context, pointer);
}

cl_int clg_apply_clMemFreeINTEL(ClgInvocation *call, cl_context context, void *pointer)
{
    clg_watch_check_release(pointer, clg_svm_find(pointer).size);
    return clg_pass_clMemFreeINTEL(call, context, pointer);
}
