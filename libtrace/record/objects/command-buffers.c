/* Command buffers. Each stays known until its handle is reused. */
#include "libtrace/record/base/process.h"
#include "libtrace/record/objects/objects.h"

#include <stdlib.h>

/* Old headers lack these. */
enum { FLAGS_PROPERTY = 0x1293, SIMULTANEOUS_USE = 1 };

typedef struct {
    cl_command_queue first_queue;
    bool simultaneous_use;
    ClgObjectId lone_queue; /* its only queue so far, if that queue's order is enough; or 0 */
} CommandBuffer;

CLG_PER_PROCESS static ClgTable command_buffers;

/* From version 0.9.8 of the extension, a buffer may be enqueued again behind itself. */
static bool lets_buffers_queue_up(ClgRoute route, cl_device_id device)
{
    size_t size = 0;
    CLG_ASK(route, clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, NULL, &size);
    cl_name_version *extensions = size > 0 ? clg_allocate(NULL, size) : NULL;
    if (extensions == NULL)
        return false;
    CLG_ASK(route, clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION, size, extensions,
            NULL);
    bool lets = false;
    for (size_t i = 0; i < size / sizeof *extensions; i++)
        lets |= strcmp(extensions[i].name, "cl_khr_command_buffer") == 0 &&
                extensions[i].version >= CL_MAKE_VERSION(0, 9, 8);
    free(extensions);
    return lets;
}

void *clg_pass_clCreateCommandBufferKHR(ClgInvocation *call, cl_uint n_queues,
                                        const cl_command_queue *queues, const cl_properties *list,
                                        cl_int *error)
{
    void *buffer = CLG_FORWARD(call, clCreateCommandBufferKHR, n_queues, queues, list, error);
    if (buffer == NULL || n_queues == 0 || queues == NULL)
        return buffer;
    CommandBuffer added = {.first_queue = queues[0]};
    for (size_t at = 0; list != NULL && list[at] != 0; at += 2)
        added.simultaneous_use |= list[at] == FLAGS_PROPERTY && list[at + 1] & SIMULTANEOUS_USE;
    const ClgKnownQueue *queue = n_queues == 1 ? clg_queue_find(call, queues[0]) : NULL;
    if (queue != NULL &&
        lets_buffers_queue_up(clg_route_for_questions(call->route), queue->device->handle))
        added.lone_queue = queue->id;
    clg_table_set(&command_buffers, buffer, &added, sizeof added);
    return buffer;
}

cl_command_queue clg_command_buffer_first_queue(const void *buffer)
{
    CommandBuffer known = {0};
    clg_table_get(&command_buffers, buffer, &known, sizeof known);
    return known.first_queue;
}

bool clg_command_buffer_runs_singly(const void *buffer, const ClgKnownQueue *queue)
{
    ClgSlot slot = clg_table_find(&command_buffers, buffer);
    CommandBuffer *known = slot.value;
    if (known == NULL)
        return true;
    if (queue == NULL || queue->id != known->lone_queue || clg_queue_is_out_of_order(queue))
        known->lone_queue = 0;
    bool runs_singly = !known->simultaneous_use && known->lone_queue == 0;
    clg_slot_unlock(slot);
    return runs_singly;
}
