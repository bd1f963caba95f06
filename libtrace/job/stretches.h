/* The stretches of time that a spool has recorded, on the host's clock. See spool/control.h. */
#pragma once

#include "libtrace/model/span.h"
#include "libtrace/spool/control.h"

/* ClgSpans, in order and apart; the last may lie ahead, or end at CLG_NEVER. `last_ns` gets how
 * much the spool keeps, or 0 for all. */
GArray *clg_stretches_read(const char *folder, int64_t *last_ns);

/* Starts or stops recording in all processes of the spool. `changed` is false if it was so. */
bool clg_stretches_switch(const char *folder, bool records, bool *changed, GError **error);

void clg_stretches_clip(GArray *stretches, ClgSpan span);

/* The first that ends after a time; their number if there is none. */
guint clg_stretches_find(const GArray *stretches, int64_t at_ns);

static inline ClgSpan clg_stretch_at(const GArray *stretches, guint index)
{
    return g_array_index(stretches, ClgSpan, index);
}

static inline bool clg_stretches_meet(const GArray *stretches, ClgSpan span)
{
    guint index = clg_stretches_find(stretches, span.begin_ns);
    return index < stretches->len && clg_stretch_at(stretches, index).begin_ns <= span.end_ns;
}

/* From the first to the last; there must be one. */
static inline ClgSpan clg_stretches_extent(const GArray *stretches)
{
    return (ClgSpan){clg_stretch_at(stretches, 0).begin_ns,
                     clg_stretch_at(stretches, stretches->len - 1).end_ns};
}
