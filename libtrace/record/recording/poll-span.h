/* Joins a thread's status queries into one call while it does nothing else of note: it spins, or it
 * sleeps while an event is pending. */
#pragma once

#include "libtrace/spool/spool.h"

#include <stdbool.h>

enum { CLG_POLL_CACHE_SIZE = 64 };

/* The span that the thread's next poll may extend. */
typedef struct {
    ClgCallRecord *record; /* or NULL */
    bool is_waiting; /* since the last pause and the last news, a poll found an event pending */
    int64_t paid_ns; /* the work in its pauses has used up the allowance for the time up to here */
    int64_t read_ns; /* when the thread's CPU clock was last read, and what it said */
    int64_t cpu_ns;
    struct {
        ClgSpoolId span;
        ClgSpoolId source;
    } linked[CLG_POLL_CACHE_SIZE];
} ClgPollSpan;

/* Before a poll. If this is false, the poll needs a new span. */
bool clg_poll_span_join(ClgPollSpan *span);

/* `record` is the call of a poll that has returned. */
void clg_poll_span_begin(ClgPollSpan *span, ClgCallRecord *record, int64_t returned_ns);

/* After a poll that has joined. */
void clg_poll_span_extend(ClgPollSpan *span, int64_t returned_ns);
