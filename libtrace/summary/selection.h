/* The part of a trace that --from, --to and --range choose. */
#pragma once

#include "libtrace/model/window.h"

typedef struct {
    ClgSpan times;     /* either may be CLG_NO_TIME */
    const char *range; /* an NVTX range's name, NAME#N for the Nth, or "steady"; or NULL */
} ClgSelection;

/* Each text may be NULL. */
bool clg_selection_parse(ClgSelection *selection, const char *from, const char *to,
                         const char *range, GError **error);

static inline bool clg_selection_is_whole(ClgSelection selection)
{
    return selection.times.begin_ns == CLG_NO_TIME && selection.times.end_ns == CLG_NO_TIME &&
           selection.range == NULL;
}

/* The span of the trace that must be loaded to find the selection. A range needs the whole trace,
 * as ranges and steps are numbered from its start. */
static inline ClgSpan clg_selection_extent(ClgSelection selection)
{
    bool has_end = selection.range == NULL && selection.times.end_ns != CLG_NO_TIME;
    return (ClgSpan){selection.range == NULL ? MAX(0, selection.times.begin_ns) : 0,
                     has_end ? selection.times.end_ns : CLG_MAX_TIME};
}

/* The window owns its spans. Fails if the selection is empty. `path` is used only in the error
 * message. */
bool clg_selection_find(ClgSelection selection, const ClgModel *model, const char *path,
                        ClgTimeWindow *window, GError **error);

/* Returns the window that holds the commands enqueued in the spans, and the time in which they ran.
 * The spans must be in order and apart. The window owns its own spans. */
ClgTimeWindow clg_window_of_enqueues(const ClgModel *model, const ClgSpan *spans, uint32_t count);

void clg_time_window_clear(ClgTimeWindow *window);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgTimeWindow, clg_time_window_clear)
