/* Arithmetic on stretches of time. */
#pragma once

#include "libtrace/model/model.h"

static inline ClgTime clg_span_length(ClgSpan span)
{
    return span.end_ns - span.begin_ns;
}

/* Has no length if they do not meet. */
static inline ClgSpan clg_span_intersect(ClgSpan a, ClgSpan b)
{
    ClgTime begin = MAX(a.begin_ns, b.begin_ns);
    ClgTime end = MIN(a.end_ns, b.end_ns);
    return (ClgSpan){begin, MAX(begin, end)};
}

static inline ClgSpan clg_span_join(ClgSpan a, ClgSpan b)
{
    return (ClgSpan){MIN(a.begin_ns, b.begin_ns), MAX(a.end_ns, b.end_ns)};
}

static inline ClgSpan clg_span_shift(ClgSpan span, ClgTime by_ns)
{
    return (ClgSpan){span.begin_ns + by_ns, span.end_ns + by_ns};
}

static inline bool clg_spans_equal(ClgSpan a, ClgSpan b)
{
    return a.begin_ns == b.begin_ns && a.end_ns == b.end_ns;
}
