/* How busy the subject of a row was in a span of time. */
#include "libtrace/model/cpu-time.h"
#include "viewer/timeline/lanes-private.h"

static ClgTime covered(const ClgTrack *track, ClgSpan span, ClgTime slack_ns)
{
    ClgSums sums = clg_track_sum(track, span, slack_ns);
    return clg_sums_total(&sums);
}

static ClgTime outside_gaps(const ClgActivity *activity, const ClgTrack *gaps, ClgSpan span,
                            ClgTime slack_ns)
{
    ClgSpan active = clg_span_intersect(span, (ClgSpan){activity->begin_ns, activity->end_ns});
    ClgTime busy =
        clg_span_length(active) > 0 ? clg_span_length(active) - covered(gaps, active, slack_ns) : 0;
    for (uint32_t i = 0; i < activity->n_blanks; i++)
        busy -= clg_span_length(clg_span_intersect(active, activity->blanks[i]));
    return busy;
}

/* A replay has no gaps, so there commands that overlap within `span` count twice. */
static ClgTime queue_busy(const ClgLanes *lanes, ClgIndex queue, ClgSpan span, ClgTime slack_ns)
{
    const ClgLevels *own = &lanes->work->of_queue[queue];
    if (lanes->replay == NULL)
        return outside_gaps(&lanes->trace->analysis->queues[queue], clg_lanes_gaps(lanes, queue),
                            span, slack_ns);
    ClgTime busy = 0;
    for (unsigned i = 0; i < own->n_tracks && busy < clg_span_length(span); i++)
        busy += covered(own->tracks[i], span, slack_ns);
    return MIN(busy, clg_span_length(span));
}

static ClgTime device_busy(const ClgLanes *lanes, ClgIndex device, ClgSpan span, ClgTime slack_ns)
{
    const GArray *queues = lanes->queues_of_device[device];
    const ClgTrack *gaps = lanes->trace->overview->device_gaps[device];
    if (lanes->replay == NULL && gaps != NULL)
        return outside_gaps(&lanes->trace->analysis->devices[device], gaps, span, slack_ns);
    ClgTime busy = 0;
    for (unsigned i = 0; i < queues->len && busy < clg_span_length(span); i++)
        busy += queue_busy(lanes, g_array_index(queues, ClgIndex, i), span, slack_ns);
    return MIN(busy, clg_span_length(span));
}

static ClgTime process_busy(const ClgLanes *lanes, ClgIndex process, ClgSpan span, ClgTime slack_ns)
{
    GArray *devices = lanes->processes[process].devices;
    ClgTime mean = 0;
    for (unsigned i = 0; i < devices->len; i++)
        mean +=
            device_busy(lanes, g_array_index(devices, ClgIndex, i), span, slack_ns) / devices->len;
    return mean;
}

static ClgTime busy_time(const ClgLanes *lanes, const ClgRow *row, ClgSpan span, ClgTime slack_ns)
{
    switch (row->kind) {
    case CLG_ROW_PROCESS:
        return process_busy(lanes, row->subject, span, slack_ns);
    case CLG_ROW_DEVICE:
        return device_busy(lanes, row->subject, span, slack_ns);
    case CLG_ROW_QUEUE:
        return queue_busy(lanes, row->subject, span, slack_ns);
    case CLG_ROW_CPU:
        return MAX(0, clg_cpu_time(lanes->trace->model, row->subject, span));
    case CLG_ROW_FINDING:
        return covered(row->track, span, slack_ns);
    case CLG_ROW_CALLS: {
        ClgSums sums = clg_track_sum(row->track, span, slack_ns);
        return sums.ink_ns[CLG_INK_WAIT] + sums.ink_ns[CLG_INK_POLL];
    }
    default:
        return 0;
    }
}

static double share(const ClgLanes *lanes, const ClgRow *row, ClgSpan span, ClgTime slack_ns)
{
    span.end_ns = MAX(span.end_ns, span.begin_ns + 1);
    return (double)busy_time(lanes, row, span, slack_ns) / (double)clg_span_length(span);
}

double clg_lanes_share(const ClgLanes *lanes, const ClgRow *row, ClgSpan span)
{
    return share(lanes, row, span, 0);
}

static ClgTime rough_slack(ClgSpan span)
{
    return clg_span_length(span) / 2;
}

double clg_lanes_rough_share(const ClgLanes *lanes, const ClgRow *row, ClgSpan span)
{
    double rough = share(lanes, row, span, rough_slack(span));
    return CLAMP(rough, 0, 1);
}

double clg_lanes_lost_share(const ClgLanes *lanes, ClgIndex process, ClgFamily family, ClgSpan span)
{
    const ClgProcessLosses *losses = &lanes->losses->of_process[process];
    ClgTime lost_ns = 0;
    for (uint32_t i = 0; i < losses->n_tracks; i++) {
        const ClgFinding *finding = losses->tracks[i]->source.finding;
        if (finding->family == family && finding->rank < CLG_RANK_ASIDE)
            clg_time_add(&lost_ns, covered(losses->tracks[i], span, rough_slack(span)));
    }
    return MIN((double)lost_ns / (double)MAX(1, clg_span_length(span)), 1);
}

ClgTime clg_lanes_lost_time(const ClgLanes *lanes, const ClgFinding *finding, ClgSpan span)
{
    ClgTime most = 0;
    for (ClgIndex process = 0; process < lanes->trace->model->n_processes; process++) {
        const ClgProcessLosses *losses = &lanes->losses->of_process[process];
        for (uint32_t i = 0; i < losses->n_tracks; i++) {
            if (losses->tracks[i]->source.finding == finding)
                clg_time_raise(&most, covered(losses->tracks[i], span, 0));
        }
    }
    return most;
}
