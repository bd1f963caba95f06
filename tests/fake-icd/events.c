#include "tests/fake-icd/fake.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Callback {
    struct Callback *next;
    cl_event event;
    cl_int status;
    void(CL_CALLBACK *function)(cl_event event, cl_int status, void *data);
    void *data;
} Callback;

unsigned fake_live_events;
static Callback *callbacks;

static void release_buffers(void *event)
{
    for (int i = 0; i < FAKE_MAX_ARGS; i++)
        fake_release(((cl_event)event)->work.arguments.buffers[i]);
}

/* Commands count from 1; user events have the id 0. */
cl_event fake_event_new(void *parent, cl_command_type type, bool for_client)
{
    static uint64_t n_commands;
    cl_event event = fake_new(sizeof *event, parent, NULL);
    event->object.dispose = release_buffers;
    event->work.type = type;
    event->id = type == CL_COMMAND_USER ? 0 : ++n_commands;
    event->client_references = for_client;
    fake_live_events += for_client;
    return event;
}

void fake_run_due_callbacks(void)
{
    for (Callback **link = &callbacks; *link != NULL;) {
        Callback *callback = *link;
        cl_int status = fake_status(callback->event);
        if (status > callback->status) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        fake_unlock();
        callback->function(callback->event, status < 0 ? status : callback->status, callback->data);
        fake_lock();
        fake_release(callback->event);
        free(callback);
        link = &callbacks;
    }
}

/* A wait that the client asked for. The caller holds a reference. */
void fake_event_wait(cl_event event)
{
    fake_schedule_wait(event);
    event->waited = true;
    cl_command_queue queue = event->queue;
    if (queue != NULL && !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) &&
        queue->waited_through < event->id)
        queue->waited_through = event->id;
    fake_run_due_callbacks();
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    FAKE_ENTER("clWaitForEvents count=%u", count);
    fake_log_awaited(count, events);
    for (cl_uint i = 0; i < count; i++) {
        if (events[i]->queue != NULL)
            fake_schedule_flush(events[i]->queue);
    }
    cl_int result = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        fake_event_wait(events[i]);
        if (events[i]->error != 0)
            result = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    return result;
}

static bool was_waited_for(cl_event event)
{
    return event->waited || (event->queue != NULL && event->id <= event->queue->waited_through);
}

static cl_int get_event_info(cl_event event, cl_event_info name, FAKE_INFO_PARAMETERS)
{
    fake_lock();
    bool waited = was_waited_for(event);
    fake_unlock();
    FAKE_ENTER("clGetEventInfo event=%" PRIu64 " status=%d waited=%d", event->id,
               name == CL_EVENT_COMMAND_EXECUTION_STATUS, waited);
    FakeObject *owner = event->queue != NULL ? &event->queue->object : &event->object;
    switch (name) {
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        if (event->submit_ns == 0)
            fake_schedule_flush(event->queue);
        return FAKE_ANSWER(cl_int, fake_status(event));
    case CL_EVENT_COMMAND_QUEUE:
        return FAKE_ANSWER(cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return FAKE_ANSWER(cl_context, (cl_context)owner->parent);
    case CL_EVENT_COMMAND_TYPE:
        return FAKE_ANSWER(cl_command_type, event->work.type);
    case CL_EVENT_REFERENCE_COUNT:
        return FAKE_ANSWER(cl_uint, event->client_references);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, FAKE_INFO_PARAMETERS)
{
    fake_lock();
    bool pending = fake_status(event) > CL_COMPLETE;
    fake_unlock();
    FAKE_ENTER("clGetEventProfilingInfo event=%" PRIu64 " pending=%d", event->id, pending);
    if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_COMPLETE)
        return CL_INVALID_VALUE;
    if (event->queue == NULL || !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (fake_status(event) == CL_RUNNING && strcmp(fake_settings.pending_query, "waits") == 0)
        fake_sleep_until(event->end_ns);
    if (pending && strcmp(fake_settings.pending_query, "complains") == 0)
        fputs("[fake] ERROR: profiling information is not available\n", stderr);
    cl_int status = fake_status(event);
    if (status == CL_COMPLETE || (status < 0 && fake_settings.failed_has_end))
        return FAKE_ANSWER(cl_ulong, fake_timestamp(event, name));
    if (status > CL_COMPLETE && fake_settings.pending_end >= 0)
        return FAKE_ANSWER(cl_ulong, (cl_ulong)fake_settings.pending_end);
    return CL_PROFILING_INFO_NOT_AVAILABLE;
}

static cl_int retain_event(cl_event event)
{
    FAKE_ENTER("clRetainEvent event=%" PRIu64, event->id);
    event->client_references++;
    return fake_retain(event);
}

static cl_int release_event(cl_event event)
{
    FAKE_ENTER("clReleaseEvent event=%" PRIu64, event->id);
    fake_live_events -= --event->client_references == 0;
    return fake_release(event);
}

static cl_event create_user_event(cl_context context, cl_int *status)
{
    FAKE_ENTER("clCreateUserEvent");
    cl_event event = fake_event_new(context, CL_COMMAND_USER, true);
    event->submit_ns = fake_now();
    if (status != NULL)
        *status = CL_SUCCESS;
    return event;
}

static cl_int set_user_event_status(cl_event event, cl_int status)
{
    FAKE_ENTER("clSetUserEventStatus");
    if (event->queue != NULL || event->end_ns != 0)
        return event->queue != NULL ? CL_INVALID_EVENT : CL_INVALID_OPERATION;
    event->error = status;
    event->end_ns = fake_now();
    fake_schedule_advance();
    fake_run_due_callbacks();
    return CL_SUCCESS;
}

static cl_int set_event_callback(cl_event event, cl_int status,
                                 void(CL_CALLBACK *function)(cl_event, cl_int, void *), void *data)
{
    FAKE_ENTER("clSetEventCallback event=%" PRIu64, event->id);
    Callback *callback = malloc(sizeof *callback);
    if (callback == NULL)
        return CL_OUT_OF_HOST_MEMORY;
    *callback = (Callback){callbacks, event, status, function, data};
    callbacks = callback;
    fake_retain(event);
    fake_run_due_callbacks();
    return CL_SUCCESS;
}

void fake_install_events(void)
{
    fake_dispatch.clWaitForEvents = wait_for_events;
    fake_dispatch.clGetEventInfo = get_event_info;
    fake_dispatch.clGetEventProfilingInfo = get_profiling_info;
    fake_dispatch.clRetainEvent = retain_event;
    fake_dispatch.clReleaseEvent = release_event;
    fake_dispatch.clCreateUserEvent = create_user_event;
    fake_dispatch.clSetUserEventStatus = set_user_event_status;
    fake_dispatch.clSetEventCallback = set_event_callback;
}
