/* The calls by which the program learns that commands have ended. */
#include "libtrace/trial/checks/arrivals.h"
#include "libtrace/trial/checks/other-threads.h"
#include "libtrace/trial/checks/watch.h"
#include "libtrace/trial/remedies/remedies.h"

#include <stdlib.h>

cl_int clg_apply_clFinish(ClgInvocation *call, cl_command_queue queue)
{
    if (clg_remove_finish(call, queue))
        return CL_SUCCESS;
    clg_finish_own_queues(call, queue);
    cl_int result = clg_pass_clFinish(call, queue);
    if (clg_plan->purpose == CLG_PURPOSE_WATCH)
        clg_watch_finished(call, queue);
    clg_note_kept_wait(call);
    clg_arrivals_collect(call);
    return result;
}

static void note_ended(ClgInvocation *call, cl_uint count, const cl_event *list)
{
    if (clg_plan->purpose == CLG_PURPOSE_WATCH)
        clg_watch_waited(call, count, list);
    clg_finish_own_queues(call, NULL);
    clg_note_kept_wait(call);
    clg_arrivals_collect(call);
}

cl_int clg_apply_clWaitForEvents(ClgInvocation *call, cl_uint count, const cl_event *list)
{
    if (list != NULL && clg_remove_event_wait(call, count, list))
        return CL_SUCCESS;
    cl_int result = clg_pass_clWaitForEvents(call, count, list);
    note_ended(call, result == CL_SUCCESS ? count : 0, list);
    return result;
}

cl_int clg_apply_clGetEventInfo(ClgInvocation *call, cl_event event, cl_event_info name,
                                size_t capacity, void *value, size_t *size)
{
    if (name != CL_EVENT_COMMAND_EXECUTION_STATUS || value == NULL)
        return clg_pass_clGetEventInfo(call, event, name, capacity, value, size);
    if (clg_poll_stands_for_wait(call)) {
        if (clg_remove_event_wait(call, 1, &event))
            return clg_answer(&(cl_int){CL_COMPLETE}, sizeof(cl_int), capacity, value, size);
        CLG_DRIVER(call, clWaitForEvents, 1, &event);
    }
    cl_int result = clg_pass_clGetEventInfo(call, event, name, capacity, value, size);
    if (result == CL_SUCCESS && *(cl_int *)value > CL_COMPLETE)
        clg_sleep_in_poll(call);
    else if (result == CL_SUCCESS)
        note_ended(call, 1, &event);
    return result;
}

cl_int clg_apply_clGetEventProfilingInfo(ClgInvocation *call, cl_event event,
                                         cl_profiling_info name, size_t capacity, void *value,
                                         size_t *size)
{
    cl_ulong made_up = 0;
    if (clg_make_up_timing(call, event, name, &made_up))
        return clg_answer(&made_up, sizeof made_up, capacity, value, size);
    cl_int result = clg_pass_clGetEventProfilingInfo(call, event, name, capacity, value, size);
    if (result == CL_SUCCESS && value != NULL)
        *(cl_ulong *)value *= clg_plan->slowdown;
    clg_arrivals_collect(call);
    return result;
}

typedef struct {
    ClgEventNotify notify;
    void *data;
    ClgRoute route;
} Callback;

static void CL_CALLBACK collect_and_notify(cl_event event, cl_int status, void *data)
{
    Callback callback = *(Callback *)data;
    free(data);
    ClgInvocation call;
    clg_call_init(&call, callback.route, CLG_FN_clSetEventCallback, NULL);
    clg_arrivals_collect(&call);
    clg_threads_note_other_code();
    callback.notify(event, status, callback.data);
}

cl_int clg_apply_clSetEventCallback(ClgInvocation *call, cl_event event, cl_int status,
                                    ClgEventNotify notify, void *data)
{
    Callback *callback = notify != NULL && clg_plan->purpose != CLG_PURPOSE_TIME
                             ? clg_allocate(NULL, sizeof *callback)
                             : NULL;
    if (callback == NULL)
        return clg_pass_clSetEventCallback(call, event, status, notify, data);
    *callback = (Callback){notify, data, call->route};
    return clg_pass_clSetEventCallback(call, event, status, collect_and_notify, callback);
}
