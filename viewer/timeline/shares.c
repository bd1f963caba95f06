/* How busy the subject of a row was in a range of time. */
#include "libtrace/model/cpu-time.h"
#include "viewer/timeline/lanes-private.h"

static ClgTime covered(const ClgTrack *track, ClgSpan range)
{
    ClgSums sums = clg_track_sum(track, range);
    return clg_sums_total(&sums);
}

static ClgTime outside_gaps(const ClgActivity *activity, const ClgTrack *gaps, ClgSpan range)
{
    ClgSpan active = clg_span_intersect(range, (ClgSpan){activity->begin_ns, activity->end_ns});
    ClgTime busy =
        clg_span_length(active) > 0 ? clg_span_length(active) - covered(gaps, active) : 0;
    for (uint32_t i = 0; i < activity->n_blanks; i++)
        busy -= clg_span_length(clg_span_intersect(active, activity->blanks[i]));
    return busy;
}

/* A replay has no gaps, so there commands that overlap within `range` count twice. */
static ClgTime queue_busy(const ClgLanes *lanes, ClgIndex queue, ClgSpan range)
{
    const ClgQueueLanes *own = &lanes->queues[queue];
    if (own->gaps != NULL)
        return outside_gaps(&lanes->trace->analysis->queues[queue], own->gaps, range);
    ClgTime busy = 0;
    for (unsigned i = 0; i < own->tracks->len && busy < clg_span_length(range); i++)
        busy += covered(own->tracks->pdata[i], range);
    return MIN(busy, clg_span_length(range));
}

static ClgTime device_busy(const ClgLanes *lanes, ClgIndex device, ClgSpan range)
{
    const ClgDeviceLanes *own = &lanes->devices[device];
    if (own->gaps != NULL)
        return outside_gaps(&lanes->trace->analysis->devices[device], own->gaps, range);
    ClgTime busy = 0;
    for (unsigned i = 0; i < own->queues->len && busy < clg_span_length(range); i++)
        busy += queue_busy(lanes, g_array_index(own->queues, ClgIndex, i), range);
    return MIN(busy, clg_span_length(range));
}

static ClgTime process_busy(const ClgLanes *lanes, ClgIndex process, ClgSpan range)
{
    GArray *devices = lanes->processes[process].devices;
    ClgTime mean = 0;
    for (unsigned i = 0; i < devices->len; i++)
        mean += device_busy(lanes, g_array_index(devices, ClgIndex, i), range) / devices->len;
    return mean;
}

static ClgTime busy_time(const ClgLanes *lanes, const ClgRow *row, ClgSpan range)
{
    switch (row->kind) {
    case CLG_ROW_PROCESS:
        return process_busy(lanes, row->subject, range);
    case CLG_ROW_DEVICE:
        return device_busy(lanes, row->subject, range);
    case CLG_ROW_QUEUE:
        return queue_busy(lanes, row->subject, range);
    case CLG_ROW_CPU:
        return MAX(0, clg_cpu_time(lanes->trace->model, row->subject, range));
    case CLG_ROW_FINDING:
        return covered(row->track, range);
    case CLG_ROW_CALLS: {
        ClgSums sums = clg_track_sum(row->track, range);
        return sums.ink_ns[CLG_INK_WAIT] + sums.ink_ns[CLG_INK_POLL];
    }
    default:
        return 0;
    }
}

double clg_lanes_share(const ClgLanes *lanes, const ClgRow *row, ClgSpan range)
{
    range.end_ns = MAX(range.end_ns, range.begin_ns + 1);
    return (double)busy_time(lanes, row, range) / (double)clg_span_length(range);
}

double clg_lanes_lost_share(const ClgLanes *lanes, ClgIndex process, ClgFamily family,
                            ClgSpan range)
{
    GPtrArray *losses = lanes->processes[process].losses;
    double share = 0;
    for (unsigned i = 0; i < losses->len; i++) {
        const ClgLoss *loss = losses->pdata[i];
        if (loss->finding->family == family)
            share += (double)covered(loss->track, range) / (double)MAX(1, clg_span_length(range));
    }
    return MIN(share, 1);
}

ClgTime clg_lanes_lost_time(const ClgLanes *lanes, const ClgFinding *finding, ClgSpan range)
{
    ClgTime most = 0;
    for (ClgIndex process = 0; process < lanes->trace->model->n_processes; process++) {
        const GPtrArray *losses = lanes->processes[process].losses;
        for (guint i = 0; i < losses->len; i++) {
            const ClgLoss *loss = losses->pdata[i];
            if (loss->finding != finding)
                continue;
            ClgSums sums = clg_track_sum(loss->track, range);
            clg_time_raise(&most, clg_sums_total(&sums));
        }
    }
    return most;
}
