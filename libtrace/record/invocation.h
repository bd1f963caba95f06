/* One call by the program, from entry to return.
 *
 * A handler calls clg_call_begin if the call is to be recorded, passes it on with CLG_FORWARD,
 * and then calls clg_call_end. While nothing is being recorded, in a pause and in a signal handler,
 * the first and last do nothing. */
#pragma once

#include "libtrace/record/own-time.h"
#include "libtrace/record/route.h"
#include "libtrace/record/spare-stack.h"
#include "libtrace/record/writer.h"

#include <errno.h>

struct ClgInvocation {
    ClgStackSwitch spare; /* first, for clg_spare_stack_choose */
    ClgRoute route;
    ClgFunction function;
    void *frame;       /* the caller's stack pointer */
    int program_errno; /* as the program would see it without us */
    bool is_paused;
    ClgSpoolId id; /* 0 if it is not recorded */
    ClgWriter *writer;
    ClgCallRecord *record;
    int64_t returned_ns;
    ClgSpoolId site; /* 0 until it is needed */
    ClgStopwatch own_time;
};

/* Fills in `call`, and returns what to call in place of `handler`. Returns NULL if the call must be
 * passed on untouched, as the recorder cannot run here. Otherwise
 * clg_call_leave must follow. */
void *clg_call_enter(ClgInvocation *call, ClgRoute route, ClgFunction function, void *frame,
                     void *handler);
void clg_call_leave(ClgInvocation *const *entered);

/* Whether the call being handled comes from a signal handler. That may have interrupted malloc or
 * the driver, so the recorder must use neither. */
bool clg_call_is_from_signal_handler(void);

/* Gives notice of work that takes microseconds, so that it is timed as the recorder's. */
void clg_call_expect_slow_work(void);

/* `object` is as in ClgCallRecord. */
void clg_call_begin(ClgInvocation *call, uint32_t object, bool blocking);
void clg_call_end(ClgInvocation *call, cl_int result);

/* False also in a child that a callback forked: the record is its parent's. */
static inline bool clg_call_is_recorded(const ClgInvocation *call)
{
    return call->id != 0 && call->writer == clg_thread_writer;
}

/* In place of the two above, after a call that is too frequent and quick to record when it works.
 * Returns `result`. */
cl_int clg_call_record_if_failed(ClgInvocation *call, cl_int result);

/* Ends a call that made `object`, and passes its result on to the program. */
void clg_call_end_creation(ClgInvocation *call, uint32_t object, cl_int result, cl_int *error);

/* How many calls have begun, on any thread. */
uint64_t clg_count_calls(void);

/* That count as it was when a call had begun. */
uint64_t clg_number_of_call(ClgSpoolId id);

/* Answers a clGet*Info query with `size` bytes. */
cl_int clg_answer(const void *answer, size_t size, size_t capacity, void *value, size_t *size_ret);

static inline void clg_forward_done(ClgInvocation *const *forwarded)
{
    ClgInvocation *call = *forwarded;
    call->program_errno = errno;
    if (call->id != 0)
        call->returned_ns = clg_now_ns();
    if (call->own_time.weight != 0)
        call->own_time.resumed_ns = call->id != 0 ? call->returned_ns : clg_now_ns();
}

/* Passes the program's call on. `name` gives the type; it may be a twin of the function called. */
#define CLG_FORWARD(call, name, ...)                                                               \
    __extension__({                                                                                \
        __attribute__((cleanup(clg_forward_done))) ClgInvocation *forwarded = (call);              \
        clg_stopwatch_pause(&forwarded->own_time);                                                 \
        errno = forwarded->program_errno;                                                          \
        CLG_CALL_THROUGH(forwarded->route, forwarded->function, ClgFn_##name, __VA_ARGS__);        \
    })
