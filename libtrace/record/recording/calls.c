#include "libtrace/record/recording/calls.h"

#include "libtrace/record/recording/definitions.h"
#include "libtrace/record/recording/harvest.h"
#include "libtrace/record/recording/nvtx.h"
#include "libtrace/record/recording/pause.h"
#include "libtrace/record/recording/text.h"

CLG_PER_PROCESS static ClgTable unwrapped_functions; /* by the id of the name */

void clg_recording_start(void)
{
    if (clg_unwind_finds_signal())
        return;
    clg_call_expect_slow_work();
    CLG_WITHOUT_CANCELLATION;
    clg_session_open();
    clg_nvtx_save_early_ranges();
    if (clg_handling != NULL)
        clg_call_state(clg_handling)->is_paused = clg_is_paused();
}

void clg_on_missed(ClgInvocation *call)
{
    if (!clg_call_state(call)->is_paused)
        clg_session_count_unrecorded(clg_functions[call->function].kind == CLG_CALL_ENQUEUE);
}

void clg_on_unwrapped(const char *name)
{
    ClgSpoolId text = clg_is_recording() ? clg_text_id(name) : 0;
    bool is_noted = true;
    if (clg_table_get(&unwrapped_functions, clg_number_key(text), &is_noted, sizeof is_noted))
        return;
    clg_table_set(&unwrapped_functions, clg_number_key(text), &is_noted, sizeof is_noted);
    clg_define(CLG_RECORD_FETCHED_FUNCTION, text, &(ClgRecordHead){0}, sizeof(ClgRecordHead));
}

static ClgSpoolId new_call_id(void)
{
    ClgSpoolId id = 0;
    while (id == 0)
        id = (ClgSpoolId)atomic_fetch_add_explicit(&clg_session.n_calls, 1, memory_order_relaxed) +
             1;
    if (id >= CLG_MAX_CALLS && clg_session.control->last_ns == 0)
        clg_stop(CLG_TOO_MANY_CALLS, 0);
    return id;
}

void clg_call_begin(ClgInvocation *call, uint32_t object, bool blocking)
{
    ClgCallState *state = clg_call_state(call);
    if (clg_is_recording() && state->is_paused) {
        clg_harvest_some();
        return;
    }
    ClgWriter *writer = clg_writer_get();
    ClgCallRecord *record = writer != NULL && clg_call_site_id(call) != 0
                                ? clg_writer_reserve(writer, sizeof *record)
                                : NULL;
    if (record == NULL) {
        clg_on_missed(call);
        return;
    }
    ClgSpoolId id = new_call_id();
    writer->open_calls++;
    writer->polls.record = NULL;
    call->id = id;
    state->writer = writer;
    state->record = record;
    record->site = state->site;
    record->object = object;
    record->flags = blocking ? CLG_CALL_BLOCKS : 0;
    record->begin_ns = clg_now_ns();
    atomic_store_explicit(&clg_session.last_call_ns, record->begin_ns, memory_order_relaxed);
    clg_record_commit(record, CLG_RECORD_CALL, id);
}

cl_int clg_call_end(ClgInvocation *call, cl_int result)
{
    const ClgCallState *state = clg_call_state(call);
    if (clg_call_is_recorded(call)) {
        state->record->result = result;
        __atomic_store_n(&state->record->end_ns, call->returned_ns, __ATOMIC_RELEASE);
        clg_writer_close_call(state->writer);
    }
    return result;
}

cl_int clg_call_record_failure(ClgInvocation *call, cl_int result)
{
    clg_call_begin(call, 0, false);
    call->returned_ns = clg_now_ns();
    return clg_call_end(call, result);
}

ClgSpoolId clg_call_gives(ClgInvocation *call)
{
    ClgCallRecord *record = clg_call_state(call)->record;
    if (!clg_call_is_recorded(call) || record->flags >> CLG_CALL_GIVEN_SHIFT == UINT16_MAX)
        return 0;
    record->flags += 1U << CLG_CALL_GIVEN_SHIFT;
    return call->id;
}

void clg_call_end_creation(ClgInvocation *call, uint32_t object, cl_int result, cl_int *error)
{
    if (clg_call_is_recorded(call))
        clg_call_state(call)->record->object = object;
    clg_call_end(call, result);
    if (error != NULL)
        *error = result;
}
