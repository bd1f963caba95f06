/* Plain reads and writes, which several remedies replace. */
#include "libtrace/trial/checks/arrivals.h"
#include "libtrace/trial/remedies/remedies.h"

cl_int clg_apply_clEnqueueReadBuffer(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                                     cl_bool blocking, size_t offset, size_t size, void *host,
                                     cl_uint n_waits, const cl_event *waits, cl_event *event)
{
    ClgBufferTransfer read = {call, queue, buffer,  blocking, offset,
                              size, host,  n_waits, waits,    event};
    cl_int result = CL_SUCCESS;
    if (clg_use_pinned(&read, true, &result))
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
    ClgBufferTransfer write = {
        call,    queue, buffer, blocking, offset, size, (void *)(uintptr_t)host,
        n_waits, waits, event};
    cl_int result = CL_SUCCESS;
    if (clg_run_is_learning() && host != NULL && clg_write_is_large(&write))
        clg_arrivals_note_hint(call, clg_write_is_uniform(&write));
    if (host != NULL && (clg_copy_on_device(&write, &result) || clg_fill_instead(&write, &result) ||
                         clg_use_pinned(&write, false, &result)))
        return result;
    return clg_pass_clEnqueueWriteBuffer(call, queue, buffer, blocking, offset, size, host, n_waits,
                                         waits, event);
}
