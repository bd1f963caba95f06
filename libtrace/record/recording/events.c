#include "libtrace/record/recording/events.h"

#include "libtrace/record/recording/calls.h"
#include "libtrace/record/recording/definitions.h"
#include "libtrace/record/recording/harvest.h"
#include "libtrace/record/recording/profiling.h"

#include <string.h>

enum { LINKS_PER_RECORD = 254 };

/* A user event matters from when a command names it until it is set or released. */
typedef enum {
    NO_GATE,
    GATE_UNUSED,
    GATE_CLOSED,
} Gate;

typedef struct {
    ClgReferences references;
    ClgSpoolId given_by;
    ClgTicket ticket;
    ClgSpoolId last_poll;
    bool hides_times;
    bool seen_done;
    uint8_t gate; /* Gate */
} Event;

_Static_assert(sizeof(Event) <= CLG_TABLE_VALUE_SIZE, "a table holds it");

CLG_PER_PROCESS static ClgTable events;
CLG_PER_PROCESS static atomic_bool any_user_event_failed;
CLG_PER_PROCESS static _Atomic uint32_t n_unused_gates;

void clg_event_add(ClgInvocation *call, cl_event event, ClgTicket ticket, bool hides_times)
{
    if (event == NULL)
        return;
    Event added = {1, clg_call_gives(call), ticket, .hides_times = hides_times};
    clg_table_set(&events, event, &added, sizeof added);
}

bool clg_events_may_fail_command(void)
{
    return any_user_event_failed || clg_flights_are_gated();
}

bool clg_events_have_unused_gates(void)
{
    return n_unused_gates > 0;
}

static void count_gate(Gate gate, int change)
{
    if (gate == GATE_UNUSED)
        n_unused_gates += (uint32_t)change;
    else if (gate == GATE_CLOSED)
        clg_flights_count_gates(change);
}

/* Only an unused gate can be closed. */
static void set_gate(cl_event handle, Gate gate)
{
    ClgSlot slot = clg_table_find(&events, handle);
    Event *event = slot.value;
    if (event != NULL && (gate != GATE_CLOSED || event->gate == GATE_UNUSED)) {
        count_gate(gate, 1);
        count_gate(event->gate, -1);
        event->gate = (uint8_t)gate;
    }
    clg_slot_unlock(slot);
}

static ClgTicket ticket_of(cl_event event)
{
    Event known = {0};
    clg_table_get(&events, event, &known, sizeof known);
    return known.ticket;
}

void clg_events_link(const ClgInvocation *call, cl_uint count, const cl_event *list,
                     ClgWaitList *waits)
{
    for (cl_uint i = 0; waits != NULL && list != NULL && i < count && n_unused_gates > 0; i++)
        set_gate(list[i], GATE_CLOSED);
    if (!clg_call_is_recorded(call) || list == NULL)
        return;
    for (cl_uint done = 0; done < count;) {
        cl_uint length = count - done < LINKS_PER_RECORD ? count - done : LINKS_PER_RECORD;
        ClgLinksRecord *record = clg_writer_reserve(clg_call_state(call)->writer,
                                                    sizeof *record + length * sizeof(ClgSpoolId));
        if (record == NULL)
            return;
        for (cl_uint i = 0; i < length; i++) {
            ClgTicket ticket = ticket_of(list[done++]);
            record->sources[i] = ticket.call != 0 ? ticket.call : CLG_UNKNOWN_CALL;
            if (waits != NULL)
                clg_wait_list_add(waits, ticket);
        }
        clg_record_commit(record, CLG_RECORD_LINKS, call->id);
    }
}

cl_int clg_on_clWaitForEvents(ClgInvocation *call, cl_uint count, const cl_event *list)
{
    clg_call_begin(call, 0, true);
    clg_events_link(call, count, list, NULL);
    if (count > 0 && list != NULL)
        clg_harvest_before_wait(ticket_of(list[count - 1]).backlog);
    cl_int result = CLG_FORWARD(call, clWaitForEvents, count, list);
    bool waited = result == CL_SUCCESS || result == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    for (cl_uint i = 0; waited && list != NULL && i < count; i++)
        clg_harvest_after_wait(ticket_of(list[i]), result);
    return clg_call_end(call, result);
}

/* Returns the span that the poll belongs to, which is new if the call has an id. */
static ClgSpoolId join_poll_span(ClgInvocation *call, ClgWriter *writer)
{
    if (clg_poll_span_join(&writer->polls))
        return writer->polls.record->head.id;
    clg_call_begin(call, 1, false);
    return call->id;
}

/* Links the span to the event, unless the event or the thread's cache remembers doing so. Another
 * thread's poll overwrites the first and another event the second, so a link may be repeated. */
static void link_poll(ClgWriter *writer, ClgSpoolId span, const Event *event)
{
    __typeof__(writer->polls.linked[0]) *linked =
        &writer->polls.linked[event->ticket.call % CLG_POLL_CACHE_SIZE];
    if (event->last_poll == span || (linked->span == span && linked->source == event->ticket.call))
        return;
    linked->span = span;
    linked->source = event->ticket.call;
    ClgLinksRecord *record = clg_writer_reserve(writer, sizeof *record + sizeof(ClgSpoolId));
    if (record != NULL) {
        record->sources[0] = event->ticket.call;
        clg_record_commit(record, CLG_RECORD_LINKS, span);
    }
}

/* Returns whether this poll is the first to find the event done. */
static bool note_poll(ClgWriter *writer, ClgSpoolId span, cl_event handle, cl_int status,
                      int64_t returned_ns)
{
    ClgSlot slot = clg_table_find(&events, handle);
    if (slot.value == NULL)
        return false;
    Event *event = slot.value;
    Event before = *event;
    event->last_poll = span;
    event->seen_done |= status <= CL_COMPLETE;
    clg_slot_unlock(slot);

    link_poll(writer, span, &before);
    if (status > CL_COMPLETE || before.seen_done)
        return false;
    ClgOutcomeRecord outcome = {.seen_ns = returned_ns, .status = status};
    clg_write_record(CLG_RECORD_OUTCOME, before.ticket.call, &outcome, sizeof outcome);
    clg_harvest_after_wait(before.ticket,
                           status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
    return true;
}

static cl_int poll_status(ClgInvocation *call, cl_event event, size_t capacity, void *value,
                          size_t *size)
{
    bool is_paused = clg_is_recording() && clg_call_state(call)->is_paused;
    if (is_paused)
        clg_harvest_some();
    ClgWriter *writer = is_paused ? NULL : clg_writer_get();
    ClgSpoolId span = writer != NULL ? join_poll_span(call, writer) : 0;
    /* A loop that waits lasts as long however quick its polls are. */
    if (span != 0 && call->id == 0 && writer->polls.is_waiting)
        clg_stopwatch_drop(&call->own_time);
    cl_int result = CLG_FORWARD(call, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                capacity, value, size);
    if (span == 0 || writer != clg_thread_writer)
        return result;
    int64_t returned_ns = call->id != 0 ? call->returned_ns : clg_now_ns();
    cl_int status = CL_QUEUED;
    if (result == CL_SUCCESS)
        memcpy(&status, value, sizeof status);
    ClgPollSpan *polls = &writer->polls;
    polls->is_waiting = status > CL_COMPLETE || (call->id == 0 && polls->is_waiting);
    if (call->id == 0)
        clg_poll_span_extend(polls, returned_ns);
    /* What follows the news that an event is done is likely the program's work. */
    if (note_poll(writer, span, event, status, returned_ns))
        polls->is_waiting = false;
    if (call->id != 0 && result == CL_SUCCESS && writer->retired == NULL)
        clg_poll_span_begin(polls, clg_call_state(call)->record, returned_ns);
    return clg_call_end(call, result);
}

cl_int clg_on_clGetEventInfo(ClgInvocation *call, cl_event event, cl_event_info name,
                             size_t capacity, void *value, size_t *size)
{
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && value != NULL)
        return poll_status(call, event, capacity, value, size);
    cl_int result = CLG_FORWARD(call, clGetEventInfo, event, name, capacity, value, size);
    if (name == CL_EVENT_REFERENCE_COUNT && result == CL_SUCCESS && value != NULL &&
        clg_backlog_holds(ticket_of(event)))
        --*(cl_uint *)value;
    return result;
}

static bool hides_times(const ClgInvocation *call, cl_event handle)
{
    if (handle == NULL || !clg_any_queue_hides_profiling())
        return false;
    Event event;
    if (clg_table_get(&events, handle, &event, sizeof event))
        return event.hides_times;
    /* A callback gets an event that the program may have released. */
    cl_command_queue queue = NULL;
    CLG_ASK(clg_route_for_questions(call->route), clGetEventInfo, handle, CL_EVENT_COMMAND_QUEUE,
            sizeof(cl_command_queue), &queue, NULL);
    return clg_queue_hides_times(queue);
}

cl_int clg_on_clGetEventProfilingInfo(ClgInvocation *call, cl_event event, cl_profiling_info name,
                                      size_t capacity, void *value, size_t *size)
{
    if (hides_times(call, event))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return CLG_FORWARD(call, clGetEventProfilingInfo, event, name, capacity, value, size);
}

cl_event clg_on_clCreateUserEvent(ClgInvocation *call, cl_context context, cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    cl_event event = CLG_FORWARD(call, clCreateUserEvent, context, &result);
    clg_event_add(call, event, (ClgTicket){.call = call->id}, false);
    set_gate(event, GATE_UNUSED);
    clg_call_end_creation(call, 0, result, error);
    return event;
}

cl_int clg_on_clSetUserEventStatus(ClgInvocation *call, cl_event event, cl_int status)
{
    clg_call_begin(call, 0U - (uint32_t)status, false);
    clg_events_link(call, 1, &event, NULL);
    /* Afterwards a callback may have released the event, and another may have its handle. */
    if (status < 0)
        any_user_event_failed = true;
    if (status <= CL_COMPLETE)
        set_gate(event, NO_GATE);
    return clg_call_end(call, CLG_FORWARD(call, clSetUserEventStatus, event, status));
}

cl_int clg_on_clSetEventCallback(ClgInvocation *call, cl_event event, cl_int status,
                                 ClgEventNotify notify, void *data)
{
    clg_flights_doubt();
    return CLG_FORWARD(call, clSetEventCallback, event, status, notify, data);
}

cl_int clg_on_clRetainEvent(ClgInvocation *call, cl_event event)
{
    clg_references_retain(&events, event);
    return CLG_FORWARD(call, clRetainEvent, event);
}

cl_int clg_on_clReleaseEvent(ClgInvocation *call, cl_event event)
{
    Event known;
    if (clg_references_release(&events, event, CLG_THEN_FORGET, &known, sizeof known)) {
        clg_note_released(known.given_by);
        count_gate(known.gate, -1);
    }
    return CLG_FORWARD(call, clReleaseEvent, event);
}
