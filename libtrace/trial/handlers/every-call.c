/* What happens around every call, and around every command. */
#include "libtrace/trial/checks/arrivals.h"
#include "libtrace/trial/checks/open-maps.h"
#include "libtrace/trial/checks/watch.h"
#include "libtrace/trial/remedies/remedies.h"

#include <time.h>

enum { SHORTEST_SLEEP_NS = 500000 };

/* Pauses in proportion to how long the thread has run since its last pause. Short pauses spin, so
 * that even the shortest time that a program prints grows; a clock that does not move ends the
 * spin. */
static void slow_down(void)
{
    static CLG_THREAD_LOCAL int64_t resumed_ns;
    int64_t now_ns = clg_now_ns();
    int64_t ran_ns = resumed_ns != 0 ? now_ns - resumed_ns : SHORTEST_SLEEP_NS;
    int64_t pause_ns = ran_ns * (clg_plan->slowdown - 1);
    int64_t until_ns = now_ns + pause_ns;
    if (pause_ns >= SHORTEST_SLEEP_NS)
        nanosleep(&(struct timespec){pause_ns / 1000000000, pause_ns % 1000000000}, NULL);
    for (int64_t before_ns = 0; now_ns < until_ns && now_ns != before_ns; now_ns = clg_now_ns())
        before_ns = now_ns;
    if (now_ns >= until_ns)
        resumed_ns = now_ns;
}

static void enter(ClgTriedCall *tried, ClgInvocation *call)
{
    if (clg_plan->purpose == CLG_PURPOSE_WATCH)
        clg_watch_enter(call);
    clg_tried_call_begin(tried, call);
}

static void leave(ClgInvocation *const *call)
{
    ClgTriedCall *tried = clg_tried(*call);
    if (tried->event != NULL)
        CLG_DRIVER(*call, clReleaseEvent, tried->event);
    clg_tried_call_end(tried);
    if (clg_plan->slowdown > 1)
        slow_down();
    else if (clg_plan->purpose == CLG_PURPOSE_WATCH)
        clg_watch_leave(*call);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_HELPER(name, parameters)
#undef CLG_TWIN
#define CLG_TWIN(...)
#undef CLG_FETCHER
#define CLG_FETCHER(...)
#define CLG_WRAPPED(scope, Result, name, kind, parameters, arguments)                              \
    __attribute__((weak)) Result clg_apply_##name(ClgInvocation *call, CLG_UNPACK parameters)      \
    {                                                                                              \
        return clg_pass_##name(call, CLG_UNPACK arguments);                                        \
    }                                                                                              \
    Result clg_on_##name(ClgInvocation *call, CLG_UNPACK parameters)                               \
    {                                                                                              \
        ClgTriedCall tried;                                                                        \
        enter(&tried, call);                                                                       \
        __attribute__((cleanup(leave))) ClgInvocation *entered = call;                             \
        return clg_apply_##name(entered, CLG_UNPACK arguments);                                    \
    }
#include "libtrace/record/routes/api.def"
/* NOLINTEND(bugprone-macro-parentheses) */

bool clg_on_enqueue(ClgEnqueue *enqueue)
{
    ClgTriedCommand *state = clg_tried_command(enqueue);
    *state = (ClgTriedCommand){.program_queue = enqueue->queue_handle};
    if (enqueue->queue == NULL)
        return true;
    enqueue->blocking |= clg_tried(enqueue->call)->replaces_blocking;
    if (clg_plan->purpose != CLG_PURPOSE_TIME) {
        clg_plan->found.n_commands++;
        clg_open_maps_note_uses(enqueue);
    }
    if (clg_plan->purpose == CLG_PURPOSE_WATCH) {
        clg_watch_enqueue(enqueue);
        return true;
    }
    if (clg_patches_apply()) {
        if (clg_settle_before_enqueue(enqueue->call))
            clg_arrivals_collect(enqueue->call);
        clg_note_last_queue(enqueue);
        clg_drop_marked_events(enqueue);
        clg_choose_queue(enqueue);
        clg_change_wait_of_enqueue(enqueue);
        state->is_skipped = clg_skip_transfer(enqueue);
    }
    if (clg_plan->purpose != CLG_PURPOSE_TIME && !state->is_skipped)
        clg_arrivals_before_enqueue(enqueue);
    return !state->is_skipped;
}

cl_int clg_on_enqueued(ClgEnqueue *enqueue, cl_int result)
{
    const ClgTriedCommand *state = clg_tried_command(enqueue);
    if (enqueue->queue == NULL || result != CL_SUCCESS)
        return result;
    if (clg_plan->purpose == CLG_PURPOSE_WATCH) {
        clg_watch_enqueued(enqueue);
        return result;
    }
    if (clg_patches_apply()) {
        clg_mark_event(enqueue);
        clg_flush_after(enqueue);
        clg_owe_wait_of_enqueue(enqueue);
        if (enqueue->blocking) {
            if (clg_tried(enqueue->call)->replaces_blocking)
                CLG_DRIVER(enqueue->call, clFinish, enqueue->queue_handle);
            clg_finish_own_queues(enqueue->call, state->program_queue);
            clg_note_kept_wait(enqueue->call);
        }
    }
    if (clg_plan->purpose != CLG_PURPOSE_TIME && !state->is_skipped)
        clg_arrivals_after_enqueue(enqueue);
    return result;
}
