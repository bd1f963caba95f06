/* Command queues. */
#include "libtrace/record/base/process.h"
#include "libtrace/record/objects/objects.h"

#include <stdlib.h>

typedef struct {
    ClgReferences references;
    ClgKnownQueue *state; /* which the next queue with this handle takes over */
} Queue;

CLG_PER_PROCESS static ClgTable queues;

typedef struct {
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties flags;
    bool was_made_unseen;
} Request;

static ClgKnownQueue *add_queue(const ClgInvocation *call, cl_command_queue handle, Request request)
{
    const ClgDeviceView *device =
        handle != NULL ? clg_device_find(clg_route_for_questions(call->route), request.device)
                       : NULL;
    if (device == NULL)
        return NULL;
    ClgObjectId context = clg_context_id(request.context);
    ClgSlot slot = clg_table_add(&queues, handle);
    Queue *queue = slot.value;
    if (queue == NULL)
        return NULL;
    /* Another thread may have come upon it first. */
    bool is_known = queue->state != NULL && request.was_made_unseen;
    if (queue->state == NULL)
        queue->state = clg_allocate(NULL, sizeof *queue->state);
    ClgKnownQueue *state = queue->state;
    if (state != NULL && !is_known) {
        free(state->tag);
        *state = (ClgKnownQueue){clg_object_id_new(), context, device, request.flags, NULL};
        queue->references = 1;
    }
    clg_slot_unlock(slot);
    return state;
}

/* For a queue made by a function that is not wrapped, or inherited across a fork. */
static ClgKnownQueue *adopt_queue(const ClgInvocation *call, cl_command_queue queue)
{
    ClgRoute route = clg_route_for_questions(call->route);
    Request request = {.was_made_unseen = true};
    if (queue == NULL || CLG_ASK(route, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE,
                                 sizeof(cl_device_id), &request.device, NULL) != CL_SUCCESS)
        return NULL;
    CLG_ASK(route, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
            &request.context, NULL);
    CLG_ASK(route, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof request.flags,
            &request.flags, NULL);
    return add_queue(call, queue, request);
}

ClgKnownQueue *clg_queue_find_known(cl_command_queue queue)
{
    Queue known = {0};
    clg_table_get(&queues, queue, &known, sizeof known);
    return known.state;
}

ClgKnownQueue *clg_queue_find(const ClgInvocation *call, cl_command_queue queue)
{
    ClgKnownQueue *state = clg_queue_find_known(queue);
    return state != NULL ? state : adopt_queue(call, queue);
}

ClgObjectId clg_queue_release(cl_command_queue queue)
{
    Queue known;
    return clg_references_release(&queues, queue, CLG_THEN_KEEP, &known, sizeof known)
               ? clg_object_id_free(known.state->id)
               : 0;
}

cl_command_queue_properties clg_queue_flags_in(const cl_queue_properties *list)
{
    for (; list != NULL && list[0] != 0; list += 2) {
        if (list[0] == CL_QUEUE_PROPERTIES)
            return list[1];
    }
    return 0;
}

cl_command_queue clg_pass_clCreateCommandQueue(ClgInvocation *call, cl_context context,
                                               cl_device_id device,
                                               cl_command_queue_properties flags, cl_int *error)
{
    cl_command_queue queue = CLG_FORWARD(call, clCreateCommandQueue, context, device, flags, error);
    add_queue(call, queue, (Request){context, device, flags, false});
    return queue;
}

cl_command_queue clg_pass_clCreateCommandQueueWithProperties(ClgInvocation *call,
                                                             cl_context context,
                                                             cl_device_id device,
                                                             const cl_queue_properties *list,
                                                             cl_int *error)
{
    cl_command_queue queue =
        CLG_FORWARD(call, clCreateCommandQueueWithProperties, context, device, list, error);
    add_queue(call, queue, (Request){context, device, clg_queue_flags_in(list), false});
    return queue;
}

cl_int clg_pass_clRetainCommandQueue(ClgInvocation *call, cl_command_queue queue)
{
    clg_references_retain(&queues, queue);
    return CLG_FORWARD(call, clRetainCommandQueue, queue);
}

cl_int clg_pass_clReleaseCommandQueue(ClgInvocation *call, cl_command_queue queue)
{
    clg_queue_release(queue);
    return CLG_FORWARD(call, clReleaseCommandQueue, queue);
}

cl_int clg_pass_clSetCommandQueueProperty(ClgInvocation *call, cl_command_queue queue,
                                          cl_command_queue_properties flags, cl_bool enable,
                                          cl_command_queue_properties *old_flags)
{
    cl_int result = CLG_FORWARD(call, clSetCommandQueueProperty, queue, flags, enable, old_flags);
    ClgKnownQueue *state = result == CL_SUCCESS ? clg_queue_find_known(queue) : NULL;
    if (state != NULL)
        state->flags = enable ? state->flags | flags : state->flags & ~flags;
    return result;
}
