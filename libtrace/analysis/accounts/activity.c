/* Busy time, gaps and overlap of queues and devices. */
#include "libtrace/analysis/accounts/accounts.h"
#include "libtrace/analysis/base/heap.h"
#include "libtrace/analysis/graph/stops.h"
#include "libtrace/analysis/host/walk.h"

/* Overlap is measured between this many of a process's queues, the busiest. */
enum { MOST_COMPARED_QUEUES = 32 };

typedef struct {
    ClgGap *gaps;
    ClgTime overlapped_until;
    ClgHeap running;
    const ClgHost *host;
    uint32_t hint;
} Tracker;

static ClgDoing find_detail(Tracker *tracker, const ClgGap *gap)
{
    ClgTime weights[CLG_N_DOINGS] = {0};
    g_assert(tracker->host != NULL);
    clg_host_weigh_doings(tracker->host, clg_thread_of_call(tracker->host->model, gap->call),
                          (ClgSpan){gap->begin_ns, gap->end_ns}, &tracker->hint, weights);
    ClgDoing most = CLG_DOING_UNKNOWN;
    for (ClgDoing doing = 0; doing < CLG_DOING_WAITING; doing++)
        most = weights[doing] > weights[most] ? doing : most;
    return most;
}

static inline void add_gap(ClgActivity *activity, Tracker *tracker, ClgGap gap, bool may_join)
{
    ClgTime length = gap.end_ns - gap.begin_ns;
    activity->idle_ns[gap.cause] += length;
    if (gap.cause == CLG_CAUSE_HOST_COMPUTING)
        activity->host_ns[gap.detail] += length;
    ClgGap *last = may_join ? &tracker->gaps[activity->n_gaps - 1] : NULL;
    if (last != NULL && clg_gaps_are_alike(last, &gap)) {
        last->end_ns = gap.end_ns;
        length = last->end_ns - last->begin_ns;
    } else {
        activity->gaps = tracker->gaps =
            clg_model_grow(tracker->gaps, activity->n_gaps, sizeof gap);
        tracker->gaps[activity->n_gaps++] = gap;
        activity->n_gaps_by_cause[gap.cause]++;
    }
    clg_time_raise(&activity->longest_gap_ns[gap.cause], length);
    if (length > clg_gap_length(&tracker->gaps[activity->longest_gap]))
        activity->longest_gap = activity->n_gaps - 1;
}

/* Some gaps in a row. */
typedef struct {
    const ClgGap *gaps;
    uint32_t count;
} Gaps;

/* Where the whole device idled before the command, its queue takes over the device's gaps, so that
 * both give the same cause. */
static void add_gaps(ClgActivity *activity, Tracker *tracker, const ClgGraph *graph,
                     ClgIndex command, Gaps of_device)
{
    ClgTime start = graph->model->commands[command].start_ns;
    ClgTime shared_from = of_device.count > 0 ? of_device.gaps[0].begin_ns : start;
    if (start - shared_from < CLG_SMALLEST_PIECE)
        shared_from = start;
    ClgGap pieces[CLG_MOST_GAP_PIECES];
    uint32_t count = shared_from > activity->end_ns
                         ? clg_gap_explain(graph, command, activity->end_ns, pieces)
                         : 0;
    for (ClgGap *gap = pieces; gap < pieces + count && gap->begin_ns < shared_from; gap++) {
        gap->end_ns = MIN(gap->end_ns, shared_from);
        if (gap->cause == CLG_CAUSE_HOST_COMPUTING)
            gap->detail = (uint8_t)find_detail(tracker, gap);
        add_gap(activity, tracker, *gap, false);
    }
    for (uint32_t i = 0; shared_from < start && i < of_device.count; i++) {
        ClgGap gap = of_device.gaps[i];
        clg_time_raise(&gap.begin_ns, activity->end_ns);
        if (gap.begin_ns < gap.end_ns)
            add_gap(activity, tracker, gap, i == 0 && count > 0);
    }
}

static void add_span(ClgSpan **spans, uint32_t *count, ClgSpan span)
{
    *spans = clg_model_grow(*spans, *count, sizeof span);
    (*spans)[(*count)++] = span;
}

/* Commands come in order of start, so the time from this one's start to the latest end so far is
 * already counted as busy. Returns the gaps before it. */
static Gaps add_command(ClgActivity *activity, Tracker *tracker, const ClgGraph *graph,
                        ClgIndex command, Gaps of_device)
{
    const ClgModel *model = graph->model;
    ClgTime start = model->commands[command].start_ns;
    ClgTime end = model->commands[command].end_ns;
    ClgSpan idle = {activity->end_ns, start};
    uint32_t n_earlier = activity->n_gaps;
    if (start > activity->end_ns &&
        clg_pause_meets(model, clg_queue_of_command(model, command)->process, idle)) {
        add_span(&activity->blanks, &activity->n_blanks, idle);
        activity->blank_ns += clg_span_length(idle);
    } else if (start > activity->end_ns) {
        add_gaps(activity, tracker, graph, command, of_device);
    }
    if (graph->command_flags[command] & CLG_WAS_COMPILED)
        add_span(&activity->compilations, &activity->n_compilations,
                 (ClgSpan){clg_edge_time(model, graph->gates[command]), start});
    ClgTime shared_until = MIN(end, activity->end_ns);
    activity->overlapped_ns += MAX(0, shared_until - MAX(start, tracker->overlapped_until));
    clg_time_raise(&tracker->overlapped_until, shared_until);
    activity->busy_ns += MAX(0, end - MAX(start, activity->end_ns));
    clg_time_raise(&activity->end_ns, end);

    if (start >= idle.begin_ns)
        tracker->running.count = 0;
    while (clg_heap_is_due(&tracker->running, start))
        clg_heap_pop(&tracker->running);
    if (end > start)
        clg_heap_push(&tracker->running, end, command);
    activity->most_at_once = MAX(activity->most_at_once, tracker->running.count);
    uint32_t count = activity->n_gaps - n_earlier;
    return (Gaps){count > 0 ? &activity->gaps[n_earlier] : NULL, count};
}

static void count_command(ClgActivity *activity, const ClgModel *model, ClgIndex command)
{
    activity->n_commands++;
    if (activity->most_at_once == 0 && clg_has_times(model, command)) {
        activity->most_at_once = 1;
        activity->begin_ns = model->calls[model->commands[command].call].begin_ns;
        activity->end_ns = activity->begin_ns;
    }
}

static Tracker *new_trackers(const ClgAnalysis *analysis, uint32_t count)
{
    Tracker *trackers = g_new0(Tracker, count);
    for (uint32_t i = 0; i < count; i++)
        trackers[i].host = analysis->host;
    return trackers;
}

static void free_trackers(ClgAnalysis *analysis, Tracker *trackers, const ClgActivity *activities,
                          uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        g_ptr_array_add(analysis->owned, trackers[i].gaps);
        g_ptr_array_add(analysis->owned, activities[i].blanks);
        g_ptr_array_add(analysis->owned, activities[i].compilations);
        clg_heap_clear(&trackers[i].running);
    }
    g_free(trackers);
}

void clg_account_activity(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    ClgActivity *queues = analysis->queues = g_new0(ClgActivity, model->n_queues);
    ClgActivity *devices = analysis->devices = g_new0(ClgActivity, model->n_devices);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex queue = clg_command_shape(model, command)->queue;
        count_command(&queues[queue], model, command);
        count_command(&devices[model->queues[queue].device], model, command);
    }

    Tracker *queue_trackers = new_trackers(analysis, model->n_queues);
    Tracker *device_trackers = new_trackers(analysis, model->n_devices);
    for (uint32_t i = 0; i < graph->n_timed; i++) {
        ClgIndex command = clg_graph_started(graph, i);
        ClgIndex queue = clg_command_shape(model, command)->queue;
        ClgIndex device = model->queues[queue].device;
        Gaps gaps = {0};
        if (queues[queue].n_commands < devices[device].n_commands)
            gaps = add_command(&devices[device], &device_trackers[device], graph, command, gaps);
        add_command(&queues[queue], &queue_trackers[queue], graph, command, gaps);
    }
    free_trackers(analysis, queue_trackers, queues, model->n_queues);
    free_trackers(analysis, device_trackers, devices, model->n_devices);
    for (ClgIndex queue = 0; queue < model->n_queues; queue++) {
        ClgActivity *device = &devices[model->queues[queue].device];
        if (queues[queue].n_commands == device->n_commands)
            *device = queues[queue];
    }
}

/* The queues of one process whose overlap is measured. */
typedef struct {
    uint32_t count;
    ClgIndex queues[MOST_COMPARED_QUEUES];
    ClgTime busy_until[MOST_COMPARED_QUEUES];
    ClgTime *overlapped_ns; /* count by count; a pair's overlap is the sum of its two cells */
} Comparison;

static int compare_busiest_first(const void *a, const void *b, void *data)
{
    const ClgActivity *queues = data;
    return clg_time_compare(queues[*(const ClgIndex *)b].busy_ns,
                            queues[*(const ClgIndex *)a].busy_ns);
}

/* Returns each queue's place in its process's comparison, or CLG_NONE. */
static ClgIndex *choose_queues(const ClgAnalysis *analysis, Comparison *comparisons)
{
    const ClgModel *model = analysis->model;
    g_autofree ClgIndex *by_busy = clg_indexes_new(model->n_queues);
    for (ClgIndex i = 0; i < model->n_queues; i++)
        by_busy[i] = i;
    qsort_r(by_busy, model->n_queues, sizeof(ClgIndex), compare_busiest_first, analysis->queues);
    ClgIndex *slots = clg_indexes_new(model->n_queues);
    for (uint32_t i = 0; i < model->n_queues; i++) {
        Comparison *comparison = &comparisons[model->queues[by_busy[i]].process];
        if (comparison->count < MOST_COMPARED_QUEUES && analysis->queues[by_busy[i]].busy_ns > 0) {
            slots[by_busy[i]] = comparison->count;
            comparison->queues[comparison->count++] = by_busy[i];
        }
    }
    return slots;
}

static void compare_command(Comparison *comparison, uint32_t slot, const ClgCommand *command)
{
    ClgTime from = MAX(command->start_ns, comparison->busy_until[slot]);
    ClgTime *row = &comparison->overlapped_ns[(size_t)slot * comparison->count];
    for (uint32_t other = 0; other < comparison->count; other++)
        row[other] += MAX(0, MIN(command->end_ns, comparison->busy_until[other]) - from);
    clg_time_raise(&comparison->busy_until[slot], command->end_ns);
}

static void list_pairs(GArray *overlaps, const Comparison *comparison)
{
    size_t count = comparison->count;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            ClgQueueOverlap overlap = {
                MIN(comparison->queues[a], comparison->queues[b]),
                MAX(comparison->queues[a], comparison->queues[b]),
                comparison->overlapped_ns[a * count + b] + comparison->overlapped_ns[b * count + a],
            };
            g_array_append_val(overlaps, overlap);
        }
    }
}

static int compare_pairs(const void *first, const void *second)
{
    const ClgQueueOverlap *a = first;
    const ClgQueueOverlap *b = second;
    if (a->first_queue != b->first_queue)
        return clg_time_compare(a->first_queue, b->first_queue);
    return clg_time_compare(a->second_queue, b->second_queue);
}

void clg_account_overlaps(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    g_autofree Comparison *comparisons = g_new0(Comparison, model->n_processes);
    g_autofree ClgIndex *slots = choose_queues(analysis, comparisons);
    bool any_pair = false;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        size_t count = comparisons[i].count;
        comparisons[i].overlapped_ns = g_new0(ClgTime, count * count);
        any_pair |= count > 1;
    }
    for (uint32_t i = 0; any_pair && i < graph->n_timed; i++) {
        ClgIndex command = clg_graph_started(graph, i);
        ClgIndex queue = clg_command_shape(model, command)->queue;
        if (slots[queue] != CLG_NONE)
            compare_command(&comparisons[model->queues[queue].process], slots[queue],
                            &model->commands[command]);
    }
    GArray *overlaps = g_array_new(FALSE, FALSE, sizeof(ClgQueueOverlap));
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        list_pairs(overlaps, &comparisons[i]);
        g_free(comparisons[i].overlapped_ns);
    }
    g_array_sort(overlaps, compare_pairs);
    analysis->n_overlaps = overlaps->len;
    analysis->overlaps = (ClgQueueOverlap *)g_array_free(overlaps, FALSE);
}
