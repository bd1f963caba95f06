#include "libtrace/record/recording/poll-span.h"

enum {
    SHORTEST_PAUSE_NS = 5000,
    LONGEST_PAUSE_NS = 100000000,
    /* Going to sleep takes CPU time too, and so does an interrupt. So pauses may hold work of a
     * third of the time, of which only the latest counts. */
    TIME_PER_WORK = 3,
    LONGEST_CREDIT_NS = 3000000,
    /* Reading the CPU clock is a system call. In between, a thread that polls counts as running. */
    READING_PERIOD_NS = 50000,
};

static void read_cpu_clock(ClgPollSpan *span, int64_t now_ns)
{
    span->read_ns = now_ns;
    span->cpu_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static bool was_idle_until(ClgPollSpan *span, int64_t now_ns)
{
    const ClgCallRecord *record = span->record;
    if (!span->is_waiting || now_ns - record->end_ns > LONGEST_PAUSE_NS)
        return false;
    int64_t cpu_at_end_ns = span->cpu_ns + (record->end_ns - span->read_ns);
    read_cpu_clock(span, now_ns);
    int64_t work_ns = span->cpu_ns > cpu_at_end_ns ? span->cpu_ns - cpu_at_end_ns : 0;
    if (span->paid_ns < now_ns - LONGEST_CREDIT_NS)
        span->paid_ns = now_ns - LONGEST_CREDIT_NS;
    span->paid_ns += work_ns * TIME_PER_WORK;
    span->is_waiting = false;
    return span->paid_ns <= now_ns;
}

bool clg_poll_span_join(ClgPollSpan *span)
{
    if (span->record == NULL || span->record->object >= INT32_MAX)
        return false;
    int64_t now_ns = clg_now_ns();
    if (now_ns - span->record->end_ns >= SHORTEST_PAUSE_NS && !was_idle_until(span, now_ns))
        return false;
    span->record->object++;
    return true;
}

void clg_poll_span_begin(ClgPollSpan *span, ClgCallRecord *record, int64_t returned_ns)
{
    span->record = record;
    span->paid_ns = record->begin_ns;
    if (span->is_waiting)
        read_cpu_clock(span, returned_ns);
    else
        span->read_ns = 0;
}

void clg_poll_span_extend(ClgPollSpan *span, int64_t returned_ns)
{
    if (span->record == NULL)
        return;
    span->record->end_ns = returned_ns;
    if (span->is_waiting && returned_ns - span->read_ns >= READING_PERIOD_NS)
        read_cpu_clock(span, returned_ns);
}
