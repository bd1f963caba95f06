#include "libtrace/record/invocation.h"

#include "libtrace/record/session.h"
#include "libtrace/record/sites.h"

#include <string.h>

ClgSpoolId clg_last_call_id(void)
{
    return atomic_load_explicit(&clg_session.last_call, memory_order_relaxed);
}

void clg_call_begin(ClgInvocation *call, uint32_t object, bool blocking)
{
    ClgWriter *writer = clg_writer_get();
    ClgSpoolId site = writer != NULL ? clg_site_id(writer, call->function, call->frame) : 0;
    ClgCallRecord *record = site != 0 ? clg_writer_reserve(writer, sizeof *record) : NULL;
    if (record == NULL) {
        clg_session_count_lost_call();
        return;
    }
    ClgSpoolId id = atomic_fetch_add_explicit(&clg_session.last_call, 1, memory_order_relaxed) + 1;
    if (id >= CLG_MAX_CALLS)
        clg_session_stop(CLG_TOO_MANY_CALLS, 0);
    writer->open_calls++;
    writer->polls.record = NULL;
    call->id = id;
    call->writer = writer;
    call->record = record;
    record->site = site;
    record->object = object;
    record->blocking = blocking;
    record->begin_ns = clg_now_ns();
    clg_writer_commit(record, CLG_RECORD_CALL, id);
}

/* False also in a child that a callback forked: the record is its parent's. */
static bool is_recorded(const ClgInvocation *call)
{
    return call->id != 0 && call->writer == clg_thread_writer;
}

void clg_call_end(ClgInvocation *call, cl_int result)
{
    if (!is_recorded(call))
        return;
    call->record->result = result;
    __atomic_store_n(&call->record->end_ns, call->returned_ns, __ATOMIC_RELEASE);
    clg_writer_close_call(call->writer);
}

void clg_call_end_creation(ClgInvocation *call, uint32_t object, cl_int result, cl_int *error)
{
    if (is_recorded(call))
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
