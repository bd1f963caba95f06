/* Which time is recorded. All processes of a spool map its file `control`, which only its owner
 * can write. After the struct, the file lists the earlier stretches as pairs of times. */
#pragma once

#include "libtrace/spool/kept-modules.h"
#include "libtrace/spool/spool.h"

#include <stdbool.h>

#define CLG_CONTROL_NAME "control"

/* Times are 0 where they were not given. */
typedef struct {
    int64_t delay_ns;
    int64_t duration_ns;
    int64_t last_ns;
    bool paused;
} ClgSchedule;

typedef struct {
    _Atomic int64_t from_ns; /* the latest stretch, which may be to come; each may be CLG_NEVER */
    _Atomic int64_t until_ns;
    _Atomic int64_t left_ns; /* of the duration when that stretch began, or CLG_NEVER */
    int64_t last_ns;         /* how much must be kept, or 0 for all */
    _Atomic int64_t is_over; /* the duration has passed, and the spool is going */
    ClgFileView view;        /* of the process that will read the spool */
} ClgControl;

/* What is kept beyond `last_ns`, so that a reader can copy that much before it goes. */
#define CLG_KEEPING_SLACK_NS ((int64_t)2000000000)

/* Returns false, with errno set, if it cannot. */
bool clg_control_create(const char *folder, ClgSchedule schedule, int64_t begin_ns);

/* Returns NULL, with errno set, if it cannot. */
ClgControl *clg_control_map(const char *folder, bool to_write);
void clg_control_unmap(ClgControl *control);

static inline bool clg_control_records_at(const ClgControl *control, int64_t at_ns)
{
    return at_ns >= control->from_ns && at_ns < control->until_ns;
}

/* Whether the whole duration has been recorded by a time. */
static inline bool clg_control_is_done_at(const ClgControl *control, int64_t at_ns)
{
    return control->from_ns != CLG_NEVER && at_ns >= control->until_ns &&
           control->until_ns - control->from_ns >= control->left_ns;
}

/* What is needed only before this time may go. It stands still during a pause. */
static inline int64_t clg_control_horizon(const ClgControl *control, int64_t now_ns)
{
    int64_t until_ns = control->until_ns;
    return control->last_ns == 0
               ? 0
               : (now_ns < until_ns ? now_ns : until_ns) - control->last_ns - CLG_KEEPING_SLACK_NS;
}
