/* How busy the subject of a row was in a span of time. */
#include "libtrace/model/cpu-time.h"
#include "viewer/timeline/lanes-private.h"

static ClgTime covered(const ClgTrack *track, ClgSpan span)
{
    ClgSums sums = clg_track_sum(track, span);
    return clg_sums_total(&sums);
}

static ClgTime outside_gaps(const ClgActivity *activity, const ClgTrack *gaps, ClgSpan span)
{
    ClgSpan active = clg_span_intersect(span, (ClgSpan){activity->begin_ns, activity->end_ns});
    ClgTime busy =
        clg_span_length(active) > 0 ? clg_span_length(active) - covered(gaps, active) : 0;
    for (uint32_t i = 0; i < activity->n_blanks; i++)
        busy -= clg_span_length(clg_span_intersect(active, activity->blanks[i]));
    return busy;
}

/* A replay has no gaps, so there commands that overlap within `span` count twice. */
static ClgTime queue_busy(const ClgLanes *lanes, ClgIndex queue, ClgSpan span)
{
    const ClgQueueLanes *own = &lanes->queues[queue];
    if (own->gaps != NULL)
        return outside_gaps(&lanes->trace->analysis->queues[queue], own->gaps, span);
    ClgTime busy = 0;
    for (unsigned i = 0; i < own->tracks->len && busy < clg_span_length(span); i++)
        busy += covered(own->tracks->pdata[i], span);
    return MIN(busy, clg_span_length(span));
}

static ClgTime device_busy(const ClgLanes *lanes, ClgIndex device, ClgSpan span)
{
    const ClgDeviceLanes *own = &lanes->devices[device];
    if (own->gaps != NULL)
        return outside_gaps(&lanes->trace->analysis->devices[device], own->gaps, span);
    ClgTime busy = 0;
    for (unsigned i = 0; i < own->queues->len && busy < clg_span_length(span); i++)
        busy += queue_busy(lanes, g_array_index(own->queues, ClgIndex, i), span);
    return MIN(busy, clg_span_length(span));
}

static ClgTime process_busy(const ClgLanes *lanes, ClgIndex process, ClgSpan span)
{
    GArray *devices = lanes->processes[process].devices;
    ClgTime mean = 0;
    for (unsigned i = 0; i < devices->len; i++)
        mean += device_busy(lanes, g_array_index(devices, ClgIndex, i), span) / devices->len;
    return mean;
}

static ClgTime busy_time(const ClgLanes *lanes, const ClgRow *row, ClgSpan span)
{
    switch (row->kind) {
    case CLG_ROW_PROCESS:
        return process_busy(lanes, row->subject, span);
    case CLG_ROW_DEVICE:
        return device_busy(lanes, row->subject, span);
    case CLG_ROW_QUEUE:
        return queue_busy(lanes, row->subject, span);
    case CLG_ROW_CPU:
        return MAX(0, clg_cpu_time(lanes->trace->model, row->subject, span));
    case CLG_ROW_FINDING:
        return covered(row->track, span);
    case CLG_ROW_CALLS: {
        ClgSums sums = clg_track_sum(row->track, span);
        return sums.ink_ns[CLG_INK_WAIT] + sums.ink_ns[CLG_INK_POLL];
    }
    default:
        return 0;
    }
}

double clg_lanes_share(const ClgLanes *lanes, const ClgRow *row, ClgSpan span)
{
    span.end_ns = MAX(span.end_ns, span.begin_ns + 1);
    return (double)busy_time(lanes, row, span) / (double)clg_span_length(span);
}

double clg_lanes_lost_share(const ClgLanes *lanes, ClgIndex process, ClgFamily family, ClgSpan span)
{
    GPtrArray *losses = lanes->processes[process].losses;
    double share = 0;
    for (unsigned i = 0; i < losses->len; i++) {
        const ClgLoss *loss = losses->pdata[i];
        if (loss->finding->family == family && loss->finding->rank < CLG_RANK_ASIDE)
            share += (double)covered(loss->track, span) / (double)MAX(1, clg_span_length(span));
    }
    return MIN(share, 1);
}

ClgTime clg_lanes_lost_time(const ClgLanes *lanes, const ClgFinding *finding, ClgSpan span)
{
    ClgTime most = 0;
    for (ClgIndex process = 0; process < lanes->trace->model->n_processes; process++) {
        const GPtrArray *losses = lanes->processes[process].losses;
        for (guint i = 0; i < losses->len; i++) {
            const ClgLoss *loss = losses->pdata[i];
            if (loss->finding != finding)
                continue;
            ClgSums sums = clg_track_sum(loss->track, span);
            clg_time_raise(&most, clg_sums_total(&sums));
        }
    }
    return most;
}
