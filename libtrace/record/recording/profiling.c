#include "libtrace/record/recording/profiling.h"

#include "libtrace/record/recording/calls.h"
#include "libtrace/record/recording/definitions.h"
#include "libtrace/record/recording/harvest.h"
#include "libtrace/record/recording/lasting-records.h"
#include "libtrace/record/recording/runtime-threads.h"

#include <stdlib.h>

enum { MAX_PROPERTIES = 64 };

static const ClgQueueTiming untimed;

CLG_PER_PROCESS static atomic_bool any_hides_profiling;

/* What the program asked for. */
typedef struct {
    const cl_queue_properties *list;
    size_t list_length; /* with the closing 0 */
    bool profiling_added;
    ClgSpoolId given_by;
} Request;

static ClgQueueRecord record_of(const ClgKnownQueue *queue, const ClgQueueTiming *timing)
{
    return (ClgQueueRecord){
        .device = clg_define_device(CLG_RECORD_DEVICE, queue->device),
        .context = queue->context,
        .out_of_order = clg_queue_is_out_of_order(queue),
        .profiled_by_program = queue->flags & CL_QUEUE_PROFILING_ENABLE && !timing->hides_profiling,
    };
}

static bool times_commands(void)
{
    return clg_is_recording() && !clg_session.host_only;
}

static const ClgQueueTiming *add_timing(const ClgInvocation *call, ClgKnownQueue *queue,
                                        Request request)
{
    bool is_dropped = request.list_length == 1 && queue->device->traits->drops_empty_properties;
    size_t list_size =
        request.profiling_added && !is_dropped ? request.list_length * sizeof *request.list : 0;
    ClgQueueTiming *timing = clg_allocate(NULL, sizeof *timing + list_size);
    if (timing == NULL)
        return &untimed;
    timing->hides_profiling = timing->was_changed = request.profiling_added;
    timing->gives_times_anyway = queue->device->traits->times_need_no_profiling;
    timing->list_size = list_size;
    if (list_size > 0)
        memcpy(timing->list, request.list, list_size);
    if (request.profiling_added)
        any_hides_profiling = true;
    if (times_commands() && queue->flags & CL_QUEUE_PROFILING_ENABLE)
        timing->backlog = clg_backlog_new(clg_route_for_questions(call->route),
                                          clg_queue_is_out_of_order(queue), queue->device->traits);
    /* Threads may come upon a queue that was made unseen at the same time. */
    void *first = NULL;
    if (!atomic_compare_exchange_strong(&queue->tag, &first, timing)) {
        clg_harvest_close(timing->backlog);
        free(timing);
        return first;
    }
    ClgQueueRecord record = record_of(queue, timing);
    clg_define_object(CLG_RECORD_QUEUE, queue->id, &record, sizeof record, request.given_by);
    return timing;
}

const ClgQueueTiming *clg_queue_timing_adopt(const ClgInvocation *call, ClgKnownQueue *queue)
{
    return queue != NULL && clg_is_recording() ? add_timing(call, queue, (Request){0}) : &untimed;
}

static ClgQueueTiming *find_timing(cl_command_queue handle)
{
    const ClgKnownQueue *queue = clg_queue_find_known(handle);
    return queue != NULL ? queue->tag : NULL;
}

bool clg_queue_hides_times(cl_command_queue queue)
{
    const ClgQueueTiming *timing = find_timing(queue);
    return timing != NULL && clg_timing_hides_times(timing);
}

static bool hides_profiling(cl_command_queue queue)
{
    const ClgQueueTiming *timing = find_timing(queue);
    return timing != NULL && timing->hides_profiling;
}

bool clg_any_queue_hides_profiling(void)
{
    return any_hides_profiling;
}

/* The host enqueues nothing to an on-device queue. */
static bool needs_profiling(cl_command_queue_properties flags)
{
    return times_commands() && !(flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

static void end_creation(ClgInvocation *call, cl_command_queue handle, Request request,
                         cl_int result, cl_int *error)
{
    ClgKnownQueue *queue = clg_queue_find_known(handle);
    if (queue != NULL && (request.profiling_added || clg_state == CLG_RUNNING)) {
        request.given_by = clg_call_gives(call);
        add_timing(call, queue, request);
    }
    clg_call_end_creation(call, queue != NULL ? queue->id : 0, result, error);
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
        queue = clg_pass_clCreateCommandQueue(call, context, device,
                                              flags | CL_QUEUE_PROFILING_ENABLE, &result);
    Request request = {.profiling_added = queue != NULL};
    if (queue == NULL)
        queue = clg_pass_clCreateCommandQueue(call, context, device, flags, &result);
    end_creation(call, queue, request, result, error);
    return queue;
}

/* Measures the program's list, and writes it to `extended` with profiling turned on. False if it is
 * too long. */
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
    Request request = {.list = list};
    cl_queue_properties extended[MAX_PROPERTIES];
    clg_call_begin(call, 0, false);
    if (extend_list(&request, extended) && needs_profiling(clg_queue_flags_in(list)))
        queue =
            clg_pass_clCreateCommandQueueWithProperties(call, context, device, extended, &result);
    request.profiling_added = queue != NULL;
    if (queue == NULL)
        queue = clg_pass_clCreateCommandQueueWithProperties(call, context, device, list, &result);
    end_creation(call, queue, request, result, error);
    return queue;
}

/* Every release is recorded, since it flushes the queue. */
cl_int clg_on_clReleaseCommandQueue(ClgInvocation *call, cl_command_queue queue)
{
    const ClgKnownQueue *state = clg_queue_find_known(queue);
    ClgQueueTiming *timing = state != NULL ? state->tag : NULL;
    ClgObjectId id = state != NULL ? state->id : 0;
    bool is_last = clg_queue_release(queue) != 0;
    ClgBacklog *backlog =
        is_last && timing != NULL ? atomic_exchange(&timing->backlog, NULL) : NULL;
    clg_harvest_finished(backlog);
    clg_call_begin(call, id, false);
    cl_int result = CLG_FORWARD(call, clReleaseCommandQueue, queue);
    clg_harvest_close(backlog);
    if (is_last)
        clg_object_end(id);
    return clg_call_end(call, result);
}

cl_int clg_on_clGetCommandQueueInfo(ClgInvocation *call, cl_command_queue queue,
                                    cl_command_queue_info name, size_t capacity, void *value,
                                    size_t *size)
{
    const ClgQueueTiming *timing = name == CL_QUEUE_PROPERTIES_ARRAY ? find_timing(queue) : NULL;
    if (timing != NULL && timing->was_changed) {
        size_t their_size = 0;
        cl_int result = clg_pass_clGetCommandQueueInfo(call, queue, name, 0, NULL, &their_size);
        if (result != CL_SUCCESS)
            return result;
        if (their_size > 0)
            return clg_answer(timing->list, timing->list_size, capacity, value, size);
    }
    cl_int result = clg_pass_clGetCommandQueueInfo(call, queue, name, capacity, value, size);
    if (name == CL_QUEUE_PROPERTIES && result == CL_SUCCESS && value != NULL &&
        hides_profiling(queue)) {
        cl_command_queue_properties flags;
        memcpy(&flags, value, sizeof flags);
        flags &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
        memcpy(value, &flags, sizeof flags);
    }
    return result;
}

static void note_change(ClgKnownQueue *queue, bool program_profiles)
{
    ClgQueueTiming *timing = queue->tag;
    if (timing == NULL)
        return;
    ClgBacklog *backlog = timing->backlog;
    if (backlog != NULL) {
        timing->hides_profiling = !program_profiles;
        any_hides_profiling = any_hides_profiling || !program_profiles;
        clg_backlog_set_order(backlog, clg_queue_is_out_of_order(queue));
    }
    ClgQueueRecord record = record_of(queue, timing);
    clg_define(CLG_RECORD_QUEUE, queue->id, &record, sizeof record);
}

cl_int clg_on_clSetCommandQueueProperty(ClgInvocation *call, cl_command_queue queue,
                                        cl_command_queue_properties flags, cl_bool enable,
                                        cl_command_queue_properties *old_flags)
{
    const cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
    ClgKnownQueue *state = clg_queue_find(call, queue);
    const ClgQueueTiming *timing = clg_queue_timing(call, state);
    cl_command_queue_properties passed =
        timing->backlog != NULL && !enable ? flags & ~profiling : flags;
    cl_command_queue_properties old = 0;
    clg_call_begin(call, 0, false);
    cl_int result = clg_pass_clSetCommandQueueProperty(call, queue, passed, enable, &old);
    if (result != CL_SUCCESS)
        return clg_call_end(call, result);
    old &= timing->hides_profiling ? ~profiling : old;
    if (state != NULL)
        note_change(state, (enable ? old | flags : old & ~flags) & profiling);
    if (old_flags != NULL)
        *old_flags = old;
    return clg_call_end(call, result);
}
