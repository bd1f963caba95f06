/* Command queues: profiling is turned on for each, and hidden where the program did not ask. */
#include "libtrace/record/definitions.h"
#include "libtrace/record/objects.h"
#include "libtrace/record/runtime-threads.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PROPERTIES = 64 };

/* Kept after the last release, until the handle is reused: its events may live on. */
typedef struct {
    ClgOwnership ownership;
    ClgQueueView view;
    ClgSpoolId context;
    uint16_t own_list_size;
    bool list_was_extended;
    cl_queue_properties *own_list; /* the program's, where we added profiling */
} Queue;

_Static_assert(sizeof(Queue) <= CLG_TABLE_VALUE_SIZE, "a table holds it");

CLG_PER_PROCESS static ClgTable queues;
CLG_PER_PROCESS static atomic_bool any_hides_profiling;

typedef struct {
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties flags; /* the program's */
    const cl_queue_properties *list;
    size_t list_length; /* with the closing 0 */
    bool profiling_added;
} Request;

static ClgSpoolId record_queue(const Queue *queue, cl_command_queue_properties program_flags)
{
    ClgQueueRecord record = {
        .device = queue->view.device->id,
        .context = queue->context,
        .out_of_order = (program_flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0,
        .profiled_by_program = (program_flags & CL_QUEUE_PROFILING_ENABLE) != 0,
    };
    return queue->view.id == 0
               ? clg_define_object(CLG_RECORD_QUEUE, &record, sizeof record)
               : clg_define(CLG_RECORD_QUEUE, queue->view.id, &record, sizeof record);
}

static ClgQueueView add_queue(ClgRoute route, ClgInvocation *maker, cl_command_queue handle,
                              const Request *request)
{
    if (handle == NULL)
        return (ClgQueueView){0};
    route = clg_route_for_questions(route);
    Queue queue = {clg_ownership_new(maker), .view.hides_profiling = request->profiling_added};
    queue.view.out_of_order = request->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue.view.device = clg_session_recording() ? clg_device_find(route, request->device) : NULL;
    if (queue.view.device != NULL) {
        queue.context = clg_context_id(request->context);
        queue.view.id = record_queue(&queue, request->flags);
        if (clg_session_timing() &&
            (request->flags & CL_QUEUE_PROFILING_ENABLE || request->profiling_added))
            queue.view.backlog =
                clg_backlog_new(route, queue.view.out_of_order, queue.view.device->traits);
    }
    if (request->profiling_added) {
        any_hides_profiling = queue.list_was_extended = true;
        size_t size = request->list_length * sizeof *request->list;
        queue.own_list = size > 0 ? clg_session_allocate(NULL, size) : NULL;
        if (queue.own_list != NULL) {
            memcpy(queue.own_list, request->list, size);
            queue.own_list_size = (uint16_t)size;
        }
    }
    ClgSlot slot = clg_table_add(&queues, handle);
    if (slot.value != NULL) {
        free(((Queue *)slot.value)->own_list);
        *(Queue *)slot.value = queue;
    } else {
        free(queue.own_list);
    }
    clg_slot_unlock(slot);
    return queue.view;
}

/* For a queue made by a function that is not wrapped, or inherited across a fork. */
static ClgQueueView adopt_queue(const ClgInvocation *call, cl_command_queue queue)
{
    ClgRoute route = clg_route_for_questions(call->route);
    Request request = {0};
    if (queue == NULL || !clg_session_recording() ||
        CLG_ASK(route, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                &request.device, NULL) != CL_SUCCESS)
        return (ClgQueueView){0};
    CLG_ASK(route, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
            &request.context, NULL);
    CLG_ASK(route, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof request.flags,
            &request.flags, NULL);
    return add_queue(route, NULL, queue, &request);
}

ClgQueueView clg_queue_find(const ClgInvocation *call, cl_command_queue queue)
{
    Queue known;
    return clg_table_get(&queues, queue, &known, sizeof known) ? known.view
                                                               : adopt_queue(call, queue);
}

bool clg_queue_hides_profiling(cl_command_queue queue)
{
    Queue known;
    return clg_table_get(&queues, queue, &known, sizeof known) && known.view.hides_profiling;
}

bool clg_any_queue_hides_profiling(void)
{
    return any_hides_profiling;
}

/* The host enqueues nothing to an on-device queue. */
static bool needs_profiling(cl_command_queue_properties flags)
{
    return clg_session_timing() && !(flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

cl_command_queue clg_on_clCreateCommandQueue(ClgInvocation *call, cl_context context,
                                             cl_device_id device, cl_command_queue_properties flags,
                                             cl_int *error)
{
    CLG_NOTE_RUNTIME_THREADS(call);
    cl_int result = CL_INVALID_OPERATION;
    cl_command_queue queue = NULL;
    clg_call_begin(call, 0, false);
    if (needs_profiling(flags))
        queue = CLG_FORWARD(call, clCreateCommandQueue, context, device,
                            flags | CL_QUEUE_PROFILING_ENABLE, &result);
    Request request = {context, device, flags, .profiling_added = queue != NULL};
    if (queue == NULL)
        queue = CLG_FORWARD(call, clCreateCommandQueue, context, device, flags, &result);
    clg_call_end_creation(call, add_queue(call->route, call, queue, &request).id, result, error);
    return queue;
}

/* Reads the program's list into `request`, and writes it to `extended` with profiling turned on.
 * False if it is too long. */
static bool extend_list(Request *request, cl_queue_properties extended[MAX_PROPERTIES])
{
    const cl_queue_properties *list = request->list;
    bool has_flags = false;
    size_t at = 0;
    for (; list != NULL && list[at] != 0; at += 2) {
        if (at + 5 > MAX_PROPERTIES)
            return false;
        extended[at] = list[at];
        extended[at + 1] = list[at + 1];
        if (list[at] == CL_QUEUE_PROPERTIES) {
            has_flags = true;
            request->flags = list[at + 1];
            extended[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
        }
    }
    request->list_length = list != NULL ? at + 1 : 0;
    if (!has_flags) {
        extended[at++] = CL_QUEUE_PROPERTIES;
        extended[at++] = CL_QUEUE_PROFILING_ENABLE;
    }
    extended[at] = 0;
    return true;
}

cl_command_queue clg_on_clCreateCommandQueueWithProperties(ClgInvocation *call, cl_context context,
                                                           cl_device_id device,
                                                           const cl_queue_properties *list,
                                                           cl_int *error)
{
    CLG_NOTE_RUNTIME_THREADS(call);
    cl_int result = CL_INVALID_OPERATION;
    cl_command_queue queue = NULL;
    Request request = {context, device, .list = list};
    cl_queue_properties extended[MAX_PROPERTIES];
    clg_call_begin(call, 0, false);
    if (extend_list(&request, extended) && needs_profiling(request.flags))
        queue = CLG_FORWARD(call, clCreateCommandQueueWithProperties, context, device, extended,
                            &result);
    request.profiling_added = queue != NULL;
    if (queue == NULL)
        queue =
            CLG_FORWARD(call, clCreateCommandQueueWithProperties, context, device, list, &result);
    clg_call_end_creation(call, add_queue(call->route, call, queue, &request).id, result, error);
    return queue;
}

cl_command_queue clg_on_clCreateCommandQueueWithPropertiesKHR(ClgInvocation *call,
                                                              cl_context context,
                                                              cl_device_id device,
                                                              const cl_queue_properties *list,
                                                              cl_int *error)
{
    return clg_on_clCreateCommandQueueWithProperties(call, context, device, list, error);
}

cl_int clg_on_clRetainCommandQueue(ClgInvocation *call, cl_command_queue queue)
{
    clg_ownership_retain(&queues, queue);
    return CLG_FORWARD(call, clRetainCommandQueue, queue);
}

cl_int clg_on_clReleaseCommandQueue(ClgInvocation *call, cl_command_queue queue)
{
    ClgQueueView view = {0};
    bool last = clg_ownership_release(&queues, queue, CLG_THEN_KEEP, NULL, 0);
    ClgSlot slot = clg_table_find(&queues, queue);
    Queue *known = slot.value;
    if (known != NULL) {
        view = known->view;
        if (last)
            known->view.backlog = NULL;
    }
    clg_slot_unlock(slot);
    if (last)
        clg_harvest_finished(view.backlog);
    clg_call_begin(call, view.id, false);
    cl_int result = CLG_FORWARD(call, clReleaseCommandQueue, queue);
    if (last) {
        clg_harvest_close(view.backlog);
        clg_object_end(view.id);
    }
    clg_call_end(call, result);
    return result;
}

cl_int clg_on_clGetCommandQueueInfo(ClgInvocation *call, cl_command_queue queue,
                                    cl_command_queue_info name, size_t capacity, void *value,
                                    size_t *size)
{
    Queue known = {0};
    if (name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY)
        clg_table_get(&queues, queue, &known, sizeof known);
    if (known.list_was_extended && name == CL_QUEUE_PROPERTIES_ARRAY) {
        size_t their_size = 0;
        cl_int result = CLG_FORWARD(call, clGetCommandQueueInfo, queue, name, 0, NULL, &their_size);
        if (result != CL_SUCCESS)
            return result;
        if (their_size > 0)
            return clg_answer(known.own_list, known.own_list_size, capacity, value, size);
    }
    cl_int result = CLG_FORWARD(call, clGetCommandQueueInfo, queue, name, capacity, value, size);
    if (known.view.hides_profiling && name == CL_QUEUE_PROPERTIES && result == CL_SUCCESS &&
        value != NULL) {
        cl_command_queue_properties flags;
        memcpy(&flags, value, sizeof flags);
        flags &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
        memcpy(value, &flags, sizeof flags);
    }
    return result;
}

/* `flags` are all that the program now has. */
static void change_queue(cl_command_queue handle, cl_command_queue_properties flags)
{
    ClgSlot slot = clg_table_find(&queues, handle);
    if (slot.value == NULL)
        return;
    Queue *known = slot.value;
    if (known->view.backlog != NULL || known->view.hides_profiling)
        known->view.hides_profiling = !(flags & CL_QUEUE_PROFILING_ENABLE);
    known->view.out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    Queue changed = *known;
    clg_slot_unlock(slot);
    if (changed.view.hides_profiling)
        any_hides_profiling = true;
    if (changed.view.device != NULL)
        record_queue(&changed, flags);
    if (changed.view.backlog != NULL)
        clg_backlog_set_order(changed.view.backlog, changed.view.out_of_order);
}

cl_int clg_on_clSetCommandQueueProperty(ClgInvocation *call, cl_command_queue queue,
                                        cl_command_queue_properties flags, cl_bool enable,
                                        cl_command_queue_properties *old_flags)
{
    const cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
    ClgQueueView view = clg_queue_find(call, queue);
    cl_command_queue_properties passed =
        view.backlog != NULL && !enable ? flags & ~profiling : flags;
    cl_command_queue_properties old = 0;
    clg_call_begin(call, 0, false);
    cl_int result = CLG_FORWARD(call, clSetCommandQueueProperty, queue, passed, enable, &old);
    if (result == CL_SUCCESS) {
        old &= view.hides_profiling ? ~profiling : old;
        change_queue(queue, enable ? old | flags : old & ~flags);
        if (old_flags != NULL)
            *old_flags = old;
    }
    clg_call_end(call, result);
    return result;
}

cl_int clg_on_clFlush(ClgInvocation *call, cl_command_queue queue)
{
    clg_call_begin(call, clg_queue_find(call, queue).id, false);
    cl_int result = CLG_FORWARD(call, clFlush, queue);
    clg_call_end(call, result);
    return result;
}

cl_int clg_on_clFinish(ClgInvocation *call, cl_command_queue queue)
{
    ClgQueueView view = clg_queue_find(call, queue);
    clg_call_begin(call, view.id, true);
    clg_harvest_before_wait(view.backlog);
    cl_int result = CLG_FORWARD(call, clFinish, queue);
    clg_harvest_after_finish(view.backlog, call->id, result);
    clg_call_end(call, result);
    return result;
}
