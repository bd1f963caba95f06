/* Command buffers. Each stays known until its handle is reused. */
#include "libtrace/record/base/attributes.h"
#include "libtrace/record/objects/objects.h"

/* Old headers lack these. */
enum { FLAGS_PROPERTY = 0x1293, SIMULTANEOUS_USE = 1 };

CLG_PER_PROCESS static ClgTable command_buffers;

void *clg_pass_clCreateCommandBufferKHR(ClgInvocation *call, cl_uint n_queues,
                                        const cl_command_queue *queues, const cl_properties *list,
                                        cl_int *error)
{
    void *buffer = CLG_FORWARD(call, clCreateCommandBufferKHR, n_queues, queues, list, error);
    if (buffer == NULL || n_queues == 0 || queues == NULL)
        return buffer;
    ClgCommandBufferView added = {.first_queue = queues[0]};
    for (size_t at = 0; list != NULL && list[at] != 0; at += 2)
        added.simultaneous_use |= list[at] == FLAGS_PROPERTY && list[at + 1] & SIMULTANEOUS_USE;
    clg_table_set(&command_buffers, buffer, &added, sizeof added);
    return buffer;
}

ClgCommandBufferView clg_command_buffer_find(const void *buffer)
{
    ClgCommandBufferView known = {0};
    clg_table_get(&command_buffers, buffer, &known, sizeof known);
    return known;
}
