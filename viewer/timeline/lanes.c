#include "viewer/timeline/lanes-private.h"

#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"

enum {
    MOST_FINDING_ROWS = 3,   /* of one process; further findings still show on their queues */
    MOST_OPEN_PROCESSES = 3, /* with more, each starts as one row, so that they can be compared */
};

static GArray *new_indexes(void)
{
    return g_array_new(FALSE, FALSE, sizeof(ClgIndex));
}

/* Sorts queues into devices, and devices and threads into processes. Unused queues are left out. */
static void find_members(ClgRowBuilder *builder)
{
    ClgLanes *lanes = builder->lanes;
    const ClgModel *model = builder->model;
    const ClgAnalysis *analysis = lanes->trace->analysis;
    lanes->processes = g_new0(ClgProcessLanes, model->n_processes);
    lanes->queues_of_device = g_new(GArray *, model->n_devices);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        lanes->processes[i] = (ClgProcessLanes){new_indexes(), new_indexes(), .busy_ns = 0};
    for (ClgIndex i = 0; i < model->n_devices; i++)
        lanes->queues_of_device[i] = new_indexes();
    for (ClgIndex i = 0; i < model->n_queues; i++) {
        if (lanes->work->of_queue[i].tracks[0]->count > 0 || lanes->work->untimed_of_queue[i] > 0)
            g_array_append_val(lanes->queues_of_device[model->queues[i].device], i);
    }
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        ClgProcessLanes *process = &lanes->processes[model->devices[i].process];
        if (lanes->queues_of_device[i]->len > 0)
            g_array_append_val(process->devices, i);
        process->busy_ns = MIN(process->busy_ns + analysis->devices[i].busy_ns, CLG_MAX_TIME);
    }
    for (ClgIndex i = 0; i < model->n_threads; i++)
        g_array_append_val(lanes->processes[model->threads[i].process].threads, i);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        builder->lanes->n_working_processes += lanes->processes[i].busy_ns > 0;
        builder->mean_busy_ns += (double)lanes->processes[i].busy_ns;
        lanes->most_busy_ns = MAX(lanes->most_busy_ns, lanes->processes[i].busy_ns);
    }
    builder->mean_busy_ns /= MAX(1, builder->lanes->n_working_processes);
}

static char *take_printable(char *text)
{
    g_autofree char *taken = text;
    return taken != NULL ? clg_describe_printable(taken) : NULL;
}

ClgIndex clg_add_row(ClgRowBuilder *builder, ClgRow row)
{
    row.process = builder->process;
    row.title = take_printable(row.title);
    row.remark = take_printable(row.remark);
    g_array_append_val(builder->lanes->rows, row);
    return builder->lanes->rows->len - 1;
}

void clg_add_lane(ClgRowBuilder *builder, ClgRow row, const ClgLevels *levels)
{
    for (uint32_t i = 0; i < levels->n_tracks; i++, row.level++) {
        row.track = levels->tracks[i];
        if (levels->left_out > 0 && i == levels->n_tracks - 1)
            row.title = g_strdup_printf("%u more not drawn", levels->left_out);
        clg_add_row(builder, row);
        row.title = row.remark = NULL;
    }
}

static char *remark_on_device(const ClgLanes *lanes, ClgIndex device)
{
    const ClgActivity *activity = &lanes->trace->analysis->devices[device];
    if (lanes->replay != NULL)
        return NULL;
    if (activity->busy_ns == 0)
        return g_strdup("its commands have no times");
    uint32_t n_estimated = lanes->trace->summary->estimates.by_device[device];
    const char *busy = clg_phrase_marked_time(n_estimated, activity->busy_ns);
    const char *estimated =
        n_estimated > 0
            ? clg_phrase(" · %s estimated",
                         clg_phrase_estimated_commands(n_estimated, activity->n_commands))
            : "";
    if (activity->most_at_once < 2)
        return g_strdup_printf("busy %s · one command at a time%s", busy, estimated);
    return g_strdup_printf("busy %s · up to %u commands at once, for %s%s", busy,
                           activity->most_at_once,
                           clg_phrase_marked_time(n_estimated, activity->overlapped_ns), estimated);
}

static char *remark_on_queue(const ClgRowBuilder *builder, ClgIndex queue)
{
    uint32_t untimed = builder->lanes->work->untimed_of_queue[queue];
    g_autofree char *count = clg_describe_count(untimed);
    if (untimed == 0)
        return NULL;
    return g_strdup_printf("%s %s no times", count, untimed == 1 ? "command has" : "commands have");
}

static void add_device(ClgRowBuilder *builder, ClgIndex device, ClgIndex parent)
{
    ClgLanes *lanes = builder->lanes;
    ClgIndex group =
        clg_add_row(builder, (ClgRow){CLG_ROW_DEVICE, device, .parent = parent,
                                      .title = g_strdup(builder->model->devices[device].name),
                                      .remark = remark_on_device(lanes, device)});
    GArray *queues = lanes->queues_of_device[device];
    for (unsigned i = 0; i < queues->len; i++) {
        ClgIndex queue = g_array_index(queues, ClgIndex, i);
        const char *order = builder->model->queues[queue].out_of_order ? " (OoO)" : "";
        ClgRow row = {CLG_ROW_QUEUE,
                      queue,
                      .parent = group,
                      .title = g_strdup_printf("Queue %u%s", queue + 1, order),
                      .remark = remark_on_queue(builder, queue),
                      .is_empty = lanes->work->of_queue[queue].tracks[0]->count == 0};
        clg_add_lane(builder, row, &lanes->work->of_queue[queue]);
    }
}

static char *remark_on_process(const ClgRowBuilder *builder)
{
    const ClgProcess *process = &builder->model->processes[builder->process];
    ClgTime busy_ns = builder->lanes->processes[builder->process].busy_ns;
    if (builder->lanes->replay != NULL)
        return NULL;
    if (builder->lanes->n_working_processes < 2 || busy_ns == 0)
        return g_strdup(process->host_only ? "host calls only" : NULL);
    const char *busy = clg_phrase_marked_time(
        builder->lanes->trace->summary->estimates.by_process[builder->process], busy_ns);
    return g_strdup_printf("on %s · devices busy %s, %+.0f%% against the mean", process->host, busy,
                           ((double)busy_ns / builder->mean_busy_ns - 1) * 100);
}

/* A leak, for one, loses no time that could be drawn. */
static void add_finding_rows(ClgRowBuilder *builder, ClgIndex parent)
{
    const ClgAnalysis *analysis = builder->lanes->trace->part->analysis;
    const ClgProcessLosses *losses = &builder->lanes->losses->of_process[builder->process];
    for (unsigned i = 0, n_added = 0; i < losses->n_tracks && n_added < MOST_FINDING_ROWS; i++) {
        const ClgTrack *loss = losses->tracks[i];
        if (loss->source.finding->rank >= CLG_RANK_ASIDE ||
            clg_finding_figure(loss->source.finding) == 0 ||
            clg_lanes_lost_time(builder->lanes, loss->source.finding, builder->lanes->opening) == 0)
            continue;
        clg_add_row(
            builder,
            (ClgRow){CLG_ROW_FINDING, (ClgIndex)(loss->source.finding - analysis->findings),
                     .parent = parent,
                     .title = g_strdup(clg_phrase_title(builder->model, loss->source.finding)),
                     .track = loss});
        n_added++;
    }
}

static void add_process(ClgRowBuilder *builder)
{
    const ClgModel *model = builder->model;
    const ClgProcessLanes *own = &builder->lanes->processes[builder->process];
    bool idle = own->devices->len == 0 && model->n_commands > 0;
    ClgIndex group = clg_add_row(
        builder, (ClgRow){CLG_ROW_PROCESS, builder->process, .parent = CLG_NONE,
                          .title = clg_describe_process(&model->processes[builder->process]),
                          .remark = remark_on_process(builder),
                          .starts_collapsed =
                              idle || builder->lanes->n_working_processes > MOST_OPEN_PROCESSES});
    for (unsigned i = 0; i < own->devices->len; i++)
        add_device(builder, g_array_index(own->devices, ClgIndex, i), group);
    add_finding_rows(builder, group);
    clg_add_step_row(builder, group);
    g_autoptr(GArray) other_threads = clg_add_thread_rows(builder, group);
    clg_add_memory_row(builder, group);
    clg_add_other_threads(builder, group, other_threads);
}

static int compare_ranks(const void *a, const void *b, void *model)
{
    int32_t first = ((const ClgModel *)model)->processes[*(const ClgIndex *)a].rank;
    int32_t second = ((const ClgModel *)model)->processes[*(const ClgIndex *)b].rank;
    return (first > second) - (first < second);
}

static void clear_row(void *row)
{
    g_free(((ClgRow *)row)->title);
    g_free(((ClgRow *)row)->remark);
}

/* A cost that is paid once would squeeze the commands into a corner, so it must be much of the run.
 */
static void open_on_first_cause(ClgLanes *lanes)
{
    const ClgAnalysis *analysis = lanes->trace->part->analysis;
    if (clg_count_causes(analysis) == 0 ||
        (analysis->ranking[0]->count == 1 &&
         (analysis->ranking[0]->rank != CLG_RANK_BY_TIME ||
          clg_finding_figure(analysis->ranking[0]) < analysis->wall_ns / 3)))
        return;
    for (ClgIndex i = 0; i < lanes->trace->model->n_processes; i++) {
        const ClgProcessLosses *losses = &lanes->losses->of_process[i];
        for (unsigned k = 0; k < losses->n_tracks; k++) {
            const ClgTrack *loss = losses->tracks[k];
            if (loss->source.finding != analysis->ranking[0] || loss->count == 0)
                continue;
            ClgSpan lost =
                clg_span_join(clg_track_span(loss, 0), clg_track_span(loss, loss->count - 1));
            lanes->opening = clg_span_join(lanes->opening, lost);
        }
    }
}

ClgLanes *clg_lanes_new(ClgTrace *trace, const ClgFinding *fixed)
{
    ClgLanes *lanes = g_atomic_rc_box_new0(ClgLanes);
    lanes->trace = clg_trace_ref(trace);
    lanes->fixed = fixed;
    lanes->replay = fixed != NULL ? clg_trace_replay(trace, fixed) : NULL;
    lanes->opening = lanes->active = clg_trace_active_span(trace);
    lanes->rows = g_array_new(FALSE, FALSE, sizeof(ClgRow));
    g_array_set_clear_func(lanes->rows, clear_row);
    lanes->work = fixed != NULL ? clg_workload_new(trace->legend, lanes->replay) : trace->work;
    lanes->losses =
        fixed == NULL && trace->whole == NULL
            ? trace->overview->losses
            : clg_losses_new(trace->legend, fixed == NULL ? trace->part->analysis : NULL);

    ClgRowBuilder builder = {.lanes = lanes, .model = trace->model};
    find_members(&builder);
    if (fixed == NULL) {
        open_on_first_cause(lanes);
        lanes->loop = clg_main_loop(clg_summary_loops(trace->summary));
    }
    g_autoptr(GArray) by_rank = new_indexes();
    for (ClgIndex i = 0; i < trace->model->n_processes; i++)
        g_array_append_val(by_rank, i);
    g_array_sort_with_data(by_rank, compare_ranks, trace->model);
    for (unsigned i = 0; i < by_rank->len; i++) {
        builder.process = g_array_index(by_rank, ClgIndex, i);
        add_process(&builder);
    }
    clg_add_row(&builder, (ClgRow){CLG_ROW_HIDDEN, .parent = CLG_NONE,
                                   .title = g_strdup("Show hidden lanes")});
    return lanes;
}

uint32_t clg_lanes_count_estimated(const ClgLanes *lanes, const ClgRow *row)
{
    const ClgEstimates *estimates = &lanes->trace->summary->estimates;
    if (row->kind == CLG_ROW_PROCESS)
        return estimates->by_process[row->subject];
    if (row->kind == CLG_ROW_DEVICE)
        return estimates->by_device[row->subject];
    return row->kind == CLG_ROW_QUEUE ? estimates->by_queue[row->subject] : 0;
}

ClgLanes *clg_lanes_ref(ClgLanes *lanes)
{
    return g_atomic_rc_box_acquire(lanes);
}

static void clear_lanes(void *data)
{
    ClgLanes *lanes = data;
    const ClgModel *model = lanes->trace->model;
    if (lanes->work != lanes->trace->work)
        clg_workload_free(lanes->work);
    if (lanes->losses != lanes->trace->overview->losses)
        clg_losses_free(lanes->losses);
    for (ClgIndex i = 0; i < model->n_devices; i++)
        g_array_unref(lanes->queues_of_device[i]);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        g_array_unref(lanes->processes[i].devices);
        g_array_unref(lanes->processes[i].threads);
    }
    g_free(lanes->queues_of_device);
    g_free(lanes->processes);
    g_array_unref(lanes->rows);
    g_clear_pointer(&lanes->replay, clg_replay_free);
    clg_trace_unref(lanes->trace);
}

void clg_lanes_unref(ClgLanes *lanes)
{
    g_atomic_rc_box_release_full(lanes, clear_lanes);
}
