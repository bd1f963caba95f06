/* The host side of a replay, and the order of its steps. */
#include "libtrace/analysis/base/heap.h"
#include "libtrace/analysis/replay/replay-private.h"

static void end_call(ClgReplayer *replayer, ClgIndex call, ClgTime replayed_end)
{
    const ClgModel *model = replayer->model;
    ClgMoment end = {clg_call_end(model, call), CLAMP(replayed_end, 0, CLG_MAX_TIME)};
    ClgIndex index = clg_thread_of_call(model, call);
    ClgReplayedThread *thread = &replayer->threads[index];
    thread->shift_ns = end.replayed - end.real;
    thread->last_end_ns = end.replayed;
    clg_moment_raise(&replayer->processes[model->threads[index].process].calls, end);
    if (replayer->timeline != NULL)
        replayer->timeline->calls[call].end_ns = end.replayed;
}

static ClgTime without_timing(const ClgReplayer *replayer, ClgIndex call, ClgTime length_ns)
{
    const ClgTimingCost *timing = replayer->changes->timing;
    return timing != NULL ? MAX(length_ns / 4, length_ns - timing[call].call_ns) : length_ns;
}

/* What a call would take if it did not wait. */
static ClgTime own_cost(const ClgReplayer *replayer, ClgIndex call)
{
    ClgIndex command = clg_call_command(replayer->model, call);
    ClgTime length = clg_length_of_call(replayer->model, call);
    if (command == CLG_NONE)
        return MIN(length, CLG_IDLE_WAIT);
    return without_timing(replayer, call,
                          MIN(length, clg_graph_latency(replayer->graph, command)->enqueue_ns));
}

/* Once a wait is removed, a later one that had nothing to wait for would block in its place. So
 * that one is removed too, as is an accidental stall. This does not apply if the fix only removed a
 * transfer. */
static ClgActions actions_for_wait(const ClgReplayer *replayer, ClgIndex call,
                                   const ClgReplayedThread *thread)
{
    ClgActions actions = clg_changes_for(replayer->changes, call) & CLG_DO_RETURN;
    if (actions == 0 && !(replayer->graph->call_flags[call] & CLG_IS_NEEDED) &&
        thread->has_lost_wait)
        return CLG_DO_WAIT_LATER;
    return actions;
}

static void skip_wait(ClgReplayer *replayer, ClgIndex call, ClgTime begin, ClgActions actions)
{
    const ClgModel *model = replayer->model;
    ClgReplayedThread *thread = &replayer->threads[clg_thread_of_call(model, call)];
    ClgProcessState *process = &replayer->processes[clg_process_of_call(model, call)];
    CLG_FOR_EDGES (edge, replayer->graph, call) {
        if (!clg_edge_is_to_return(*edge) || edge->kind == CLG_EDGE_STALL)
            continue;
        ClgMoment source = clg_replayer_source(replayer, *edge);
        clg_moment_raise(&thread->unwaited, source);
        thread->has_lost_wait |= !(actions & CLG_DO_REMOVE);
        clg_time_raise(&process->unwaited_ns, source.replayed);
        if (actions & (CLG_DO_NOT_WAIT | CLG_DO_REMOVE))
            clg_moment_raise(&thread->ordered, source);
    }
    bool is_gone = (actions & CLG_DO_OMIT) || clg_call_command(model, call) == CLG_NONE;
    end_call(replayer, call, begin + (is_gone ? 0 : own_cost(replayer, call)));
}

static void keep_wait(ClgReplayer *replayer, ClgIndex call, ClgTime begin)
{
    const ClgModel *model = replayer->model;
    const ClgGraph *graph = replayer->graph;
    ClgReplayedThread *thread = &replayer->threads[clg_thread_of_call(model, call)];
    ClgTime real_end = clg_call_end(model, call);
    ClgEdge gate = clg_graph_return_gate(graph, call);
    ClgTime end = begin + clg_length_of_call(model, call);
    if (gate.kind != CLG_EDGE_NONE && clg_edge_time(model, gate) > model->calls[call].begin_ns) {
        end = MAX(begin + own_cost(replayer, call),
                  clg_moment_follow(clg_replayer_source(replayer, gate), real_end, CLG_MAX_TIME));
        thread->lost_ns = 0;
    }
    ClgTime wake = 0;
    CLG_FOR_EDGES (edge, graph, call) {
        if (!clg_edge_is_to_return(*edge))
            continue;
        ClgMoment source = clg_replayer_source(replayer, *edge);
        if (clg_edge_is_from_command(*edge)) {
            ClgIndex queue = clg_command_shape(model, edge->source)->queue;
            wake = graph->latencies[model->queues[queue].device].wake_ns;
            clg_time_raise(&end,
                           clg_moment_follow(replayer->queues[queue].overtaken, real_end, wake));
        }
        clg_time_raise(&end, clg_moment_follow(source, real_end, wake));
    }
    if (graph->call_flags[call] & CLG_IS_WAIT) {
        clg_time_raise(&end, clg_moment_follow(thread->unwaited, real_end, wake));
        thread->unwaited = CLG_NEVER;
        thread->has_lost_wait = false;
    }
    if (replayer->changes->timing != NULL && gate.kind != CLG_EDGE_NONE) {
        ClgTime ready = MAX(begin, clg_replayer_source(replayer, gate).replayed);
        end -= CLAMP(end - ready, 0, replayer->changes->timing[call].return_ns);
    }
    end_call(replayer, call, end);
}

static void end_wait(ClgReplayer *replayer, ClgIndex call)
{
    const ClgModel *model = replayer->model;
    ClgReplayedThread *thread = &replayer->threads[clg_thread_of_call(model, call)];
    ClgTime begin = model->calls[call].begin_ns + thread->shift_ns;
    ClgActions actions = actions_for_wait(replayer, call, thread);
    replayer->processes[clg_process_of_call(model, call)].woke_ns = clg_call_end(model, call);
    if (actions != 0)
        skip_wait(replayer, call, begin, actions);
    else
        keep_wait(replayer, call, begin);
}

static ClgTime find_begin(ClgReplayer *replayer, ClgIndex call, ClgReplayedThread *thread)
{
    const ClgModel *model = replayer->model;
    const ClgThread *caller = &model->threads[clg_thread_of_call(model, call)];
    ClgProcessState *process = &replayer->processes[caller->process];
    ClgTime real = model->calls[call].begin_ns;
    ClgTime begin = real + thread->shift_ns + thread->lost_ns;
    thread->lost_ns = 0;
    /* A callback on a driver's thread moves with the command that caused it, and a thread that was
     * waiting for others moves with their calls. */
    if (caller->of_runtime || (replayer->graph->call_flags[call] & CLG_IS_RESUMED)) {
        ClgMoment cause = caller->of_runtime ? process->last_command : process->calls;
        begin = MAX(MIN(begin, thread->last_end_ns), real + cause.replayed - cause.real);
    }
    /* Without the cost of timing the calls of a process keep their order, as it may rest on locks
     * that the trace lacks. So a thread that lags takes on the gain of the others. */
    if (replayer->changes->timing != NULL) {
        ClgTime with_process = real + process->calls.replayed - process->calls.real;
        begin = MIN(begin - replayer->changes->timing[call].before_ns,
                    MAX(thread->last_end_ns, with_process));
        begin = process->began_ns = CLAMP(begin, process->began_ns, real);
    }
    if (replayer->changes->prepare_ns != NULL) {
        ClgTime trim = (ClgTime)MIN(replayer->changes->prepare_ns[call], (float)CLG_MAX_TIME);
        trim = MIN(trim, MAX(0, begin - thread->last_end_ns));
        clg_time_add(&process->skipped_ns, trim);
        begin -= trim;
    }
    return CLAMP(begin, 0, CLG_MAX_TIME);
}

/* Returns whether the call waits, and so must be ended later. */
static bool begin_call(ClgReplayer *replayer, ClgIndex call)
{
    const ClgModel *model = replayer->model;
    ClgReplayedThread *thread = &replayer->threads[clg_thread_of_call(model, call)];
    ClgMoment begin = {model->calls[call].begin_ns, find_begin(replayer, call, thread)};
    thread->shift_ns = begin.replayed - begin.real;
    uint8_t flags = replayer->graph->call_flags[call];
    if (flags & CLG_IS_SOURCE)
        CLG_MODEL_APPEND(replayer, sources, (ClgReplayedSource){call, begin.replayed});
    if (replayer->timeline != NULL)
        replayer->timeline->calls[call].begin_ns = begin.replayed;
    ClgIndex command = clg_call_command(model, call);
    if (command != CLG_NONE && clg_has_times(model, command))
        clg_replayer_enqueue(replayer, command, begin, thread->ordered);
    if (flags & (CLG_IS_WAIT | CLG_IS_STALLED))
        return true;

    ClgActions actions = clg_changes_for(replayer->changes, call);
    ClgTime length = without_timing(replayer, call, clg_call_end(model, call) - begin.real);
    ClgTime kept = command == CLG_NONE ? clg_changes_trim(replayer->changes, call, length) : length;
    if (actions & CLG_DO_RETURN)
        kept = actions & CLG_DO_OMIT ? 0 : own_cost(replayer, call);
    if (kept < length) {
        clg_time_add(&replayer->processes[clg_process_of_call(model, call)].skipped_ns,
                     length - kept);
        length = kept;
    } else if (command != CLG_NONE && thread->unwaited.replayed > begin.replayed &&
               clg_graph_traits(replayer->graph, command)->runs_on_host) {
        /* The driver's workers are still busy now, so the call need not wake them. */
        length = own_cost(replayer, call);
    }
    end_call(replayer, call, begin.replayed + length);
    return false;
}

/* At one instant, commands start before waits end, and waits end before calls begin. */
static void run(ClgReplayer *replayer)
{
    const ClgModel *model = replayer->model;
    const ClgGraph *graph = replayer->graph;
    g_auto(ClgHeap) waits = {0};
    uint32_t n_started = 0;
    for (ClgIndex call = 0; call <= model->n_calls; call++) {
        ClgTime now = call < model->n_calls ? model->calls[call].begin_ns : CLG_MAX_TIME;
        for (; n_started < graph->n_timed; n_started++) {
            const ClgCommand *command = &model->commands[graph->by_start[n_started]];
            if (command->start_ns > now || command->call >= call)
                break;
            while (clg_heap_is_due(&waits, command->start_ns - 1))
                end_wait(replayer, clg_heap_pop(&waits));
            clg_replayer_start(replayer, clg_graph_started(graph, n_started));
        }
        while (clg_heap_is_due(&waits, now))
            end_wait(replayer, clg_heap_pop(&waits));
        if (call < model->n_calls && begin_call(replayer, call))
            clg_heap_push(&waits, clg_call_end(model, call), call);
    }
}

ClgTime *clg_replay_run(const ClgGraph *graph, const ClgStorage *storage, const ClgChanges *changes,
                        ClgReplay *timeline)
{
    const ClgModel *model = graph->model;
    g_autofree ClgTime *command_times = g_new0(ClgTime, model->n_commands + 1);
    g_autofree ClgReplayedThread *threads = g_new0(ClgReplayedThread, model->n_threads + 1);
    g_autofree ClgProcessState *processes = g_new0(ClgProcessState, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_threads; i++)
        threads[i].unwaited = threads[i].ordered = CLG_NEVER;
    ClgReplayer replayer = {model,         graph,   storage,   changes,      timeline,
                            command_times, threads, processes, .cells = NULL};
    clg_replayer_open_devices(&replayer);
    run(&replayer);
    clg_replayer_close_devices(&replayer);
    g_free(replayer.sources);

    ClgTime *ends = g_new0(ClgTime, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        ClgMoment last = processes[i].calls;
        ends[i] =
            MAX(model->processes[i].end_ns + last.replayed - last.real, processes[i].unwaited_ns);
    }
    return ends;
}

static int compare_process_beginnings(const void *a, const void *b, void *data)
{
    const ClgProcess *processes = data;
    return clg_time_compare(processes[*(const ClgIndex *)a].begin_ns,
                            processes[*(const ClgIndex *)b].begin_ns);
}

GArray *clg_group_processes(const ClgModel *model, const ClgIndex *processes, uint32_t count,
                            const ClgTime *before, const ClgTime *after)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    g_array_append_vals(order, processes, count);
    g_array_sort_with_data(order, compare_process_beginnings, model->processes);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(ClgProcessGroup));
    for (uint32_t i = 0; i < count;) {
        ClgProcessGroup group = {CLG_LONG_AGO, 0, CLG_LONG_AGO, CLG_NONE};
        ClgMoment last = CLG_NEVER;
        do {
            ClgIndex process = g_array_index(order, ClgIndex, i++);
            clg_time_raise(&group.real_end_ns, model->processes[process].end_ns);
            clg_moment_raise(&last, (ClgMoment){before[process], after[process]});
            if (group.gained_most == CLG_NONE ||
                before[process] - after[process] > group.largest_gain_ns) {
                group.largest_gain_ns = before[process] - after[process];
                group.gained_most = process;
            }
        } while (i < count &&
                 model->processes[g_array_index(order, ClgIndex, i)].begin_ns < group.real_end_ns);
        group.gain_ns = last.real - last.replayed;
        g_array_append_val(groups, group);
    }
    return groups;
}
