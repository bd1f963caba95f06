/* One call by the program, from entry to return. */
#pragma once

#include "libtrace/record/routes/own-time.h"
#include "libtrace/record/routes/route.h"
#include "libtrace/record/routes/spare-stack.h"
#include "libtrace/spool/spool.h"

#include <errno.h>
#include <string.h>

struct ClgInvocation {
    ClgStackSwitch spare; /* first, for clg_spare_stack_choose */
    ClgRoute route;
    ClgFunction function;
    void *frame;         /* of the function that the program called */
    int program_errno;   /* as the program would see it without us */
    uint32_t id;         /* 0, unless the mode gives the call a number */
    int64_t returned_ns; /* when the driver returned; noted only if the call has a number */
    ClgStopwatch own_time;
    uint64_t mode_state[3]; /* zeros at first; see CLG_DEFINE_MODE_STATE */
};

static inline void clg_call_init(ClgInvocation *call, ClgRoute route, ClgFunction function,
                                 void *frame)
{
    call->spare.stack = NULL;
    call->route = route;
    call->function = function;
    call->frame = frame;
    call->program_errno = errno;
    call->id = 0;
    call->returned_ns = 0;
    call->own_time = (ClgStopwatch){0};
    memset(call->mode_state, 0, sizeof call->mode_state);
}

static inline void clg_call_leave(ClgInvocation *const *entered)
{
    ClgInvocation *call = *entered;
    if (call->spare.stack != NULL)
        clg_spare_stack_release(call->spare.stack);
    clg_stopwatch_pause(&call->own_time);
    errno = call->program_errno;
    clg_handling = NULL;
}

/* Returns what to call in place of `handler`, after which clg_call_leave must follow. Returns NULL
 * if our code cannot run here, because a signal has interrupted it or the stack is too small. */
static inline void *clg_call_enter(ClgInvocation *call, void *handler)
{
    if (clg_handling != NULL)
        return NULL;
    clg_handling = call;
    if (clg_stack_has_room(call->frame))
        return handler;
    handler = clg_spare_stack_choose(&call->spare, handler, call->frame);
    if (handler == NULL)
        clg_call_leave(&call);
    return handler;
}

/* Gives notice of work that takes microseconds, so that it is sure to be timed as our own. */
static inline void clg_call_expect_slow_work(void)
{
    ClgInvocation *call = clg_handling;
    if (call != NULL)
        clg_stopwatch_time_in_full(&call->own_time);
}

/* Answers a clGet*Info query with `size` bytes. */
static inline cl_int clg_answer(const void *answer, size_t size, size_t capacity, void *value,
                                size_t *size_ret)
{
    if (value != NULL && capacity < size)
        return CL_INVALID_VALUE;
    if (value != NULL && size > 0)
        memcpy(value, answer, size);
    if (size_ret != NULL)
        *size_ret = size;
    return CL_SUCCESS;
}

static inline void clg_forward_done(ClgInvocation *const *forwarded)
{
    ClgInvocation *call = *forwarded;
    call->program_errno = errno;
    if (call->id != 0)
        call->returned_ns = clg_now_ns();
    if (call->own_time.weight != 0)
        call->own_time.resumed_ns = call->id != 0 ? call->returned_ns : clg_now_ns();
}

/* Hands the program's call to the driver. `name` gives the type; it may be a twin of the function
 * called. */
#define CLG_FORWARD(call, name, ...)                                                               \
    __extension__({                                                                                \
        __attribute__((cleanup(clg_forward_done))) ClgInvocation *forwarded = (call);              \
        clg_stopwatch_pause(&forwarded->own_time);                                                 \
        errno = forwarded->program_errno;                                                          \
        CLG_CALL_THROUGH(forwarded->route, forwarded->function, ClgFn_##name, __VA_ARGS__);        \
    })
