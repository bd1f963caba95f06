#include "libtrace/record/invocation.h"

#include "libtrace/record/pause.h"
#include "libtrace/record/session.h"
#include "libtrace/record/sites.h"

#include <string.h>

uint64_t clg_count_calls(void)
{
    return atomic_load_explicit(&clg_session.n_calls, memory_order_relaxed);
}

uint64_t clg_number_of_call(ClgSpoolId id)
{
    uint64_t count = clg_count_calls();
    return count - (ClgSpoolId)((ClgSpoolId)count - id);
}

static ClgSpoolId new_call_id(void)
{
    ClgSpoolId id = 0;
    while (id == 0)
        id = (ClgSpoolId)atomic_fetch_add_explicit(&clg_session.n_calls, 1, memory_order_relaxed) +
             1;
    if (id >= CLG_MAX_CALLS && clg_session.control->last_ns == 0)
        clg_session_stop(CLG_TOO_MANY_CALLS, 0);
    return id;
}

static void count_unrecorded(ClgFunction function)
{
    if (clg_session.state == CLG_SESSION_RECORDING)
        clg_session_count_skipped_call(clg_functions[function].kind == CLG_CALL_ENQUEUE);
    else
        clg_session_count_lost_call();
}

void *clg_call_enter(ClgInvocation *call, ClgRoute route, ClgFunction function, void *frame,
                     void *handler)
{
    call->is_paused = clg_is_paused();
    if (call->is_paused && (clg_handling != NULL || clg_pause_lets_pass(function)))
        return NULL;
    if (clg_handling != NULL) {
        count_unrecorded(function);
        return NULL;
    }
    clg_handling = call;
    call->spare.stack = NULL;
    call->route = route;
    call->function = function;
    call->frame = frame;
    call->program_errno = errno;
    call->id = call->site = 0;
    call->writer = NULL;
    call->record = NULL;
    call->returned_ns = 0;
    call->own_time = (ClgStopwatch){0};
    if (!clg_stack_has_room(frame))
        handler = clg_spare_stack_choose(&call->spare, handler, frame);
    if (handler == NULL) {
        count_unrecorded(function);
        clg_call_leave(&call);
    } else if (!call->is_paused) {
        clg_stopwatch_start(&call->own_time);
    }
    return handler;
}

void clg_call_leave(ClgInvocation *const *entered)
{
    ClgInvocation *call = *entered;
    if (call->spare.stack != NULL)
        clg_spare_stack_release(call->spare.stack);
    clg_stopwatch_pause(&call->own_time);
    errno = call->program_errno;
    clg_handling = NULL;
}

/* Returns the thread's writer, or NULL if the call has no site. */
static ClgWriter *find_site(ClgInvocation *call)
{
    ClgWriter *writer = clg_writer_get();
    if (writer != NULL && call->site == 0)
        call->site = clg_site_id(writer, call->function, call->frame);
    return call->site != 0 ? writer : NULL;
}

bool clg_call_is_from_signal_handler(void)
{
    ClgInvocation *call = clg_handling;
    return call != NULL && call->site == 0 && find_site(call) == NULL &&
           clg_session.state != CLG_SESSION_STOPPED;
}

void clg_call_expect_slow_work(void)
{
    ClgInvocation *call = clg_handling;
    if (call != NULL && !call->is_paused)
        clg_stopwatch_time_in_full(&call->own_time);
}

static bool starts_paused(ClgInvocation *call)
{
    clg_session_start();
    return call->is_paused = clg_is_paused();
}

void clg_call_begin(ClgInvocation *call, uint32_t object, bool blocking)
{
    /* The first call starts the session. */
    if (call->is_paused || (clg_session.state == CLG_SESSION_UNSTARTED && starts_paused(call))) {
        clg_pause_collect();
        return;
    }
    ClgWriter *writer = find_site(call);
    ClgCallRecord *record = writer != NULL ? clg_writer_reserve(writer, sizeof *record) : NULL;
    if (record == NULL) {
        count_unrecorded(call->function);
        return;
    }
    ClgSpoolId id = new_call_id();
    writer->open_calls++;
    writer->polls.record = NULL;
    call->id = id;
    call->writer = writer;
    call->record = record;
    record->site = call->site;
    record->object = object;
    record->flags = blocking ? CLG_CALL_BLOCKS : 0;
    record->begin_ns = clg_now_ns();
    clg_record_commit(record, CLG_RECORD_CALL, id);
}

void clg_call_end(ClgInvocation *call, cl_int result)
{
    if (!clg_call_is_recorded(call))
        return;
    call->record->result = result;
    __atomic_store_n(&call->record->end_ns, call->returned_ns, __ATOMIC_RELEASE);
    clg_writer_close_call(call->writer);
}

cl_int clg_call_record_if_failed(ClgInvocation *call, cl_int result)
{
    if (result != CL_SUCCESS) {
        clg_call_begin(call, 0, false);
        call->returned_ns = clg_now_ns();
        clg_call_end(call, result);
    }
    return result;
}

void clg_call_end_creation(ClgInvocation *call, uint32_t object, cl_int result, cl_int *error)
{
    if (clg_call_is_recorded(call))
        call->record->object = object;
    clg_call_end(call, result);
    if (error != NULL)
        *error = result;
}

cl_int clg_answer(const void *answer, size_t size, size_t capacity, void *value, size_t *size_ret)
{
    if (value != NULL && capacity < size)
        return CL_INVALID_VALUE;
    if (value != NULL && size > 0)
        memcpy(value, answer, size);
    if (size_ret != NULL)
        *size_ret = size;
    return CL_SUCCESS;
}
