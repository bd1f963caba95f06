/* Cuts a window of time out of a trace. The result is a model itself, so the analysis needs no
 * notion of windows. */
#pragma once

#include "libtrace/model/model.h"

/* Both lists are in order, and their spans do not meet. */
typedef struct {
    const ClgSpan *spans;
    uint32_t n_spans;
    const ClgSpan *enqueues; /* if not NULL, exactly the commands enqueued in these are kept */
    uint32_t n_enqueues;
} ClgTimeWindow;

#define CLG_WINDOW_OF(...) ((ClgTimeWindow){.spans = (const ClgSpan[]){__VA_ARGS__}, .n_spans = 1})
#define CLG_WHOLE_TRACE ((ClgTimeWindow){0})

/* Keeps the calls and commands that reach into the spans, and the enqueues of those commands, all
 * clipped to them. The spans are joined end to end from time 0. Calls and commands are numbered
 * afresh; all other indexes stay, and the driver's raw readings are left out. */
ClgModel *clg_model_cut_window(const ClgModel *whole, ClgTimeWindow window);

/* Closes up the time between the spans, which are in order. Nothing is dropped, so all indexes
 * stay. */
ClgModel *clg_model_join_spans(const ClgModel *whole, const ClgSpan *spans, uint32_t count);

/* These convert a time or a call of a window to that of the whole trace. CLG_NO_TIME and CLG_NONE
 * are returned unchanged. */
ClgTime clg_trace_time(const ClgModel *model, ClgTime time);

static inline ClgIndex clg_trace_call(const ClgModel *model, ClgIndex call)
{
    return model->whole_calls != NULL && call != CLG_NONE ? model->whole_calls[call] : call;
}

static inline ClgIndex clg_trace_command(const ClgModel *whole, const ClgModel *window,
                                         ClgIndex command)
{
    return whole->calls[clg_trace_call(window, window->commands[command].call)].object;
}
